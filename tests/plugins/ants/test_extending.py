"""Colonies as a plugin writes them, on the public base."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom

import cgp_plugins
from cgp_plugins import AntConstructor, ContractError, evolve, make_toolbox, pheromones
from cgp_plugins.compiled import kernel
from tests.plugins.ants.dense import Dense

SETTINGS = {"nodes": 6, "functions": "add,sin,ln", "ants": 4, "rho": 0.7, "tau0": 0.3, "beta": 2.0}


def colony_of(base=AntConstructor, **methods):
    mine = type("Mine", (base,), methods)
    cgp_plugins.register("constructor", mine.component("mine", "a colony of my own"))
    return make_toolbox("pagie-1", "colony", constructor="mine", **SETTINGS)


def course(toolbox, **options):
    result = evolve(toolbox, seed=3, log_every=1, **{"max_generations": 30} | options)
    return result.engine, list(result.logbook), [list(each) for each in result.population]


def in_python(self, colony):
    def update(ants):
        colony.evaporate()
        for ant in ants:
            colony.deposit(ant, colony.quality(ant.fitness.values[0]))

    return update


@kernel
def as_kernel(state, ants, best):
    pheromones.evaporate(state.colony)
    for ant in range(ants.count):
        quality = pheromones.quality(state.colony, ants.fitness[ant])
        pheromones.deposit(state.colony, ants.genes[ant], quality)
    return True


@pytest.mark.parametrize(
    ("update", "engine"),
    [(in_python, "python"), (lambda self, colony: as_kernel.bind(colony=colony), "compiled")],
)
def test_the_ant_systems_rule_written_anew_gives_its_run(update, engine):
    _, *expected = course(make_toolbox("pagie-1", "as", **SETTINGS))
    assert course(colony_of(update=update)) == (engine, *expected)


def test_a_distance_in_python_gives_the_run_of_its_built_in_twin():
    _, *expected = course(make_toolbox("pagie-1", "as", distance="euclidean", **SETTINGS))
    toolbox = colony_of(distance=lambda self: lambda a, b: math.sqrt(a * a + b * b))
    assert course(toolbox) == ("python", *expected)


def prefer_low_genes(genome, gene):
    return 1 / (1 + genome.genes[gene])


@kernel
def prefer_low_genes_compiled(state, genome, gene):
    return 1 / (1 + genome.genes[gene])


@pytest.mark.parametrize("heuristic", [prefer_low_genes, prefer_low_genes_compiled.bind()])
def test_a_heuristic_multiplies_the_weight_of_each_choice(heuristic):
    toolbox, draws = colony_of(heuristic=lambda self, colony: heuristic), 4000
    dense = Dense("as", 2, 6, 3, rho=0.7, tau0=0.3, beta=2.0, distance="constant")
    ants = np.array([toolbox.construct().genes for _ in range(draws)])
    for row, (genes, _, _) in enumerate(dense.rows):
        weights = {key: each / (1 + key[0]) for key, each in dense.probabilities(row).items()}
        expected = np.array(list(weights.values())) / sum(weights.values())
        counts = Counter(map(tuple, ants[:, genes].tolist()))
        low, high = binom.interval(1 - 1e-6, draws, expected)
        seen = [counts[key] for key in weights]
        assert ((low <= seen) & (seen <= high)).all(), row


def test_limits_bound_every_entry():
    def update(self, colony):
        def bounded(ants):
            colony.deposit(ants[0], 100)
            colony.limit(1, 2)

        return bounded

    toolbox = colony_of(update=update)
    evolve(toolbox, seed=0, max_generations=1)
    trails = toolbox.construct.func.reinforcer.state.colony.trails
    assert (set(trails.base), set(trails.touched), set(trails.tau[:, 0])) == ({1}, {1}, {2})


def test_a_rule_in_python_goes_on_from_a_checkpoint_with_its_own_state(tmp_path):
    class Counting(AntConstructor):
        iterations = 0

        def update(self, colony):
            self.iterations = 0

            def rule(ants):
                self.iterations += 1
                colony.deposit(ants[0], self.iterations)

            return rule

    toolbox = colony_of(Counting)
    expected = course(toolbox)
    course(toolbox, max_generations=10, checkpoint=tmp_path / "run.json")
    assert course(toolbox, checkpoint=tmp_path / "run.json") == expected


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"distance": lambda self: lambda a, b: 1 / (a + b)}, "must not fall"),
        ({"distance": lambda self: lambda a, b: 2 * a + b}, "either order"),
        ({"distance": lambda self: lambda a, b: a - 1}, "from 0.001"),
        ({"heuristic": lambda self, colony: lambda genome, gene: 2}, "from 0 to 1"),
        ({"update": lambda self, c: lambda ants: c.deposit(ants[0], -1)}, "finite amount"),
        ({"update": lambda self, c: lambda ants: c.deposit([0, 1], 1)}, "an ant's genes"),
    ],
)
def test_a_faulty_part_is_named(methods, message):
    with pytest.raises(ContractError, match=message):
        course(colony_of(**methods))
