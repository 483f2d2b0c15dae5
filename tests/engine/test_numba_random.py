import random

import numpy as np

from cgp_plugins import Component, evolve, make_toolbox, register
from cgp_plugins.compiled import kernel, set_gene


@kernel
def by_global_generators(state, genome, rng):
    for _ in range(10):
        gene = random.randrange(genome.length)
        set_gene(genome, gene, np.random.randint(state.choices[gene]))


def test_the_seed_and_the_checkpoint_reach_numbas_generators(tmp_path):
    def build(toolbox):
        return by_global_generators.bind(choices=toolbox.representation.choices)

    def last_genes(seed, evaluations=201, **options):
        toolbox = make_toolbox("pagie-1", mutation="global")
        result = evolve(toolbox, seed=seed, max_evaluations=evaluations, **options)
        return list(result.population[0])

    register("mutation", Component("global", build))
    last_genes(1, 101, checkpoint=tmp_path / "run.json")
    whole = last_genes(1)
    assert whole == last_genes(1) != last_genes(2)
    assert last_genes(1, checkpoint=tmp_path / "run.json") == whole
