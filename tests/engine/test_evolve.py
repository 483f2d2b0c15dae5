import copy
import math
import multiprocessing
import pickle
import random
from operator import attrgetter

import numpy as np
import pytest
from deap import algorithms, tools

import cgp_plugins
from cgp_plugins import ContractError, InputError, evolve, make_toolbox

both_engines = pytest.mark.parametrize("engine", ["compiled", "python"])


@both_engines
@pytest.mark.parametrize("budget", [1, 3, 4, 5, 20, 21, 1000])
def test_the_budget_is_kept_exactly(engine, budget):
    toolbox = make_toolbox("pagie-1", "mu-comma-lambda")
    result = evolve(toolbox, seed=0, max_evaluations=budget, engine=engine)
    assert (result.evaluations, result.stopped_by, result.engine) == (budget, "evaluations", engine)
    assert result.logbook[-1]["evaluations"] == budget


@both_engines
def test_generations_are_counted_after_the_initial_members(engine):
    result = evolve(make_toolbox("pagie-1"), seed=0, max_generations=10, log_every=4, engine=engine)
    assert (result.evaluations, result.stopped_by) == (41, "generations")
    assert result.logbook.select("gen", "evaluations") == ([0, 4, 8, 10], [1, 17, 33, 41])


@both_engines
def test_stagnation_counts_generations_since_the_last_improvement(engine):
    result = evolve(make_toolbox("pagie-1", stagnation=25), seed=0, log_every=1, engine=engine)
    best = result.logbook.select("best_so_far")
    assert result.stopped_by == "stagnation"
    assert best[-27] > best[-26] == best[-1]


def test_a_solved_run_stops_at_once_unless_told_not_to():
    toolbox = make_toolbox("koza-3")
    result = evolve(toolbox, seed=0, stop_below=0.01)
    assert (result.solved, result.stopped_by) == (True, "solved")
    assert result.evaluations == result.evaluations_to_best
    assert evolve(toolbox, seed=0, stop_below=0).evaluations == 400_000


def test_seconds_alone_lift_the_default_budget():
    result = evolve(make_toolbox("koza-3"), seed=0, max_seconds=0.5, stop_below=0)
    assert result.stopped_by == "seconds"
    assert result.seconds >= 0.5


@both_engines
def test_a_callback_watches_and_stops(engine):
    seen = []

    def callback(progress):
        seen.append(progress.best.fitness.values[0])
        return progress.generation >= 30

    result = evolve(make_toolbox("pagie-1"), seed=0, callback=callback, log_every=10, engine=engine)
    assert (result.generations, result.stopped_by) == (30, "callback")
    assert seen == sorted(seen, reverse=True)
    assert seen[-1] == pytest.approx(result.train_fitness, rel=1e-4)


def test_the_hall_of_fame_never_misses_the_best():
    toolbox, hall = (
        make_toolbox("pagie-1", "mu-comma-lambda", selection="random"),
        tools.HallOfFame(3),
    )
    result = evolve(toolbox, seed=0, max_evaluations=5000, halloffame=hall, log_every=10**6)
    assert hall[0] == result.best
    assert result.best not in toolbox.optimizer.population


def test_the_logbook_agrees_with_deaps_statistics():
    stats = tools.Statistics(lambda individual: individual.fitness.values[0])
    for function in (np.min, np.average, np.var):
        stats.register(function.__name__, function)
    toolbox = make_toolbox("pagie-1", "mu-plus-lambda")
    result, theirs = (evolve(toolbox, seed=0, max_generations=50, stats=s) for s in (None, stats))
    for entry, deaps in zip(result.logbook[1:], theirs.logbook[1:], strict=True):
        ours = [entry["best"], entry["mean"], entry["std"] ** 2]
        assert ours == pytest.approx([deaps["min"], deaps["average"], deaps["var"]])
    x, y = toolbox.task.train
    assert entry["mae"] == pytest.approx(np.abs(result.model.predict(x) - y).mean())
    assert entry["size"] == result.size


def test_a_solution_that_holds_only_in_float32_is_not_solved():
    x = np.random.default_rng(0).normal(size=50)
    problem = cgp_plugins.regression(x, x)
    toolbox = make_toolbox(problem, nodes=1, functions="abs", test_size=0)
    toolbox.task.train.y[:] = toolbox.task.train.x[:, 0].astype(np.float32)
    result = evolve(toolbox, seed=0, max_evaluations=50, stop_below=1e-25)
    assert result.logbook[-1]["best_so_far"] == 0
    assert (result.solved, result.evaluations) == (False, 50)


def test_a_users_evaluate_is_the_fitness_and_its_nan_is_the_worst():
    toolbox, sizes = make_toolbox("koza-3"), []

    def evaluate(individual):
        sizes.append(individual.size)
        return (math.nan if individual.size % 2 else abs(individual.size - 12),)

    toolbox.register("evaluate", evaluate)
    result = evolve(toolbox, seed=0, max_evaluations=5000, stop_below=1)
    assert (result.size, result.solved, result.evaluations) == (12, True, len(sizes))
    assert (result.engine, result.python_slots) == ("python", ("evaluate",))
    with pytest.raises(InputError, match="no kernel for evaluate"):
        evolve(toolbox, engine="compiled")


