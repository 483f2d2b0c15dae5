import pytest

from cgp_plugins import evolve, make_toolbox
from tests.published import cgp_cells, tree_cells
from tests.reference import wrong_bits

QUICK = [
    "parity-6 DP 100",
    "comparator-6 DP 100",
    "multiplexer-2 DP 100",
    "multiplexer-4 D 100",
    "multiplexer-4 DP 100",
    "multiplexer-2 R",
    "parity single 500",
]


@pytest.mark.parametrize("label", QUICK)
def test_the_median_is_near_the_authors_and_every_solution_is_right(shared, label):
    (cell,) = (cell for cell in [*tree_cells(shared), *cgp_cells(shared)] if cell.label == label)
    results = cell.run(200)
    assert cell.agrees_with(results)
    for result in results:
        assert not result.solved or wrong_bits(result.best, cell.problem) == 0


def test_a_generation_is_as_many_children_as_members():
    toolbox = make_toolbox("parity-8", "steady-state", representation="tree", population=20)
    result = evolve(toolbox, seed=0, max_generations=30, log_every=10)
    assert result.logbook.select("evaluations") == [20, 220, 420, 620]
    assert result.logbook[0]["marked"] < result.logbook[-1]["marked"] <= 20


def test_crossover_has_its_rate_and_two_different_parents():
    toolbox, pairs = (
        make_toolbox("parity-8", "steady-state", representation="tree", population=3),
        [],
    )
    toolbox.register("clone", lambda parent: parent)
    toolbox.register("mate", lambda *parents: pairs.append(parents) or toolbox.population(n=2))
    toolbox.register("mutate", lambda parent: toolbox.population(n=1))
    evolve(toolbox, seed=0, max_evaluations=2003)
    assert len(pairs) / 2000 == pytest.approx(0.9, abs=0.025)
    assert all(first is not second for first, second in pairs)
