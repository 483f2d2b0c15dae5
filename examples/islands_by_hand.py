"""Islands by hand: DEAP's `migRing` between calls of `evolve`."""

from deap import tools

import cgp_plugins

toolbox = cgp_plugins.make_toolbox("pagie-1", "mu-plus-lambda", mu=4, lambda_=8)
demes = [toolbox.population(n=4) for _ in range(3)]

for epoch in range(5):
    results = [cgp_plugins.evolve(toolbox, start=deme, max_evaluations=5000) for deme in demes]
    print(*(f"{result.train_fitness:.6f}" for result in results), f"after epoch {epoch}")
    demes = [result.population for result in results]
    tools.migRing(demes, k=1, selection=tools.selBest, replacement=tools.selWorst)