@pytest.mark.parametrize(
    "slot", ["individual", "population", "clone", "map", "mutate", "select", "generate", "update"]
)
def test_a_decorated_slot_is_honoured(slot):
    toolbox, calls = make_toolbox("pagie-1"), []
    expected = evolve(toolbox, seed=0, max_evaluations=100)

    def counted(function):
        return lambda *args, **kwargs: calls.append(1) or function(*args, **kwargs)

    toolbox.decorate(slot, counted)
    result = evolve(toolbox, seed=0, max_evaluations=100)
    assert calls
    assert (result.python_slots, result.best) == ((slot,), expected.best)


def test_an_evaluate_that_forgets_the_tuple_is_told_so():
    toolbox = make_toolbox("koza-3")
    toolbox.register("evaluate", lambda individual: 1.0)
    with pytest.raises(ContractError, match="tuple of one number"):
        evolve(toolbox)


def test_deaps_crossover_swaps_genes():
    first, second = parents = make_toolbox("koza-3").population(n=2)
    totals, before = first.genes + second.genes, list(first)
    tools.cxTwoPoint(*parents)
    assert list(first) != before
    assert (first.genes + second.genes == totals).all()


def test_random_seed_repeats_a_deap_script():
    def script():
        random.seed(3)
        toolbox = make_toolbox("koza-3")
        members = toolbox.population(n=2)
        return algorithms.eaMuPlusLambda(members, toolbox, 2, 4, 0, 1, 20, verbose=False)[0]

    assert script() == script()


def test_individuals_and_the_evaluator_work_in_a_spawned_process():
    toolbox = make_toolbox("pagie-1")
    expected = evolve(toolbox, seed=0, max_evaluations=30)
    assert len(pickle.dumps(expected.best)) < 5000
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(str, [expected.best]) == str(expected.best)
        assert pool.apply(attrgetter("fitness.values"), [expected.best]) == (
            expected.train_fitness,
        )
        toolbox.register("map", pool.map)
        assert evolve(toolbox, seed=0, max_evaluations=30).best == expected.best


def test_each_chapter_of_multi_statistics_keeps_its_own_figures():
    stats = tools.MultiStatistics(size=tools.Statistics(attrgetter("size")))
    stats.register("mean", np.mean)
    toolbox = make_toolbox("koza-3", "mu-plus-lambda")
    chapter = evolve(toolbox, seed=1, max_generations=2, stats=stats).logbook.chapters["size"]
    assert chapter[-1]["mean"] == np.mean([each.size for each in toolbox.optimizer.population])


def test_a_warm_start_is_evaluated_even_under_skip():
    toolbox = make_toolbox("pagie-1", skip=True)
    first = evolve(toolbox, seed=1, max_evaluations=500)
    toolbox.register("individual", toolbox.clone, first.best)
    assert evolve(toolbox, seed=2, max_evaluations=1).train_fitness == first.train_fitness


def test_a_copy_of_a_toolbox_has_its_own_operators():
    original = make_toolbox("koza-3")
    twin, start = copy.copy(original), original.individual()
    twin.register("individual", twin.clone, start)
    assert evolve(twin, seed=0, max_evaluations=1).best == start
    assert original.optimizer.toolbox is original


def test_a_short_last_batch_does_not_break_selection_without_repeats():
    toolbox = make_toolbox("pagie-1", "mu-comma-lambda")
    toolbox.register("select", random.sample)
    result = evolve(toolbox, seed=1, max_evaluations=101)
    assert result.generations == result.logbook[-1]["gen"] == 7


@pytest.mark.parametrize(
    ("slot", "operator"),
    [("mutate", lambda each: each), ("select", lambda pool, k: []), ("generate", lambda: None)],
)
def test_an_operator_that_returns_the_wrong_thing_is_named(slot, operator):
    toolbox = make_toolbox("koza-3")
    toolbox.register(slot, operator)
    with pytest.raises(ContractError, match=f"{slot} must return"):
        evolve(toolbox, seed=0)


def test_a_used_toolbox_pickles_without_its_compiled_state():
    toolbox = make_toolbox("pagie-1")
    expected = evolve(toolbox, seed=0, max_evaluations=50, engine="python")
    toolbox.register("evaluate", toolbox.evaluate.func)
    assert len(pickle.dumps(toolbox.evaluate)) < 100_000
    restored = pickle.loads(pickle.dumps(toolbox))
    assert evolve(restored, seed=0, max_evaluations=50).best == expected.best


def test_a_clone_has_its_own_copy_of_a_users_attributes():
    toolbox = make_toolbox("koza-3")
    individual = toolbox.individual()
    individual.history = [1]
    toolbox.clone(individual).history.append(2)
    assert individual.history == [1]
