import math
import random

import numpy as np
import pytest

import cgp_plugins
from cgp_plugins import ContractError, InputError, custom_problem, evolve, make_toolbox
from cgp_plugins.compiled import kernel, uniform

X = np.random.default_rng(0).uniform(50, 90, (6, 2))
FEW = {"functions": "add,sub,mul,div,sin,relu", "nodes": 20, "constants": 2}


def misses(program):
    return sum(abs(program(row)[0] - 3 * row[0]) for row in X) - 1000


@kernel
def compiled_misses(state, program, rng):
    total = 0.0
    for row in state.x:
        total += abs(program(row)[0] - 3 * row[0])
    return total - 1000


@kernel
def one_draw(state, program, rng):
    return uniform(rng), program(state.row)[0] ** 2


def test_python_and_kernel_make_one_run_whose_stored_model_is_what_was_scored(tmp_path):
    python, compiled = (
        evolve(make_toolbox(custom_problem(each, ["a", "b"]), **FEW), seed=1, max_evaluations=2000)
        for each in (misses, compiled_misses.bind(x=X))
    )
    assert (python.best, python.engine, compiled.engine) == (compiled.best, "python", "compiled")
    assert python.train_fitness == compiled.train_fitness < 0
    assert (python.solved, python.evaluations, python.test_fitness) == (False, 2000, None)
    cgp_plugins.save_model(python.model, tmp_path / "model.json")
    exec(cgp_plugins.export(python.best, "python"), exported := {})
    for predict in (cgp_plugins.load_model(tmp_path).predict, exported["model"]):
        assert abs(predict(X) - 3 * X[:, 0]).sum() - 1000 == pytest.approx(python.train_fitness)


@pytest.mark.parametrize("problem", ["pagie-1", "adder-2"])
def test_one_row_gives_what_numpy_gives_for_many(problem):
    toolbox = make_toolbox(problem, nodes=8)
    rows = toolbox.task.train.x[:5]
    for individual in toolbox.population(n=100):
        program = individual.program
        one_by_one = np.array(list(map(program, rows)))
        assert one_by_one.dtype == rows.dtype
        np.testing.assert_allclose(one_by_one, program(rows), rtol=1e-7, atol=1e-12)


def test_a_boolean_problem_is_solved_when_its_owner_says():
    rows = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], bool)
    wanted = np.column_stack([rows[:, 0] ^ rows[:, 1], rows.all(axis=1)])
    problem = custom_problem(
        lambda program: (program(rows) != wanted).sum(), 2, 2, values="boolean", stop_below=1
    )
    result = evolve(make_toolbox(problem, nodes=10), seed=1)
    assert result.solved
    assert (result.model.predict(rows) == wanted).all()


@pytest.mark.parametrize("noisy", [False, True])
def test_only_a_noisy_fitness_is_called_for_every_candidate(noisy):
    calls = []
    problem = custom_problem(lambda program: calls.append(0) or random.random(), 1, noisy=noisy)
    evolve(make_toolbox(problem, mutation="probabilistic"), seed=1, max_evaluations=500)
    assert len(calls) == 500 + 25 if noisy else len(calls) < 250


@pytest.mark.parametrize("noisy", [False, True])
def test_a_kernel_draws_the_same_for_every_program_unless_it_is_noisy(noisy):
    problem = custom_problem(one_draw.bind(row=np.ones(1)), 1, objectives=2, noisy=noisy)
    toolbox = make_toolbox(problem, "nsga2", population=10, **FEW)
    first, second = (evolve(toolbox, seed=1, max_evaluations=200) for _ in range(2))
    assert first.train_fitness == second.train_fitness
    assert (len({each.fitness.values[0] for each in first.population}) > 1) == noisy
    assert (toolbox.evaluate(first.best) != toolbox.evaluate(first.best)) == noisy


def test_nan_is_the_worst():
    problem = custom_problem(lambda program: len(program.steps) % 2 or math.nan, 1)
    assert evolve(make_toolbox(problem), seed=1, max_evaluations=200).train_fitness == 1


