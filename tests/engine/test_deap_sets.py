"""DEAP's primitive sets on our engine. DEAP's own `compile` is the reference throughout."""

import itertools
import json
import math
import operator
import pickle
import random
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
from deap import gp

import cgp_plugins
from cgp_plugins import InputError, evolve, export, make_toolbox
from cgp_plugins.engine.deap_sets.functions import real_function
from cgp_plugins.models.blockwise import on_numbers

X = np.column_stack([np.linspace(-2, 3, 21), np.tile([0.0, 1.5, -4.0], 7)])
Y = 10 + X[:, 0] ** 2 + X[:, 1]


def protectedDiv(left, right):  # noqa: N802
    try:
        return left / right
    except ZeroDivisionError:
        return 1


def zero_div(left, right):
    try:
        return left / right
    except ZeroDivisionError:
        return 0


def safe_log(x):
    try:
        return math.log(x)
    except ValueError:
        return -1.0


def safe_exp(x):
    try:
        return math.exp(x)
    except OverflowError:
        return 5.0


def if_then_else(condition, yes, no):
    return yes if condition else no


def tiny_threshold(x):
    return 1.0 if x * x * x * x > 1e-60 else 2.0


def for_arrays(a, b):
    with np.errstate(all="ignore"):
        return np.where(np.abs(b) > 0.001, np.divide(a, b), 3.0)


def catches_all(a, b):
    try:
        return math.erf(a / b)
    except Exception:
        return 7.0


def as_fraction(x):
    return float(Fraction(x).limit_denominator(3))


def real_set(*further):
    pset = gp.PrimitiveSet("main", 2)
    pset.renameArguments(ARG0="x")
    pset.addPrimitive(operator.add, 2, name="plus")
    for function, arity in [(operator.mul, 2), (protectedDiv, 2), (math.sin, 1), *further]:
        pset.addPrimitive(function, arity)
    pset.addTerminal(math.pi, name="pi")
    pset.addTerminal(12)
    pset.addEphemeralConstant("small", partial(random.randint, -1, 1))
    return pset


def boolean_set():
    pset = gp.PrimitiveSet("main", 3, "IN")
    for function, arity in [(operator.and_, 2), (operator.not_, 1), (if_then_else, 3)]:
        pset.addPrimitive(function, arity)
    pset.addPrimitive(lambda a, b, c: a + b + c == 1, 3, name="one_of")
    pset.addTerminal(1)
    pset.addTerminal(False)
    return pset


def toolbox_for(pset, representation="tree", **settings):
    problem = cgp_plugins.regression(X, Y)
    return make_toolbox(
        problem, functions=pset, representation=representation, test_size=0, **settings
    )


def in_deap(tree, pset, rows=X):
    tree = gp.PrimitiveTree.from_string(tree, pset) if isinstance(tree, str) else tree
    function = gp.compile(tree, pset)
    return np.array([function(*row) for row in rows.tolist()], float)


def started(text, pset, **settings):
    tree = gp.PrimitiveTree.from_string(text, pset)
    return evolve(toolbox_for(pset, **settings), start=tree, max_evaluations=1)


@pytest.mark.parametrize(
    ("primitive", "arity"),
    [
        *[(protectedDiv, 2), (zero_div, 2), (safe_log, 1), (safe_exp, 1), (if_then_else, 3)],
        *[(tiny_threshold, 1), (for_arrays, 2), (catches_all, 2), (max, 2), (math.erf, 1)],
        (as_fraction, 1),
    ],
)
def test_a_primitive_has_pythons_values_in_the_search_and_the_model(primitive, arity, caplog):
    function = real_function("f", primitive, arity)
    points = np.float32(list(itertools.product([0, -2.5, 1e-14, 0.75, 900], repeat=arity)))
    expected = [primitive(*point) for point in points.tolist()]
    with np.errstate(all="ignore"):
        assert np.allclose(function(*points.T.astype(float)), expected, 1e-12, 0)
    assert np.allclose(on_numbers(function, *points.T), expected, 1e-6, 0)
    assert ("'f', so it runs through Python" in caplog.text) == (primitive is as_fraction)


def test_there_is_no_value_where_python_raises():
    function = real_function("f", operator.truediv, 2)
    assert np.array_equal(on_numbers(function, [1, 1], [0, 2]), [np.nan, 0.5], equal_nan=True)


