import math

import pytest

import cgp_plugins
from cgp_plugins.testing import check_component


def test_contract():
    check_component("optimizer", "annealing")


def test_a_worse_child_is_taken_as_often_as_metropolis_says():
    toolbox = cgp_plugins.make_toolbox("koza-3", "annealing", temperature=2, cooling=1)
    fitness, taken = 0, 0
    for _ in range(4001):
        (child,) = toolbox.generate()
        child.fitness.values = (fitness + 1,)
        toolbox.update([child])
        taken += toolbox.optimizer.population[0] is child
        (fitness,) = toolbox.optimizer.population[0].fitness.values
    assert taken / 4000 == pytest.approx(math.exp(-1 / 2), abs=0.03)
