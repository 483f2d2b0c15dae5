"""Several objectives, and the error on each row, in loops that are DEAP's own."""

import random

from deap import algorithms, base, creator, tools

import cgp_plugins


def breed(toolbox, generations, halloffame=None):
    population = toolbox.population(n=20)
    algorithms.eaMuPlusLambda(
        population, toolbox, 20, 20, 0, 1, generations, halloffame=halloffame, verbose=False
    )
    return population


def nsga2():
    """`evaluate` returns the objectives that the toolbox was made with."""
    toolbox = cgp_plugins.make_toolbox("nguyen-7", nodes=30, objectives="error,size")
    toolbox.register("select", tools.selNSGA2)
    breed(toolbox, 40, front := tools.ParetoFront())
    return sorted({each.fitness.values for each in front})


def own_fitness_class():
    """A class from `creator` can maximise: here the bits that are right, with few gates."""
    creator.create("RightAndSmall", base.Fitness, weights=(1.0, -1.0))
    toolbox = cgp_plugins.make_toolbox("majority-3", nodes=30)
    random_individual, wrong_bits = toolbox.individual, toolbox.evaluate

    def individual():
        made = random_individual()
        made.fitness = creator.RightAndSmall()
        return made

    toolbox.register("individual", individual)
    toolbox.register("evaluate", lambda each: (8 - wrong_bits(each)[0], each.size))
    toolbox.register("select", tools.selNSGA2)
    breed(toolbox, 40, front := tools.ParetoFront())
    return sorted({each.fitness.values for each in front})


def lexicase(select, **options):
    """Each training row's error is an objective."""
    toolbox = cgp_plugins.make_toolbox("nguyen-7", nodes=30)
    mean_error = toolbox.evaluate
    toolbox.register("evaluate", lambda each: [min(e, 1e6) for e in toolbox.case_errors(each)])
    toolbox.register("select", select, **options)
    before = sorted(mean_error(each)[0] for each in toolbox.population(n=20))
    after = sorted(mean_error(each)[0] for each in breed(toolbox, 15))
    return before[10], after[10]


if __name__ == "__main__":
    random.seed(1)
    print("error and size:", nsga2())
    print("right bits and size:", own_fitness_class())
    for select, options in [
        (tools.selLexicase, {}),
        (tools.selEpsilonLexicase, {"epsilon": 0.01}),
        (tools.selAutomaticEpsilonLexicase, {}),
    ]:
        print(
            "{}: median error from {:.3g} to {:.3g}".format(
                select.__name__, *lexicase(select, **options)
            )
        )
