"""Components as someone outside would write them, with the public interface alone."""

import random

import numpy as np

from cgp_plugins import Component
from cgp_plugins.compiled import below, kernel, other_below, set_gene


def python_mutation(toolbox):
    choices = toolbox.representation.choices.tolist()

    def mutate(individual):
        for gene in random.sample(range(len(choices)), 3):
            individual[gene] = random.randrange(choices[gene])
        return (individual,)

    return mutate


def reverse_tournament(population):
    contestants = random.sample(range(len(population)), 2)
    return min(contestants, key=lambda index: population[index].fitness)


@kernel(boundscheck=False)
def single(state, genome, rng):
    while True:
        gene = np.uint64(below(rng, genome.length))
        if state.choices[gene] > 1:
            set_gene(genome, gene, other_below(rng, state.choices[gene], genome.genes[gene]))
            if genome.active[gene - gene % np.uint64(3)]:
                return


COMPONENTS = [
    ("mutation", Component("python", python_mutation)),
    ("replacement", Component("python", lambda toolbox: reverse_tournament)),
    ("mutation", Component("outside", lambda box: single.bind(choices=box.representation.choices))),
]
