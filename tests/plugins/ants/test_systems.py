import math
import random
from collections import Counter

import numpy as np
import pytest
from deap import algorithms, tools
from scipy.stats import binom

import cgp_plugins
from cgp_plugins import Individual, InputError, evolve, make_toolbox
from cgp_plugins.plugins.ants.trails import MAX_TOUCHED
from tests.plugins.ants.dense import Dense

SYSTEMS = ["as", "aslbt", "acs", "mmas"]
OWN_SETTINGS = {
    "as": {"tau0": 0.3},
    "aslbt": {"tau0": 0.3},
    "acs": {"tau0": 0.3, "q0": 0.5, "global_decay": 0.4, "best": "iteration"},
    "mmas": {"best": "global"},
}


def trails_of(toolbox):
    return toolbox.construct.func.reinforcer.state.colony.trails


def pheromone(toolbox, row):
    trails = trails_of(toolbox)
    tau = np.full(trails.values[row] ** trails.picks[row], trails.base[row])
    tau[trails.key[row, : trails.touched[row]]] = trails.tau[row, : trails.touched[row]]
    return tau.tolist()


def tell(toolbox, ants):
    individuals = [Individual(toolbox.representation, genes) for genes, _ in ants]
    for individual, (_, fitness) in zip(individuals, ants, strict=True):
        individual.fitness.values = (fitness,)
    toolbox.update(individuals)


def both(system, **settings):
    settings = {"rho": 0.7, "beta": 2.0, "distance": "euclidean"} | OWN_SETTINGS[system] | settings
    toolbox = make_toolbox("pagie-1", system, nodes=6, functions="add,sin,ln", **settings)
    return toolbox, Dense(system, 2, 6, 3, **settings)


def iterate(toolbox, dense, fitness):
    ants = [(list(toolbox.construct()), each) for each in fitness]
    tell(toolbox, ants)
    dense.reinforce(ants)


def assert_same_tables(toolbox, dense):
    for row, tau in enumerate(dense.tau):
        assert pheromone(toolbox, row) == pytest.approx(list(tau.values()), rel=1e-12)
    assert toolbox.optimizer.observe()["entropy"] == pytest.approx(dense.entropy())


def assert_same_frequencies(toolbox, dense, draws=10_000):
    ants = np.array([toolbox.construct().genes for _ in range(draws)])
    for row, (genes, _, _) in enumerate(dense.rows):
        counts, expected = Counter(map(tuple, ants[:, genes].tolist())), dense.probabilities(row)
        assert counts.keys() <= expected.keys()
        # All the tests together look at some 10,000 counts.
        low, high = binom.interval(1 - 1e-7, draws, list(expected.values()))
        seen = [counts[key] for key in expected]
        assert ((low <= seen) & (seen <= high)).all(), row