@pytest.mark.parametrize(
    ("representation", "settings"),
    [
        ("tree", {}),
        ("cgp", {}),
        ("cgp", {"scaling": "minmax", "constants": 2}),
        ("tree", {"scaling": "standard", "linear_scaling": True}),
    ],
)
def test_deap_computes_what_the_model_predicts(representation, settings):
    pset = real_set((zero_div, 2))
    result = evolve(toolbox_for(pset, representation, **settings), seed=1, max_evaluations=2000)
    assert result.engine == "compiled"
    assert np.allclose(in_deap(export(result, "deap"), pset), result.model.predict(X))


@pytest.mark.parametrize("representation", ["tree", "cgp"])
def test_programs_have_the_sets_terminals_and_no_others(representation):
    state = random.getstate()
    toolbox = toolbox_for(real_set(), representation)
    assert random.getstate() == state
    population = [toolbox.mutate(each)[0] for each in toolbox.population(300)]
    steps = (step for each in population for step in each.program.steps)
    assert {step.function.value for step in steps if not step.arguments} == {-1, 0, 1, 12, math.pi}


@pytest.mark.parametrize(
    "settings", [{}, {"representation": "cgp"}, {"scaling": "minmax"}], ids=str
)
def test_deaps_trees_are_starts(settings):
    pset = real_set((zero_div, 2))
    toolbox = toolbox_for(pset, **settings)
    random.seed(0)
    for _ in range(10):
        tree = gp.PrimitiveTree(gp.genHalfAndHalf(pset, 0, 3))
        result = evolve(toolbox, start=tree, max_evaluations=1)
        if "scaling" in settings and "iv(" in str(tree):
            continue  # Scaling there and back can round a divisor of 0 to something else.
        assert np.allclose(result.model.predict(X), in_deap(tree, pset))
        assert np.allclose(in_deap(export(result, "deap"), pset), in_deap(tree, pset))
        if not settings:
            assert result.size == len(tree)


def test_a_trees_text_is_a_start_too():
    pset, text = real_set(), "plus(protectedDiv(x, ARG1), pi)"
    result = evolve(toolbox_for(pset), start=text, max_evaluations=1)
    assert np.allclose(result.model.predict(X), in_deap(text, pset))


def test_arguments_that_name_the_columns_are_matched_by_name():
    pset = real_set()
    frame = pd.DataFrame({"ARG1": X[:, 1], "x": X[:, 0], "y": Y})
    tree = gp.PrimitiveTree.from_string("protectedDiv(x, ARG1)", pset)
    result = evolve(make_toolbox(frame, functions=pset), start=tree, max_evaluations=1)
    assert np.allclose(result.model.predict(frame), in_deap(tree, pset))
    assert export(result, "deap") == str(tree)


@pytest.mark.parametrize("representation", ["tree", "cgp"])
def test_a_boolean_set(representation, tmp_path):
    pset, rows = boolean_set(), np.array(list(itertools.product([0, 1], repeat=3)))
    toolbox = make_toolbox("parity-3", functions=pset, representation=representation)
    tree = gp.PrimitiveTree.from_string("if_then_else(one_of(IN0, IN1, False), IN2, 1)", pset)
    start = evolve(toolbox, start=tree, max_evaluations=1)
    cgp_plugins.save_model(start, tmp_path / "model.json")
    stored = cgp_plugins.load_model(tmp_path / "model.json")
    assert (stored.predict(rows) == in_deap(tree, pset, rows)).all()
    assert "module model" in export(stored, "verilog")
    result = evolve(toolbox, seed=1, max_evaluations=20_000)
    for model in (stored, result.model):
        assert (in_deap(export(model, "deap"), pset, rows) == model.predict(rows)).all()


def test_a_model_is_saved_pickled_and_exported_with_its_primitives(tmp_path):
    pset = real_set((zero_div, 2), (safe_log, 1))
    text = "plus(zero_div(safe_log(x), ARG1), protectedDiv(2.5, x))"
    result = started(text, pset)
    cgp_plugins.save_model(result, path := tmp_path / "model.json")
    for model in (cgp_plugins.load_model(path), pickle.loads(pickle.dumps(result)).model):
        assert export(model, "deap") == text
        assert np.allclose(model.predict(X), in_deap(text, pset))
        again = evolve(toolbox_for(pset, "cgp"), start=model, max_evaluations=1)
        assert again.train_fitness == result.train_fitness
    module = {}
    exec(export(result, "python"), module)
    assert np.allclose(module["model"](X), in_deap(text, pset))
    path.write_text(json.dumps(json.loads(path.read_text())).replace('"where"', '"load"'))
    with pytest.raises(InputError, match="is no operation"):
        cgp_plugins.load_model(path)


