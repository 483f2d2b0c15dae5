from collections import Counter

import pytest

import cgp_plugins
from cgp_plugins.testing import check_component

both = pytest.mark.parametrize("name", ["lexicase", "lexicase-python"])


@both
def test_contract(name):
    check_component("replacement", name)


@both
def test_victims(name):
    problem = cgp_plugins.truth_table([[0, 0], [0, 1], [1, 0]], [0, 0, 0])
    toolbox = cgp_plugins.make_toolbox(problem, "steady-state", nodes=1, replacement=name)
    names = [gate.name for gate in toolbox.representation.primitives.functions]
    population = [
        cgp_plugins.Individual(toolbox.representation, [names.index(gate), 0, 1, 2])
        for gate in ("false", "nor", "or", "a")
    ]
    # `nor` alone fails the first row. `or` fails the other two, and so outdoes `a`.
    victims = Counter(toolbox.replace(population) for _ in range(6000))
    assert victims == pytest.approx({1: 2000, 2: 4000}, abs=200)
