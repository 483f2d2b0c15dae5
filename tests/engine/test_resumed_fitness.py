"""Resuming restores what the run has changed and nothing else, and notices a new fitness."""

import json
import random
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from deap import tools

from cgp_plugins import Component, InputError, custom_problem, evolve, make_toolbox, register
from cgp_plugins.compiled import below, kernel, set_gene
from cgp_plugins.engine.search import checkpoint

from .test_one_seed_one_run import outcome

X = np.linspace(1, 2, 9)[:, None]
WORLD = {"slope": 1.0, "noise": np.random.default_rng(0)}
with_and_without_islands = pytest.mark.parametrize("islands", [None, 2])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.json"


def error_of(program, slope):
    return float(np.median(abs(program(X) - slope * X**2))) + 1


def toolbox_with(slot, function, **bound):
    toolbox = make_toolbox("koza-3", nodes=20)
    toolbox.register(slot, function, **bound)
    return toolbox


def redraw(individual, choices, held):
    """`held` has data and a count side by side."""
    held["calls"] += 1
    gene = held["calls"] % len(individual)
    individual[gene] = random.randrange(choices[gene])
    return (individual,)


class Holder:
    def __init__(self, data):
        self.array, self.items, self.number = np.full(3, data), [data, {"a": data}], data
        self.calls, self.seen, self.tally = 0, np.zeros(5, int), Counter()
        self.decayed = self.initial = np.full(2, data)

    def __call__(self, individual):
        self.calls += 1
        self.seen[self.calls % 5] += 1
        self.tally[self.calls % 3] += 1
        self.decayed = self.decayed / 2
        individual[-1] = (self.seen[0] + self.tally[1]) % 20
        return (individual,)


@with_and_without_islands
def test_data_beside_state_is_left_alone(path, islands):
    def run(data, budget):
        toolbox, holder = make_toolbox("koza-3", nodes=20), Holder(data)
        held = {"calls": 0, "array": np.full(3, data), "list": [data], "holder": holder}
        toolbox.register("mutate", redraw, choices=toolbox.representation.choices, held=held)
        evolve(toolbox, seed=1, max_evaluations=budget, checkpoint=path, islands=islands)
        return held

    run(1.0, 30)
    held = run(2.0, 60)
    assert [held["array"].tolist(), held["list"], held["holder"].number] == [[2] * 3, [2], 2]
    assert (held["holder"].array.tolist(), held["holder"].items) == ([2] * 3, [2, {"a": 2}])


@with_and_without_islands
@pytest.mark.parametrize("is_reused", [False, True])
def test_state_beside_data_resumes_exactly(path, islands, is_reused):
    holder = Holder(1.0)
    for budget in (7, 30, 31, 90):
        holder = holder if is_reused else Holder(1.0)
        options = {"max_evaluations": budget, "islands": islands}
        resumed = outcome(toolbox_with("mutate", holder), checkpoint=path, **options)
    assert resumed == outcome(toolbox_with("mutate", whole := Holder(1.0)), **options)
    assert (holder.calls, holder.seen.tolist()) == (whole.calls, whole.seen.tolist())
    assert holder.initial.tolist() == [1, 1]


@kernel
def counted_mutation(state, genome, rng):
    state.calls[0] += 1
    gene = state.calls[0] % genome.length
    set_gene(genome, gene, below(rng, state.choices[gene]))


def test_an_array_bound_to_a_kernel_is_left_alone(path):
    def run(data, budget, **options):
        def build(toolbox):
            choices, calls = toolbox.representation.choices, np.zeros(1, int)
            return counted_mutation.bind(choices=choices, calls=calls, data=data)

        register("mutation", Component("counted", build))
        toolbox = make_toolbox("koza-3", mutation="counted")
        return outcome(toolbox, max_evaluations=budget, **options)

    run(np.zeros(4), 50, checkpoint=path)
    assert run(todays := np.ones(4), 200, checkpoint=path) == run(np.ones(4), 200)
    assert todays.tolist() == [1] * 4


def of_the_world(individual):
    return (error_of(individual.program, WORLD["slope"]),)


class Counting:
    calls = 0

    def __call__(self, individual):
        self.calls += 1
        return of_the_world(individual)


def reseeding(individual):
    np.random.seed(0)
    return (of_the_world(individual)[0] + np.random.random(),)