@pytest.mark.parametrize("distance", ["constant", "manhattan", "euclidean", "logarithmic"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_tables_and_draws_equal_the_dense_ones(system, distance):
    toolbox, dense = both(system, distance=distance)
    assert_same_frequencies(toolbox, dense)
    for _ in range(8):
        iterate(toolbox, dense, random.choices([0.5, 4, 9, 30, math.inf], k=3))
        assert_same_tables(toolbox, dense)
    assert_same_frequencies(toolbox, dense)


@pytest.mark.parametrize("distance", ["constant", "manhattan", "logarithmic"])
def test_acs_takes_the_heaviest_untouched_choice_when_trails_lie_below_tau0(distance):
    toolbox, dense = both("acs", tau0=50, q0=0.9, rho=0.99, global_decay=0.9, distance=distance)
    for _ in range(7):
        iterate(toolbox, dense, [1])
    assert_same_frequencies(toolbox, dense)


@pytest.mark.parametrize("system", SYSTEMS)
def test_zero_and_infinite_fitness_poison_nothing(system):
    toolbox, dense = both(system, **{"best": "iteration"} if system == "mmas" else {})
    for fitness in [[math.inf] * 2] * 2 + [[3, math.inf], [0, 0], [1, 0], [math.inf] * 2]:
        iterate(toolbox, dense, fitness)
        assert_same_tables(toolbox, dense)


@pytest.mark.parametrize("system", SYSTEMS)
def test_smoothing_and_a_decaying_beta(system):
    toolbox, dense = both(system, smoothing=0.25, smooth_after=2, beta_decay=0.8)
    for idle in range(6):
        iterate(toolbox, dense, [1, 2])
        if idle in (2, 4):
            dense.smooth(0.25)
        assert_same_tables(toolbox, dense)
    assert_same_frequencies(toolbox, dense)


@pytest.mark.parametrize(
    ("system", "settings", "first", "second"),
    [
        # Half of 1, plus 1/2 and 1/4. Then half of that, plus 1/4 and 1/2.
        ("as", {"tau0": 1}, [1, 0.75, 0.5], [0.5, 0.625, 0.75]),
        # Each ant is at its own best. Then the first is at a third of it, and the second at it.
        ("aslbt", {"tau0": 1}, [1.5, 1.5, 0.5], [0.75, 0.75 + 1 / 3, 1.25]),
        # The best's entry goes a fifth of the way to 1/2, each time.
        ("acs", {"tau0": 0.1, "global_decay": 0.2}, [0.18, 0.1, 0.1], [0.244, 0.1, 0.1]),
        # tau_max is 1, and with ten nodes tau_min is (1 - r) / 2r = 0.1746.
        ("mmas", {}, [1, 0.5, 0.5], [1, 0.25, 0.25]),
    ],
)
def test_a_worked_example(system, settings, first, second):
    toolbox = make_toolbox("koza-3", system, nodes=10, functions="+,-,*", rho=0.5, **settings)
    for ants, expected in [([(0, 1), (1, 3)], first), ([(1, 3), (2, 1)], second)]:
        tell(toolbox, [([function] + [0] * 30, fitness) for function, fitness in ants])
        assert pheromone(toolbox, 0) == pytest.approx(expected)
    if system == "mmas":
        tell(toolbox, [([0] * 31, 1)])
        assert pheromone(toolbox, 0) == pytest.approx([1, 0.1746, 0.1746], abs=1e-4)


def test_a_full_row_drops_its_lightest():
    toolbox = make_toolbox("koza-3", "as", nodes=20, rho=0.999, tau0=1e-9)
    fitness = [1.0] * (MAX_TOUCHED + 1)
    fitness[100] = 9.0
    tell(toolbox, [([0] * 58 + [*divmod(key, 20), 0], each) for key, each in enumerate(fitness)])
    kept = np.flatnonzero(np.array(pheromone(toolbox, 39)) > 1e-6)
    assert set(range(MAX_TOUCHED + 1)) - set(kept) == {100}


@pytest.mark.parametrize("rho", [1e-9, 0.999999])
@pytest.mark.parametrize("system", SYSTEMS)
def test_100_000_iterations_leave_sound_tables(system, rho):
    toolbox = make_toolbox("pagie-1", system, nodes=3, ants=1, rho=rho, beta=20, stagnation=0)
    result = evolve(toolbox, seed=0, max_generations=100_000)
    tau = np.concatenate([pheromone(toolbox, row) for row in range(7)])
    assert result.generations == 100_000
    assert 1e-300 < tau.min() <= tau.max() < 1e300
    assert 0 <= round(result.logbook[-1]["entropy"], 9) <= 1


@pytest.mark.parametrize("system", [*SYSTEMS, "drift-ants"])
def test_restarts_level_the_trails_and_archive_each_best(system):
    toolbox = make_toolbox("pagie-1", system, nodes=20, ants=4, restart_after=20)
    result = evolve(toolbox, seed=0, max_generations=700, log_every=1)
    archive, restarts = toolbox.optimizer.archive, result.logbook.select("restarts")
    assert result.stopped_by == "generations"
    assert 3 <= restarts[-1] <= len(archive) <= restarts[-1] + 1
    assert result.logbook[restarts.index(2)]["entropy"] == pytest.approx(1)
    assert all(toolbox.evaluate(each) == each.fitness.values for each in archive)
    assert tools.selBest(archive, 1)[0].fitness.values == (result.logbook[-1]["best_so_far"],)


@pytest.mark.parametrize("system", [*SYSTEMS, "drift-ants"])
def test_a_colony_learns_under_ea_generate_update(system):
    x = np.random.default_rng(0).normal(size=(60, 2))
    for problem in ("adder-2", cgp_plugins.classification(x, np.arange(60) % 3)):
        toolbox = make_toolbox(problem, system, nodes=10, ants=5)
        algorithms.eaGenerateUpdate(toolbox, 40, verbose=False)
        driven = toolbox.optimizer.observe()["entropy"]
        toolbox.optimizer.start()
        assert driven < round(toolbox.optimizer.observe()["entropy"], 9) - 1e-6 < 1


def test_a_wrapped_constructor_still_learns():
    toolbox = make_toolbox("pagie-1", "mmas", nodes=10)
    expected = evolve(toolbox, seed=0, max_evaluations=500)
    toolbox.decorate("construct", lambda construct: lambda: construct())
    result = evolve(toolbox, seed=0, max_evaluations=500)
    assert (result.engine, list(result.logbook)) == ("python", list(expected.logbook))


def pagie_runs(optimizer, seeds, budget):
    toolboxes = (make_toolbox("pagie-1", optimizer, data_seed=seed) for seed in range(seeds))
    return [evolve(each, seed=seed, max_evaluations=budget) for seed, each in enumerate(toolboxes)]


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_plain_systems_stop_early(system):
    (result,) = pagie_runs(system, 1, 400_000)
    assert result.stopped_by == "stagnation"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rho": 1}, "above 0 and below 1"),
        ({"beta": -1}, "at least 0"),
        ({"ants": 0}, "at least 1"),
        ({"distance": "euclid"}, "Did you mean 'euclidean'"),
        ({"global_decay": 0.5}, "It is for the constructor acs"),
        ({"mutation": "single"}, "Nothing in this run uses"),
        ({"representation": "tree"}, "works on the cgp representation"),
        ({"nodes": 10_001}, "at most 10,000 nodes"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        make_toolbox("koza-3", "mmas", **settings)


def test_acs_breaks_ties_at_random_once_beta_has_decayed():
    toolbox, dense = both("acs", tau0=50, q0=0.9, beta_decay=0, distance="manhattan")
    iterate(toolbox, dense, [1])
    assert_same_frequencies(toolbox, dense)
