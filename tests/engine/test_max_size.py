import math

import pytest
from deap import algorithms, tools

import cgp_plugins
from cgp_plugins import InputError, evolve, make_toolbox
from cgp_plugins.api import Component, Setting
from tests.plain_optimizers import plain

from .test_one_seed_one_run import outcome

# Eight outputs reach far more nodes than this in any random genome.
TIGHT = {"problem": "multiplier-4", "max_size": 6, "representation": "cgp", "nodes": 60}


@pytest.mark.parametrize(
    ("optimizer", "settings"),
    [
        ("standard", {}),
        ("mu-comma-lambda", {}),
        ("mu-comma-lambda", {"selection": "lexicase"}),
        ("mu-plus-lambda", {"selection": "fuss"}),
        ("nsga2", {}),
        ("steady-state", {"replacement": "F", "population": 20}),
        ("steady-state", {"replacement": "DP", "population": 20}),
        *((colony, {}) for colony in ("as", "acs", "mmas", "aslbt", "drift-ants", "guided-ants")),
    ],
)
def test_a_run_finds_its_way_under_the_limit(optimizer, settings):
    toolbox = make_toolbox(optimizer=optimizer, **TIGHT, **settings)
    assert min(each.size for each in toolbox.population(n=100)) > 6
    hall = tools.HallOfFame(500)
    result = evolve(toolbox, seed=1, max_evaluations=10_000, halloffame=hall)
    for found in (*hall, *(member.individual for member in result.front)):
        assert cgp_plugins.active_nodes(found).sum() <= 6
    assert result.train_fitness == sum(toolbox.case_errors(result.best))
    for name in ("best_so_far", "best", "mean"):
        assert all(each < 8 * 256 or each == math.inf for each in result.logbook.select(name))


@pytest.mark.parametrize("optimizer", ["standard", "steady-state"])
@pytest.mark.parametrize("representation", ["cgp", "tree"])
def test_the_limit_is_inclusive_and_beats_a_fitness_that_rewards_size(optimizer, representation):
    toolbox = make_toolbox("koza-3", optimizer, representation=representation, max_size=7)
    seen = []

    def evaluate(individual):
        seen.append(individual.size)
        return (-individual.size,)

    toolbox.register("evaluate", evaluate)
    for engine in ("auto", "python"):
        assert evolve(toolbox, seed=1, max_evaluations=1500, engine=engine).size == 7
    assert max(seen) == 7


def test_it_is_the_run_of_a_plain_optimizer_with_a_penalty_written_by_hand():
    cgp_plugins.register("optimizer", plain("mu-plus-lambda"))
    by_hand = make_toolbox("adder-2", "plain")
    errors = by_hand.evaluate
    by_hand.register(
        "evaluate", lambda each: errors(each) if each.size <= 5 else (1e6 + each.size,)
    )
    toolboxes = [make_toolbox("adder-2", name, max_size=5) for name in ("mu-plus-lambda", "plain")]
    expected = evolve(by_hand, seed=1, max_evaluations=1000)
    for toolbox in toolboxes:
        assert evolve(toolbox, seed=1, max_evaluations=1000).population == expected.population


def test_a_limit_that_nothing_reaches_changes_nothing():
    assert outcome(make_toolbox("pagie-1", max_size=100)) == outcome(make_toolbox("pagie-1"))


def test_deaps_own_loop_meets_the_limit_in_evaluate():
    toolbox, hall = make_toolbox(**TIGHT), tools.HallOfFame(1)
    algorithms.eaGenerateUpdate(toolbox, 500, halloffame=hall, verbose=False)
    assert hall[0].size <= 6


@pytest.mark.parametrize("settings", [{}, {"objectives": "error,depth"}])
def test_a_perfect_start_over_the_limit_is_not_the_result(settings):
    start = "x*x*x*x*x*x - (x*x*x*x + x*x*x*x) + x*x"
    with pytest.warns(UserWarning, match="max_size is 2"):
        toolbox = make_toolbox("koza-3", max_size=2, **settings)
        result = evolve(toolbox, seed=1, max_evaluations=500, start=start)
    assert max(member.size for member in result.front) <= 2
    assert not result.solved


@pytest.mark.parametrize("islands", [1, 2])
def test_a_run_that_ends_over_the_limit_says_so_and_can_go_on(islands, tmp_path):
    options = {"seed": 1, "islands": islands}
    saved = options | {"checkpoint": tmp_path / "run.json"}
    with pytest.raises(InputError, match="no program of at most max_size=6"):
        evolve(make_toolbox(**TIGHT), max_evaluations=2, **saved)
    with pytest.raises(InputError, match="max_size was 6, and is 7"):
        evolve(make_toolbox(**TIGHT | {"max_size": 7}), **saved)
    resumed = evolve(make_toolbox(**TIGHT), max_evaluations=3000, **saved)
    assert resumed.size <= 6
    assert resumed.best == evolve(make_toolbox(**TIGHT), max_evaluations=3000, **options).best


def test_an_optimizer_with_a_representation_of_its_own_is_held_to_it():
    def search(max_size):
        toolbox = make_toolbox("adder-2", "circuit-search", max_size=max_size)
        return evolve(toolbox, seed=1, max_evaluations=2000)

    assert search(20).train_fitness == 0
    with pytest.raises(InputError, match="max_size=2 "):
        search(2)


def test_stored_settings_name_it_only_if_it_is_set():
    assert "max_size" not in make_toolbox("koza-3").settings
    assert make_toolbox("koza-3", max_size=9).settings["max_size"] == 9


def test_a_component_with_its_own_max_size_keeps_the_bare_name():
    toolbox = make_toolbox("koza-3", "formula-search", max_size=9)
    assert (toolbox.settings["max_size"], toolbox.max_size) == (9, None)
    given = []

    def build(toolbox, max_size):
        given.append(max_size)
        return lambda individual: (individual,)

    own = Setting("max_size", int, 3, "the most genes")
    cgp_plugins.register("mutation", Component("own", build, settings=[own]))
    assert make_toolbox("koza-3", mutation="own", max_size=4).max_size is None
    assert make_toolbox("koza-3", mutation="own", **{"run.max_size": 5}).max_size == 5
    assert given == [4, 3]
