"""The schemes on regression and classification, against their definitions in plain NumPy."""

import numpy as np
import pytest

import cgp_plugins
from cgp_plugins import classification, evolve, make_toolbox, regression
from cgp_plugins.compiled import CompiledKernel, signatures

RNG = np.random.default_rng(0)
X = RNG.uniform(-2, 2, (300, 2))
Y = X[:, 0] * X[:, 1] + np.sin(X[:, 0])
FEW = {"functions": "add,sub,mul,sin", "population": 12, "max_cases": 70}


def members_seen(problem, **settings):
    seen = []

    def replace(population):
        seen.extend(population)
        return 0

    cgp_plugins.register("replacement", cgp_plugins.Component("look", lambda toolbox: replace))
    toolbox = make_toolbox(problem, "steady-state", replacement="look", nodes=10, **FEW, **settings)
    evolve(toolbox, seed=1, max_evaluations=40)
    return toolbox.task, seen


@pytest.mark.parametrize("terms", [None, 2])
def test_a_regression_case_has_its_error_and_is_passed_within_the_tolerance(terms):
    task, members = members_seen(regression(X, Y), scaling="none", terms=terms, tolerance=0.5)
    x, y = task.train
    for member in members:
        expected = abs(member.model.predict(x) - y)[:70] / y.std()
        np.testing.assert_allclose(member.case_errors, expected, atol=2e-3)
        assert (member.passed == (member.case_errors <= 0.5)).all()


def test_a_classification_case_is_passed_when_the_models_label_is_right():
    task, members = members_seen(classification(X, (Y > 0).astype(int)), scaling="none")
    x, y = task.train
    for member in members:
        # float32 may break a near tie the other way.
        gaps = np.ptp(member.model.scores(x[:70]), axis=1)
        agrees = member.passed == (member.model.predict(x) == y)[:70]
        assert agrees[(gaps > 1e-5) | (gaps == 0)].all()


def spared_by_solvers(errors, ranking, marked, entrant):
    solves = errors <= errors.min(axis=0) + np.float32(0.25)
    return {ranking[0]} | {ranking[solves[ranking, case].argmax()] for case in range(70)}


def spared_by_dominance(errors, ranking, marked, entrant):
    def dominates(a, b):
        covers = (errors[a] <= errors[b] + np.float32(0.25)).all()
        return covers and ranking.index(a) < ranking.index(b)

    rivals = marked - {entrant}
    if any(dominates(rival, entrant) for rival in rivals):
        return rivals
    return {entrant} | {rival for rival in rivals if not dominates(entrant, rival)}


@pytest.mark.parametrize(("name", "rule"), [("S", spared_by_solvers), ("D", spared_by_dominance)])
def test_marks_with_a_tolerance(name, rule):
    toolbox = make_toolbox(
        regression(X, Y), "steady-state", replacement=name, tolerance=0.25, **FEW
    )
    members = toolbox.task.members(12, 1, True)
    choose, enter = toolbox.replace.func.built.start(members)
    tell = CompiledKernel(enter, signatures.ENTER).call
    marks, marked, counts = choose.state.marks, set(), set()
    for birth in range(400):
        row = birth if birth < 12 else RNG.choice(np.delete(range(12), marks.best))
        members.count, members.birth[row] = max(members.count, row + 1), birth
        members.case_errors[row] = RNG.random() * 0.3 + RNG.random(70) * 0.4
        members.fitness[row] = members.case_errors[row].mean()
        tell(members, row)
        ranking = np.argsort(members.fitness[: members.count]).tolist()
        marked = rule(members.case_errors[: members.count], ranking, marked, row)
        assert set(marks.order[: marks.count]) == marked
        counts.add(len(marked))
    assert len(counts) > 2


@pytest.mark.parametrize("representation", ["cgp", "tree"])
@pytest.mark.parametrize("name", ["B", "F", "S", "DP"])
def test_a_scheme_never_loses_the_best_and_runs_alike_in_deaps_calls(name, representation):
    problems = [regression(X, Y)] + [classification(X, Y > 0)] * (representation == "cgp")
    for problem in problems:
        toolbox = make_toolbox(
            problem, "steady-state", replacement=name, representation=representation, **FEW
        )
        result = evolve(toolbox, seed=1, max_evaluations=600, stop_below=0, log_every=1)
        assert result.logbook.select("best") == result.logbook.select("best_so_far")
        slow = evolve(toolbox, seed=1, max_evaluations=600, stop_below=0, engine="python")
        assert (result.engine, result.population) == ("compiled", slow.population)