def test_an_exception_keeps_its_traceback():
    def faulty(program):
        return 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        evolve(make_toolbox(custom_problem(faulty, 1)))
    assert caught.traceback[-1].name == "faulty"


@pytest.mark.parametrize(
    ("fitness", "objectives", "message"),
    [
        (lambda program: (1, 2), 1, "must return a number.*objectives=2"),
        (lambda program: 1.0, 2, "tuple of 2 numbers"),
        (lambda program: None, 1, "not None"),
        (one_draw.bind(row=np.ones(1)), 3, "tuple of 3 numbers"),
    ],
)
def test_the_wrong_number_of_values_is_named(fitness, objectives, message):
    with pytest.raises(ContractError, match=message):
        evolve(make_toolbox(custom_problem(fitness, 1, objectives=objectives), **FEW))


@pytest.mark.parametrize(
    "settings",
    [{"loss": "mae"}, {"terms": 2}, {"scaling": "minmax"}, {"optimizer": "steady-state"}],
)
def test_what_needs_rows_is_refused(settings):
    with pytest.raises(InputError):
        make_toolbox(custom_problem(misses, 2), **settings)


def test_as_a_plugins_problem_in_a_study_in_tuning_and_with_a_checkpoint(tmp_path, cli):
    problem = custom_problem(compiled_misses.bind(x=X), 2)
    cgp_plugins.register("problem", cgp_plugins.Component("triple", lambda: problem))
    given = {"max_evaluations": 300, "functions": FEW["functions"]}
    (tmp_path / "study.toml").write_text(
        f'problems = ["triple"]\nruns = 2\nmax_evaluations = 300\n'
        f'[variants.plain]\nfunctions = "{FEW["functions"]}"\n'
    )
    assert cli("study", tmp_path / "study.toml", "--out", tmp_path / "study")[0] == 0
    tuned = cgp_plugins.tune("triple", "standard", tmp_path / "tuned", trials=2, **given)
    assert np.isfinite(tuned.trials["score"]).all()
    toolbox, path = make_toolbox("triple", **FEW), tmp_path / "run.json"
    evolve(toolbox, seed=1, max_evaluations=100, checkpoint=path)
    resumed = evolve(toolbox, seed=1, max_evaluations=300, checkpoint=path)
    assert resumed.best == evolve(toolbox, seed=1, max_evaluations=300).best


def test_a_checkpoint_of_other_bound_data_is_refused(tmp_path):
    def run(x):
        toolbox = make_toolbox(custom_problem(compiled_misses.bind(x=x), 2), **FEW)
        evolve(toolbox, seed=1, max_evaluations=50, checkpoint=tmp_path / "run.json")

    run(X)
    with pytest.raises(InputError, match="is of another run"):
        run(X + 1)


class Simulation:
    def __init__(self):
        self.noise = np.random.default_rng(0)

    def __call__(self, program):
        return self.noise.random()


def test_the_state_of_a_noisy_fitness_is_in_the_checkpoint(tmp_path):
    def run(budget, **options):
        toolbox = make_toolbox(custom_problem(Simulation(), 1, noisy=True))
        return evolve(toolbox, seed=1, max_evaluations=budget, **options).train_fitness

    run(2, checkpoint=tmp_path / "run.json")
    # The result's fresh score is the draw that follows the search's own.
    assert run(6, checkpoint=tmp_path / "run.json") == np.random.default_rng(0).random(7)[-1]
    assert run(12, checkpoint=tmp_path / "run.json") == np.random.default_rng(0).random(13)[-1]


@pytest.mark.parametrize("islands", [1, 2])
def test_a_noisy_run_reports_a_fresh_mean_and_not_its_luckiest_score(islands):
    def truth(program):
        return min(abs(program([1.0])[0] - 3), 10)

    problem = custom_problem(lambda program: truth(program) + random.gauss(0, 1), 1, noisy=True)
    result = evolve(make_toolbox(problem, **FEW), seed=1, max_evaluations=4000, islands=islands)
    # The mean of 100 scores has a standard deviation of 0.1.
    assert result.train_fitness == pytest.approx(truth(result.model.program), abs=0.4)
    assert result.evaluations == 4000
