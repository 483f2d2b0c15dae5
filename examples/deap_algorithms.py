"""One toolbox, unchanged, in four of DEAP's own algorithms."""

import random

from deap import algorithms, tools

import cgp_plugins

random.seed(1)
toolbox = cgp_plugins.make_toolbox(
    "pagie-1", optimizer="mu-plus-lambda", mu=4, lambda_=16, crossover="subgraph"
)

stats = tools.Statistics(lambda individual: individual.fitness.values[0])
stats.register("min", min)

for algorithm in (algorithms.eaMuPlusLambda, algorithms.eaMuCommaLambda):
    hall = tools.HallOfFame(1)
    _, logbook = algorithm(
        toolbox.population(n=4),
        toolbox,
        mu=4,
        lambda_=16,
        cxpb=0,
        mutpb=1,
        ngen=200,
        stats=stats,
        halloffame=hall,
        verbose=False,
    )
    print(f"{algorithm.__name__}: from {logbook[0]['min']:.3f} to {hall[0].fitness.values[0]:.3f}")

hall = tools.HallOfFame(1)
population = toolbox.population(n=50)
_, logbook = algorithms.eaSimple(population, toolbox, 0.5, 0.5, 60, stats, hall, verbose=False)
print(f"eaSimple: from {logbook[0]['min']:.3f} to {hall[0].fitness.values[0]:.3f}")

hall = tools.HallOfFame(1)
_, logbook = algorithms.eaGenerateUpdate(toolbox, 200, hall, stats, verbose=False)
print(f"eaGenerateUpdate: from {logbook[0]['min']:.3f} to {hall[0].fitness.values[0]:.3f}")
print(hall[0])
