"""Components as someone outside would write them, with the public interface alone."""

import random

import numpy as np

from cgp_plugins import Component, on_genes
from cgp_plugins.compiled import Search, below, keep, kernel, mutant, other_below, select, set_gene


def python_mutation(toolbox):
    choices = toolbox.representation.choices.tolist()

    def mutate(individual):
        for gene in random.sample(range(len(choices)), 3):
            individual[gene] = random.randrange(choices[gene])
        return (individual,)

    return mutate


def mutation_on_genes(toolbox):
    choices = toolbox.representation.choices.tolist()

    def mutate(genes):
        for gene in random.sample(range(len(choices)), 3):
            genes[gene] = random.randrange(choices[gene])

    return on_genes(mutate)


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


@kernel
def ask(state, population, rng):
    born = population.candidates.count
    if born:
        population.cutoff = min(population.cutoff, population.candidates.fitness[born - 1])
    else:
        population.cutoff = population.members.fitness[0]
    mutant(population, 0, rng)
    return born == 3


@kernel
def tell(state, population, rng):
    select(population, state.chosen, rng)
    keep(population, state.chosen)


class OnePlusFour(Search):
    batch = 4

    def start(self):
        return ask.bind(), tell.bind(chosen=np.zeros(1, np.int64))


ONE_PLUS_FOUR = Component(
    "one-plus-four", lambda box: OnePlusFour(), uses=["mutation", "selection"]
)

COMPONENTS = [
    ("optimizer", ONE_PLUS_FOUR),
    ("mutation", Component("on-genes", mutation_on_genes)),
    ("mutation", Component("python", python_mutation)),
    ("replacement", Component("python", lambda toolbox: reverse_tournament)),
    ("mutation", Component("outside", lambda box: single.bind(choices=box.representation.choices))),
]
