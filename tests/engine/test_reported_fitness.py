"""Each figure that a run reports is that of the model which it returns."""

import math

import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef

import cgp_plugins
from cgp_plugins import Function, Individual, InputError, evolve, make_toolbox
from cgp_plugins.engine.search.records import Record, Records

PENDULUM = "examples/pendulum.csv"
X = np.random.default_rng(0).uniform(-1, 1, (50, 2))


def raw(task, rows):
    return rows.x * [each.scale for each in task.inputs] + [each.offset for each in task.inputs]


def scaled_misses(model, task):
    (target,) = task.targets
    return (model.predict(raw(task, task.train)) - target.offset) / target.scale - task.train.y


def test_the_sign_of_mcc_counts_on_the_test_rows_of_two_classes():
    noise, scores = cgp_plugins.classification(X, np.arange(50) % 2), []
    for seed in range(40):
        toolbox = make_toolbox(noise, data_seed=seed)
        result, task = evolve(toolbox, seed=seed, max_evaluations=300), toolbox.task
        mcc = matthews_corrcoef(task.test.y, result.model.predict(raw(task, task.test)))
        assert result.test_fitness == pytest.approx(1 - mcc)
        scores.append(result.test_fitness)
    assert max(scores) > 1.3


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_rounding_does_not_trap_the_search(is_wrapped):
    toolbox = make_toolbox(PENDULUM, data_seed=4, linear_scaling=True, constants=4)
    if is_wrapped:
        toolbox.decorate("evaluate", lambda evaluate: lambda each: evaluate(each))
    result = evolve(toolbox, seed=4, max_evaluations=30_000)
    error = np.mean(scaled_misses(result.model, toolbox.task) ** 2)
    (parent,) = toolbox.optimizer.population
    logged = [result.logbook[-1][field] for field in ("best", "best_so_far")]
    assert [*logged, toolbox.evaluate(parent)[0]] == pytest.approx([error] * 3, rel=0.05)
    assert error < 0.01


@pytest.mark.parametrize("optimizer", ["standard", "mu-comma-lambda", "drift-ants", "random"])
@pytest.mark.parametrize("engine", ["compiled", "python"])
def test_a_function_that_is_right_only_in_the_search_never_leads(optimizer, engine):
    cgp_plugins.register("function", Function("false_hope", np.cos, fast=np.square))
    problem = cgp_plugins.Formula(np.square, ["x"], lambda rng: X[:, :1])
    toolbox = make_toolbox(problem, optimizer, nodes=2, functions="false_hope,abs")
    result = evolve(toolbox, seed=0, max_evaluations=500, engine=engine, log_every=1)
    assert min(result.logbook.select("best")) == pytest.approx(result.train_fitness, rel=1e-3)
    assert not result.solved


def test_the_result_is_the_record_holder_that_is_best_in_float64():
    records = Records(make_toolbox("koza-3").task, None, None)
    for number, (searched, exact) in enumerate([(9, 9), (5, 5), (4, 70), (3, math.inf)]):
        individual = make_toolbox("koza-3").individual()
        individual.fitness.values = (searched,)
        records.holders.append(Record(individual, number, None, True))
        records.latest.task_fitness = exact
    assert records.best().evaluations == 1


@pytest.mark.parametrize("settings", [{"linear_scaling": True}, {"terms": 3}])
def test_a_users_evaluate_scores_the_model_with_its_linear_scaling(settings):
    toolbox = make_toolbox(PENDULUM, **settings)
    x, y = toolbox.task.train
    toolbox.register("evaluate", lambda each: (np.abs(each.program(x)[:, 0] - y).mean(),))
    result = evolve(toolbox, seed=1, max_evaluations=300)
    error = np.abs(scaled_misses(result.model, toolbox.task)).mean()
    assert [result.train_fitness, *toolbox.evaluate(result.best)] == pytest.approx([error] * 2)


def test_without_a_users_evaluate_a_program_has_its_separate_terms():
    best = evolve(make_toolbox("pagie-1", terms=3), seed=1, max_evaluations=9).best
    assert best.program(X).shape == (50, 3)


def test_labels_are_swapped_only_if_the_fitness_ignored_the_sign():
    toolbox = make_toolbox(cgp_plugins.classification(X, (X[:, 0] > X[:, 1]) * 1), nodes=1)
    task, built_in = toolbox.task, toolbox.evaluate

    def share_right(individual):
        return ((individual.program(task.train.x).argmax(axis=1) == task.train.y).mean(),)

    for evaluate, accuracy in [(share_right, 0), (lambda each: built_in(each), 1)]:
        toolbox.register("evaluate", evaluate)
        toolbox.register("individual", Individual, toolbox.representation, [0, 0, 0, 0, 1])
        model = evolve(toolbox, seed=0, max_evaluations=1, stop_below=0).model
        assert (model.predict(raw(task, task.train)) == task.train.y).mean() < 0.1 + accuracy
        assert (model.predict(raw(task, task.train)) == task.train.y).mean() > accuracy - 0.1


@pytest.mark.parametrize("second", ["add", "sub", "negate", "exp"])
def test_a_comparison_is_a_number_in_the_search_and_in_the_model(second):
    cgp_plugins.register("function", Function("above", lambda a, b: a > b))
    problem = cgp_plugins.Formula(np.add, ["a", "b"], lambda rng: X)
    toolbox = make_toolbox(problem, nodes=2, functions=["above", second], test_size=0)
    individual = Individual(toolbox.representation, [0, 0, 1, 1, 2, 2, 3])
    (a, b), y = toolbox.task.train.x.T, toolbox.task.train.y
    step = np.where(a > b, 1.0, 0.0)
    expected = {"add": 2 * step, "sub": 0 * step, "negate": -step, "exp": np.exp(step)}[second]
    assert individual.program(toolbox.task.train.x)[:, 0].tolist() == expected.tolist()
    assert toolbox.evaluate(individual)[0] == pytest.approx(np.mean((expected - y) ** 2), rel=1e-5)


@pytest.mark.parametrize("slot", ["evaluate", "mutate"])
@pytest.mark.parametrize(
    ("problem", "functions"), [("pagie-1", "mul,add"), ("pagie-1", "sin"), ("koza-3", "add,mul")]
)
def test_an_individual_that_would_mean_something_else_is_refused(slot, problem, functions):
    toolbox = make_toolbox("pagie-1", nodes=1, functions="add,mul")
    other = make_toolbox(problem, nodes=1, functions=functions).representation
    stranger = Individual(other, [0, 0, 0, other.primitives.inputs])
    with pytest.raises(
        InputError, match=f"It has the functions {functions}.*has the functions add"
    ):
        getattr(toolbox, slot)(stranger)


@pytest.mark.parametrize("functions", ["add,mul", "add,mul,sin"])
def test_an_individual_that_means_the_same_is_taken(functions):
    own = make_toolbox("pagie-1", functions="add,mul")
    toolbox, individual = make_toolbox("pagie-1", functions=functions), own.individual()
    assert toolbox.evaluate(individual) == own.evaluate(individual)
    assert toolbox.mutate(individual)[0].representation is toolbox.representation
