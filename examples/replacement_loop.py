"""A replacement scheme in a hand-written DEAP loop: Algorithm 1 of Fieldsend and Moraglio."""

import random

from deap import tools

import cgp_plugins

random.seed(1)
toolbox = cgp_plugins.make_toolbox(
    "multiplexer-2", optimizer="steady-state", representation="tree", replacement="DP"
)
toolbox.register("select", tools.selTournament, tournsize=2)

population = toolbox.population(n=50)
for member in population:
    member.fitness.values = toolbox.evaluate(member)

logbook = tools.Logbook()
for children in range(50_000):
    if children % 250 == 0:
        logbook.record(children=children, **toolbox.replace.observe(population))
    first, second = map(toolbox.clone, toolbox.select(population, 2))
    child = toolbox.mate(first, second)[0] if random.random() < 0.9 else toolbox.mutate(first)[0]
    child.fitness.values = toolbox.evaluate(child)
    population[toolbox.replace(population)] = child
    if child.fitness.values == (0,):
        break

print(logbook)
(best,) = tools.selBest(population, 1)
print(f"{best}\n{best.fitness.values[0]:.0f} wrong bits")
