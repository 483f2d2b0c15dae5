import json
import random
import subprocess
import sys

import numpy as np
import pytest
from deap import tools

import cgp_plugins
from cgp_plugins import evolve, make_toolbox
from cgp_plugins.engine import evolution as driver
from cgp_plugins.engine.search import run
from tests.plain_optimizers import plain

X = np.random.default_rng(0).normal(size=(300, 4))
CLASSES = cgp_plugins.classification(X, X[:, :3].argmax(axis=1))

RUNS = [
    ("koza-3", "standard", {}),
    ("pagie-1", "standard", {"nodes": 300}),
    ("pagie-1", "standard", {"mutation": "probabilistic", "skip": True}),
    ("pagie-1", "standard", {"selection": "random"}),
    ("pagie-1", "mu-plus-lambda", {"mu": 3, "lambda_": 7, "skip": True}),
    ("pagie-1", "mu-plus-lambda", {"selection": "fuss"}),
    ("nguyen-7", "mu-comma-lambda", {"mu": 1, "lambda_": 5}),
    ("nguyen-7", "mu-comma-lambda", {"mu": 5, "lambda_": 6, "selection": "tournament"}),
    ("parity-8", "steady-state", {"representation": "tree", "population": 10}),
    ("parity-8", "steady-state", {"representation": "tree", "replacement": "F"}),
    ("multiplier-3", "steady-state", {"replacement": "SP", "selection": "fuss"}),
    ("parity-8", "steady-state", {"population": 3000}),
    ("parity-12", "standard", {"representation": "tree"}),
    ("pagie-1", "mu-plus-lambda", {"representation": "tree", "skip": True}),
    ("pagie-1", "random", {}),
    ("pagie-1", "as", {"nodes": 20, "smoothing": 0.5, "smooth_after": 3}),
    ("multiplier-2", "acs", {"nodes": 20, "best": "iteration"}),
    (CLASSES, "mmas", {"nodes": 20, "beta_decay": 0.9}),
    ("pagie-1", "aslbt", {"nodes": 20, "restart_after": 5}),
    ("pagie-1", "drift-ants", {"constants": 2}),
    ("pagie-1", "mmas", {"constants": 2, "nodes": 10}),
    ("pagie-1", "standard", {"constants": 4, "terms": 3, "skip": True}),
    (CLASSES, "standard", {"mutation": "probabilistic"}),
]


def outcome(toolbox, **options):
    result = evolve(toolbox, **{"seed": 5, "max_evaluations": 2003, **options})
    summary = {**result.summary(), "seconds": None, "engine": None}
    return summary, list(result.best), list(result.logbook), toolbox.optimizer.population


@pytest.mark.parametrize(("problem", "optimizer", "settings"), RUNS)
def test_on_either_engine_and_in_chunks_of_any_size(problem, optimizer, settings, monkeypatch):
    toolbox = make_toolbox(problem, optimizer, **settings)
    expected = outcome(toolbox, engine="compiled")
    assert outcome(toolbox, engine="python") == expected
    assert outcome(toolbox, seed=6) != expected
    for chunk in (1, 7):
        monkeypatch.setattr(run, "MAX_CHUNK", chunk)
        assert outcome(toolbox) == expected


@pytest.mark.parametrize(("problem", "optimizer", "settings"), RUNS)
def test_as_in_plain_python(problem, optimizer, settings):
    cgp_plugins.register("optimizer", plain(optimizer))
    ours, reference = (make_toolbox(problem, name, **settings) for name in (optimizer, "plain"))
    assert outcome(ours, engine="compiled") == outcome(reference)


def test_however_often_it_is_watched():
    toolbox = make_toolbox("pagie-1")
    assert outcome(toolbox, log_every=1)[:2] == outcome(toolbox, log_every=1000)[:2]


def test_with_deaps_selections_on_either_engine():
    toolbox = make_toolbox("pagie-1", "mu-plus-lambda")
    toolbox.register("select", tools.selTournament, tournsize=3)
    assert outcome(toolbox, engine="compiled") == outcome(toolbox, engine="python")


def test_with_operators_that_draw_from_global_streams_which_are_left_as_they_were():
    def mutate(individual):
        individual[random.randrange(100) * 3] = np.random.randint(14)
        return (individual,)

    toolbox = make_toolbox("pagie-1")
    toolbox.register("mutate", mutate)
    before = random.getstate(), np.random.get_state()[1].tolist()
    expected = outcome(toolbox)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before
    random.random(), np.random.random()
    assert outcome(toolbox) == expected


def test_in_a_new_process():
    arguments = ["run", "pagie-1", "--seed", "5", "--max-evaluations", "2003", "--json"]
    line = subprocess.check_output([sys.executable, "-m", "cgp_plugins", *arguments])
    printed = {**json.loads(line), "seconds": None, "engine": None}
    assert outcome(make_toolbox("pagie-1", data_seed=5))[0].items() <= printed.items()


@pytest.mark.parametrize(
    ("problem", "optimizer", "options"),
    [
        ("pagie-1", "standard", {}),
        ("pagie-1", "standard", {"islands": 2}),
        ("pagie-1", "formula-search", {"max_evaluations": 40_000}),
        ("multiplier-4", "circuit-search", {}),
    ],
)
def test_others_may_draw_from_the_global_random_meanwhile(problem, optimizer, options, monkeypatch):
    """Dask's threads do, at any moment."""

    def after_a_draw(function):
        return lambda *arguments: (random.random(), function(*arguments))[1]

    expected = outcome(make_toolbox(problem, optimizer), **options)
    monkeypatch.setattr(np.random, "seed", after_a_draw(np.random.seed))
    monkeypatch.setattr(driver, "starting_individuals", after_a_draw(driver.starting_individuals))
    assert outcome(make_toolbox(problem, optimizer), **options) == expected
