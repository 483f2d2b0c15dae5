"""Register other operators in a toolbox. `evolve` honours each, and stays compiled if it can."""

import random

from deap import tools

import cgp_plugins

toolbox = cgp_plugins.make_toolbox("pagie-1", optimizer="mu-plus-lambda")
built_in_evaluate, built_in_mutate = toolbox.evaluate, toolbox.mutate


def report(change):
    result = cgp_plugins.evolve(toolbox, seed=1, max_evaluations=10_000)
    print(f"{change}: {result.engine} {result.python_slots}, {result.size} active nodes")


def mutate_a_few_times(individual):
    for _ in range(random.randint(1, 3)):
        built_in_mutate(individual)
    return (individual,)


def error_plus_size(individual):
    (error,) = built_in_evaluate(individual)
    return (error + 0.01 * individual.size,)


toolbox.register("select", tools.selTournament, tournsize=8)
report("DEAP's tournament")

toolbox.register("mutate", mutate_a_few_times)
report("a Python mutation")

toolbox.register("evaluate", error_plus_size)
report("a penalty on size")