@with_and_without_islands
@pytest.mark.parametrize("make", [lambda: of_the_world, Counting, lambda: reseeding])
def test_a_changed_fitness_is_refused(make, islands, path, monkeypatch):
    def run(budget, hall):
        toolbox, options = toolbox_with("evaluate", make()), {"islands": islands, "seed": 1}
        return evolve(toolbox, max_evaluations=budget, checkpoint=path, halloffame=hall, **options)

    run(40, tools.HallOfFame(1))
    saved, hall = path.read_bytes(), tools.HallOfFame(1)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="fitness has changed"):
        patch.setitem(WORLD, "slope", 40.0)
        run(80, hall)
    assert (path.read_bytes(), len(hall)) == (saved, 0)
    assert run(80, hall).evaluations == 80


def test_a_custom_problem_does_not_answer_from_memory(path, monkeypatch):
    toolbox = make_toolbox(custom_problem(lambda program: error_of(program, WORLD["slope"]), 1))
    evolve(toolbox, seed=1, max_evaluations=40, checkpoint=path)
    monkeypatch.setitem(WORLD, "slope", 40.0)
    with pytest.raises(InputError, match="fitness has changed"):
        evolve(toolbox, seed=1, max_evaluations=80, checkpoint=path)
    afresh = evolve(toolbox, seed=1, max_evaluations=40)
    assert afresh.train_fitness == error_of(afresh.best.program, 40.0)


def test_a_random_fitness_of_other_arrays_is_refused(path):
    def sampled(individual, slopes):
        return (error_of(individual.program, np.random.choice(slopes)),)

    evolve(
        toolbox_with("evaluate", sampled, slopes=np.arange(5.0)), max_evaluations=9, checkpoint=path
    )
    with pytest.raises(InputError, match=r"fitness has changed.*slopes"):
        evolve(toolbox_with("evaluate", sampled, slopes=(todays := np.ones(5))), checkpoint=path)
    assert todays.tolist() == [1] * 5


class Varying:
    def __init__(self, kind):
        self.kind, self.calls = kind, 0
        self.generator, self.legacy = np.random.default_rng(1), np.random.RandomState(1)

    def __call__(self, individual):
        self.calls += 1
        draws = {
            "random": random.random,
            "numpy": np.random.random,
            "own": self.generator.random,
            "legacy": self.legacy.rand,
            "global": WORLD["noise"].random,
            "rising": lambda: float(self.calls > 50),
        }
        # Luck is rare, so the same score many times over proves nothing.
        return (of_the_world(individual)[0] + 1000 * (draws[self.kind]() > 0.05),)


@with_and_without_islands
@pytest.mark.parametrize("kind", ["random", "numpy", "own", "legacy", "rising"])
def test_a_fitness_that_varies_by_nature_resumes_exactly(kind, islands, path):
    def run(budget, **options):
        toolbox = toolbox_with("evaluate", Varying(kind))
        return outcome(toolbox, max_evaluations=budget, islands=islands, **options)

    run(150, checkpoint=path)
    assert run(200, checkpoint=path) == run(200)


def test_scoring_again_leaves_a_global_generator_where_it_was(path):
    toolbox = toolbox_with("evaluate", Varying("global"))
    evolve(toolbox, seed=1, max_evaluations=150, checkpoint=path)
    position = WORLD["noise"].bit_generator.state
    assert evolve(toolbox, max_evaluations=150, checkpoint=path).evaluations == 150
    assert WORLD["noise"].bit_generator.state == position


class Fit:
    def __init__(self, slope):
        self.slopes, self.calls = np.full((9, 1), slope), 0

    def __call__(self, individual, log):
        self.calls += 1
        log.append(self.calls)
        return (error_of(individual.program, self.slopes),)


def test_version_1_restores_state_and_spares_data(path):
    """The sample has 20 evaluations of `Fit(1.0)`."""
    shutil.copy(Path(__file__).parent / "samples/checkpoint-version-1-own-fitness.json", path)
    with pytest.raises(InputError, match="fitness has changed"):
        evolve(toolbox_with("evaluate", other := Fit(3.0), log=[]), checkpoint=path)
    assert (other.slopes.min(), other.calls) == (3, 0)
    toolbox = toolbox_with("evaluate", Fit(1.0), log=(log := []))
    evolve(toolbox, max_evaluations=30, checkpoint=path)
    assert (log, json.loads(path.read_text())["version"]) == (list(range(1, 31)), 2)


def test_a_run_that_can_no_longer_be_saved_stops_with_its_best(path, monkeypatch):
    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    monkeypatch.setattr(checkpoint, "PATIENCE", 0)

    def spoil(progress):
        if path.exists():
            Path(f"{path}.part").mkdir(exist_ok=True)

    with pytest.warns(UserWarning, match="Cannot write the checkpoint"):
        result = evolve(make_toolbox("pagie-1"), seed=1, checkpoint=path, callback=spoil)
    assert (result.stopped_by, result.train_fitness < np.inf) == ("checkpoint", True)
