from collections import Counter

import pytest

import cgp_plugins
from cgp_plugins.testing import check_component


def one_gate_each(name, *gates, **settings):
    """All rows should be false, so a gate fails those on which it is true."""
    problem = cgp_plugins.truth_table(lambda a, b: False, inputs=2)
    toolbox = cgp_plugins.make_toolbox(
        problem, "steady-state", nodes=1, replacement=name, **settings
    )
    names = [gate.name for gate in toolbox.representation.primitives.functions]
    made = [
        cgp_plugins.Individual(toolbox.representation, [names.index(g), 0, 1, 2]) for g in gates
    ]
    for each in made:
        each.fitness.values = toolbox.evaluate(each)
    return toolbox, made[:-1], made[-1]


@pytest.mark.parametrize("name", ["crowding", "restricted-tournament"])
def test_contract(name):
    check_component("replacement", name)


def test_a_child_meets_the_nearer_parent():
    toolbox, population, child = one_gate_each("crowding", "or", "not_a", "and", "a")
    victims = []
    for child.parents in ([0, 1], [1, 0], [1], [1, 2]):
        victims.append(toolbox.replace(population, child))
    assert victims == [0, 0, 1, None]


def test_a_child_meets_the_nearest_in_its_window():
    gates = "or", "true", "not_a", "a"  # They differ from the last on 1, 2 and 4 rows.
    toolbox, population, child = one_gate_each("restricted-tournament", *gates, window=2)
    victims = Counter(toolbox.replace(population, child) for _ in range(4500))
    assert victims == pytest.approx({0: 2500, 1: 1500, 2: 500}, abs=170)