def test_a_primitive_in_python_is_searched_with_and_pickled_but_not_saved(tmp_path):
    pset = real_set((as_fraction, 1))
    pset.addPrimitive(lambda x: as_fraction(x) / 2, 1, name="half")
    toolbox = toolbox_for(pset)
    individual = started("half(as_fraction(x))", pset).best
    expected = in_deap("half(as_fraction(x))", pset)
    assert toolbox.evaluate(individual)[0] == pytest.approx(np.mean((expected - Y) ** 2))
    model = pickle.loads(pickle.dumps(individual)).model
    assert np.allclose(model.predict(X), expected)
    assert model.program(X[1])[0] == pytest.approx(expected[1])
    with pytest.raises(InputError, match="'as_fraction' is Python code"):
        cgp_plugins.save_model(model, tmp_path / "model.json")
    with pytest.raises(InputError, match="'as_fraction' cannot be exported: it is Python code"):
        export(model, "c")


def test_a_checkpoint_knows_its_primitive_set(tmp_path):
    run = partial(evolve, seed=1, checkpoint=tmp_path / "run.json")
    run(toolbox_for(real_set()), max_evaluations=101)
    whole = evolve(toolbox_for(real_set()), seed=1, max_evaluations=401)
    assert str(run(toolbox_for(real_set()), max_evaluations=401).model) == str(whole.model)
    other = real_set()
    other.addTerminal(5)
    with pytest.raises(InputError, match="primitive set"):
        run(toolbox_for(other), max_evaluations=801)


def test_a_model_without_a_set_has_deaps_usual_names():
    pset = gp.PrimitiveSet("main", 2)
    for function in (operator.add, operator.sub, operator.mul, protectedDiv, min, max):
        pset.addPrimitive(function, 2)
    toolbox = toolbox_for("add,div,min,max", "cgp")
    model = evolve(toolbox, start="min(x0, 1) + max(x0, x1)", max_evaluations=1).model
    assert np.allclose(in_deap(export(model, "deap"), pset), np.minimum(X[:, 0], 1) + X.max(axis=1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda pset: pset.addPrimitive(max, 4), "'max' has 4 arguments"),
        (lambda pset: pset.addPrimitive(lambda x: x, 1), "Give addPrimitive a `name`"),
        (lambda pset: pset.addPrimitive(operator.and_, 2), "'and_' fails on 2 real numbers"),
        (lambda pset: pset.addTerminal("1 + 1"), "must be a finite number"),
        (lambda pset: pset.addADF(gp.PrimitiveSet("ADF0", 1)), "automatically defined"),
        (lambda pset: pset.arguments.append("z"), "has 3 arguments, and the problem has 2"),
    ],
)
def test_what_cannot_run_is_refused(change, message):
    change(pset := real_set())
    with pytest.raises(InputError, match=message):
        toolbox_for(pset)


def test_further_refusals():
    with pytest.raises(InputError, match="strongly typed"):
        toolbox_for(gp.PrimitiveSetTyped("main", [float, float], float))
    tree = gp.PrimitiveTree.from_string("zero_div(x, x)", real_set((zero_div, 2)))
    with pytest.raises(InputError, match="zero_div with 2 arguments"):
        evolve(toolbox_for(real_set()), start=tree)
    with pytest.raises(InputError, match="functions=pset"):
        evolve(toolbox_for(None), start=tree)
    with pytest.raises(InputError, match="'plus' gives 2"):
        make_toolbox("parity-2", functions=real_set())
    with pytest.raises(InputError, match="one output"):
        export(evolve(make_toolbox("multiplier-2"), max_evaluations=1), "deap")


def test_an_operator_of_deaps_trees_says_why_it_does_not_fit():
    toolbox = make_toolbox("parity-3", "steady-state", representation="tree")
    toolbox.register("mate", gp.cxOnePoint)
    with pytest.raises(AttributeError, match="no PrimitiveTree"):
        evolve(toolbox, seed=0, max_evaluations=500)
