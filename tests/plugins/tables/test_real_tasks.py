import math
import random

import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef

import cgp_plugins
from cgp_plugins import make_toolbox
from cgp_plugins.api.members import Members
from cgp_plugins.plugins.tables.scoring import cache
from tests.reference import REAL, mean_squared_error, run_cgp

NAMES = list(REAL)


def table(rows, classes=0):
    x = np.random.default_rng(1).normal(size=(rows, 3))
    y = x[:, 0] * x[:, 1] + x[:, 2]
    if classes:
        return cgp_plugins.classification(x, (np.argsort(np.argsort(y)) * classes) // rows)
    return cgp_plugins.regression(x, y)


def reference_error(individual, rows, **options):
    predictions = [run_cgp(list(individual), NAMES, row, **options)[0] for row in rows.x.tolist()]
    return mean_squared_error(predictions, rows.y.tolist())


def to_float32(value):
    with np.errstate(over="ignore"):
        return float(np.float32(value))


def jitter(value):
    return to_float32(value * (1 + random.uniform(-3e-7, 3e-7)))


@pytest.mark.parametrize("problem", ["koza-3", "nguyen-7", "pagie-1", table(97)])
def test_a_plain_interpreter_agrees_on_random_genomes(problem):
    held_out = 0.8 if problem == "pagie-1" else 0.2  # Its 135 rows still make two blocks.
    toolbox, compared = make_toolbox(problem, nodes=15, test_size=held_out), 0
    rows = toolbox.task.train
    for individual in toolbox.population(n=100):
        expected = reference_error(individual, rows)
        assert toolbox.task.fitness(individual.program, rows) == pytest.approx(expected, rel=1e-6)
        # No float32 evaluator can match on a program that magnifies its rounding.
        rounded = [reference_error(individual, rows, disturb=way) for way in (to_float32, jitter)]
        if rounded == pytest.approx([expected] * 2, rel=1e-4) and expected < 1e30:
            assert toolbox.evaluate(individual)[0] == pytest.approx(expected, rel=1e-3)
            compared += 1
    assert compared > 80


@pytest.mark.parametrize("cache_bytes", [1, 40_000, cache.MAX_BYTES])
@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("mutation", ["single", "probabilistic"])
def test_incremental_evaluation_equals_evaluation_from_scratch(
    mutation, classes, cache_bytes, monkeypatch
):
    monkeypatch.setattr(cache, "MAX_BYTES", cache_bytes)
    toolbox = make_toolbox(table(1500, classes), nodes=60, mutation=mutation)
    evaluate, genome = toolbox.evaluate.func, toolbox.representation.kernels.genome
    scores = Members(1, 0)
    parent, fitness = toolbox.individual(), math.inf
    for _ in range(300):
        (child,) = toolbox.mutate(toolbox.clone(parent))
        (expected,) = type(evaluate)(toolbox)(child)
        # A cutoff leaves values half computed, and bounds in place of fitness.
        evaluate.compiled.call(genome, scores, 0, fitness)
        assert scores.fitness[0] in ([expected] if expected <= fitness else [expected, math.inf])
        if random.random() < 0.5:
            assert toolbox.evaluate(child) == (expected,)
        if expected <= fitness or random.random() < 0.05:
            parent, fitness = child, expected


@pytest.mark.parametrize("classes", [2, 5])
def test_classification_fitness_is_scikit_learns_mcc(classes):
    toolbox = make_toolbox(table(700, classes), nodes=12, functions="add,sub,mul")
    rows, seen = toolbox.task.train, set()
    for individual in toolbox.population(n=30):
        genes, names = list(individual), ["add", "sub", "mul"]
        winners = np.argmax([run_cgp(genes, names, row, classes) for row in rows.x], axis=1)
        mcc = matthews_corrcoef(rows.y, winners)
        expected = 1 - (abs(mcc) if classes == 2 else mcc)
        assert toolbox.task.fitness(individual.program, rows) == pytest.approx(expected)
        assert toolbox.evaluate(individual)[0] == pytest.approx(expected, abs=0.01)
        seen.add(np.sign(mcc))
    assert seen >= {-1, 1}


def test_a_two_class_model_that_is_always_wrong_has_its_labels_swapped():
    x = np.array([[0.0, 1.0], [1.0, 0.0]] * 10)
    toolbox = make_toolbox(cgp_plugins.classification(x, ["no", "yes"] * 10), nodes=1)
    for outputs in ([0, 1], [1, 0]):
        individual = cgp_plugins.Individual(toolbox.representation, [0, 0, 0, *outputs])
        assert toolbox.evaluate(individual) == (0,)
        assert toolbox.task.model(individual.program).predict(x[:2]).tolist() == ["no", "yes"]


@pytest.mark.parametrize("classes", [0, 2])
def test_overflow_is_infinite_fitness_and_never_nan(classes):
    toolbox = make_toolbox(table(50, classes), nodes=7, functions="exp,sub")
    tower = [gene for source in (0, 3, 4, 5, 6, 7) for gene in (0, source, 0)]
    for output in (8, 9):
        genes = [*tower, 1, 8, 8] + [output] * toolbox.task.outputs
        individual = cgp_plugins.Individual(toolbox.representation, genes)
        assert toolbox.evaluate(individual) == (math.inf,)
        assert toolbox.task.fitness(individual.program, toolbox.task.train) == math.inf


@pytest.mark.parametrize(
    ("name", "sizes", "span", "formula"),
    [
        ("koza-3", (16, 4), (-1, 1), lambda x: (x**3 - x) ** 2),
        ("nguyen-7", (16, 4), (0, 2), lambda x: math.log((x + 1) * (x * x + 1))),
        ("pagie-1", (541, 135), (-5, 5), lambda x, y: x**4 / (x**4 + 1) + y**4 / (y**4 + 1)),
    ],
)
def test_the_formulas(name, sizes, span, formula):
    task = make_toolbox(name, data_seed=3).task
    assert (len(task.train.y), len(task.test.y)) == sizes
    x, y = map(np.concatenate, zip(task.train, task.test, strict=True))
    assert len(np.unique(x, axis=0)) == sum(sizes)
    assert span[0] <= x.min() < x.max() <= span[1]
    assert y == pytest.approx([formula(*row) for row in x])
    assert not np.array_equal(make_toolbox(name, data_seed=4).task.train.x, task.train.x)


@pytest.mark.parametrize("labels", [[10, 2], [True, False], ["02", "1.50"], ["b", "a"]])
def test_predictions_are_the_users_own_labels(labels):
    x, y = np.array([[0.0, 1.0], [1.0, 0.0]] * 10), np.array(labels * 10)
    result = cgp_plugins.evolve(make_toolbox(cgp_plugins.classification(x, y)), seed=0)
    assert result.model.predict(x).tolist() == y.tolist()
