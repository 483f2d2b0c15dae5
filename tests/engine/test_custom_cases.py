import math
import random

import numpy as np
import pytest

from cgp_plugins import (
    ContractError,
    InputError,
    custom_problem,
    evolve,
    make_toolbox,
    truth_table,
)
from cgp_plugins.compiled import kernel

X = np.random.default_rng(0).uniform(1, 2, (70, 2))
FEW = {"functions": "add,sub,mul,div,sin,relu", "nodes": 20, "constants": 2}
BITS = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(bool)
EVEN = BITS.sum(axis=1) % 2 == 0


def misses(program):
    return [max(abs(program(row)[0] - 5 * row[0] * row[1]) - 2, 0) for row in X]


@kernel
def compiled_misses(state, program, rng):
    errors = np.empty(len(state.x))
    for case, row in enumerate(state.x):
        errors[case] = max(abs(program(row)[0] - 5 * row[0] * row[1]) - 2, 0)
    return errors


@kernel
def wrong_bits(state, program, rng):
    return program(state.x)[:, 0] != state.y


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "steady-state", "population": 20},
        {"optimizer": "mu-comma-lambda", "selection": "lexicase"},
    ],
)
def test_python_and_kernel_make_one_run_whose_fitness_is_the_sum(settings):
    results = []
    for fitness in (misses, compiled_misses.bind(x=X)):
        toolbox = make_toolbox(custom_problem(fitness, 2, cases=70), **settings, **FEW)
        results.append(result := evolve(toolbox, seed=1, max_evaluations=400))
        errors = misses(result.model.program)
        assert result.train_fitness == pytest.approx(sum(errors))
        assert toolbox.case_errors(result.best) == pytest.approx(errors)
    assert results[0].best == results[1].best
    assert results[1].engine == "compiled"


def test_a_scheme_sees_each_members_errors_and_passes():
    def replace(population):
        member = random.choice(population)
        errors = np.array(misses(member.program))
        np.testing.assert_allclose(member.case_errors, errors, rtol=1e-6)
        assert (member.passed == (errors == 0)).all()
        passes.append(member.passed.sum())
        return max(range(10), key=lambda index: population[index].fitness.values)

    problem, passes = custom_problem(compiled_misses.bind(x=X), 2, cases=70), []
    toolbox = make_toolbox(problem, "steady-state", population=10, **FEW)
    toolbox.register("replace", replace)
    evolve(toolbox, seed=1, max_evaluations=300)
    assert 0 < max(passes) < 70


@pytest.mark.parametrize("replacement", ["B", "FP"])
def test_a_truth_table_written_as_cases_makes_the_tables_own_run(replacement):
    own = custom_problem(wrong_bits.bind(x=BITS, y=EVEN), 4, values="boolean", cases=16)
    ours, tables = (
        evolve(make_toolbox(each, "steady-state", nodes=20, replacement=replacement), seed=1)
        for each in (own, truth_table(BITS, EVEN))
    )
    assert ours.solved
    assert (ours.best, ours.evaluations) == (tables.best, tables.evaluations)


def test_only_0_is_a_pass_and_nan_is_the_worst():
    seen = []
    problem = custom_problem(lambda program: (0, 1e-300, 1e300, math.nan), 1, cases=4)
    toolbox = make_toolbox(problem, "steady-state", population=3)
    toolbox.register("replace", lambda population: seen.append(population[0]) or 0)
    assert evolve(toolbox, seed=1, max_evaluations=4).train_fitness == math.inf
    assert seen[0].passed.tolist() == [True, False, False, False]
    assert (np.diff(seen[0].case_errors) > 0).all()
    tiny = custom_problem(lambda program: [1e-300], 1, cases=1)
    assert not evolve(make_toolbox(tiny), max_evaluations=5).solved


@pytest.mark.parametrize(
    ("fitness", "message"),
    [
        (lambda program: 1.0, "each of the 3 cases, not 1.0"),
        (lambda program: np.ones((3, 3)), r"shape \(3, 3\)"),
        (lambda program: [1, 2], r"shape \(2,\)"),
        (lambda program: [1, -2, 1], "negative"),
        (compiled_misses.bind(x=X), "as many numbers"),
    ],
)
def test_wrong_errors_are_named(fitness, message):
    with pytest.raises(ContractError, match=message):
        evolve(make_toolbox(custom_problem(fitness, 2, cases=3), **FEW))


@pytest.mark.parametrize("arguments", [{"cases": 0}, {"cases": 2.5}, {"cases": 2, "objectives": 2}])
def test_a_wrong_number_of_cases_is_refused(arguments):
    with pytest.raises(InputError, match="cases"):
        custom_problem(misses, 2, **arguments)


@pytest.mark.parametrize("noisy", [False, True])
def test_a_resumed_run_is_the_unbroken_one(tmp_path, noisy):
    def errors(program):
        return abs(program(X[:8])[:, 0] - X[:8, 0] ** 3) + noisy * np.random.random(8)

    def run(budget, **options):
        problem = custom_problem(errors, 2, cases=8, noisy=noisy)
        toolbox = make_toolbox(problem, "steady-state", population=10, **FEW)
        return evolve(toolbox, seed=1, max_evaluations=budget, **options).population

    run(100, checkpoint=tmp_path / "run.json")
    assert run(300, checkpoint=tmp_path / "run.json") == run(300)
