import pickle

import pytest
from deap import algorithms, tools

from cgp_plugins import evolve, make_toolbox
from tests.published import cgp_cells, tree_cells
from tests.reference import wrong_bits

# `tests.benchmarks.boolean_results` has every cell.
QUICK = [
    "comparator-6 DP 100",
    "multiplexer-2 DP 100",
    "multiplexer-2 R",
    "parity single 500",
    "parity single 200 reorder",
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


def test_ask_and_tell_goes_on_after_a_compiled_run_and_after_a_pickle():
    toolbox = make_toolbox("parity-6", "steady-state", representation="tree", replacement="B")
    result = evolve(toolbox, seed=1, max_evaluations=3000)
    for _ in range(2):
        algorithms.eaGenerateUpdate(toolbox, 300, verbose=False)
        toolbox = pickle.loads(pickle.dumps(toolbox))
    assert tools.selBest(toolbox.optimizer.population, 1)[0].fitness >= result.best.fitness


def test_ask_and_tell_notices_an_immigrant_and_a_new_scheme():
    toolbox = make_toolbox("parity-4", "steady-state", population=10, replacement="B")
    solution = evolve(toolbox, seed=1).best
    toolbox.optimizer.start()
    algorithms.eaGenerateUpdate(toolbox, 2, verbose=False)
    toolbox.optimizer.population[3] = solution
    algorithms.eaGenerateUpdate(toolbox, 300, verbose=False)
    assert toolbox.optimizer.population[3] is solution
    toolbox.register("replace", lambda population: 3)
    algorithms.eaGenerateUpdate(toolbox, 1, verbose=False)
    assert toolbox.optimizer.population[3] is not solution
