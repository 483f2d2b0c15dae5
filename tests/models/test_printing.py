import numpy as np
import pandas as pd
import pytest

import cgp_plugins
from cgp_plugins import Function, Model, export
from cgp_plugins.models.column import Column
from cgp_plugins.models.model import plain_model
from cgp_plugins.models.program import Constant, Program, Step
from cgp_plugins.models.real_functions import ADD, FURTHER_FUNCTIONS
from tests.reference import REAL


def test_the_printed_text_is_the_model_in_the_users_units():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal([50, -3, 0, 200], 4, (40, 4)), columns=["a", "t1", "c", "y"])
    functions = "add,sub,mul,tanh,negate,ln,sigmoid"
    toolbox = cgp_plugins.make_toolbox(frame, nodes=60, functions=functions)
    for individual in toolbox.population(n=50):
        model = toolbox.task.model(individual.program)
        for row, predicted in zip(frame[:3].to_dict("records"), model.predict(frame), strict=False):
            names = REAL | row
            exec(str(model), names)
            assert names["y"] == pytest.approx(predicted, rel=1e-12)


def test_the_text_grows_with_the_nodes_and_not_with_the_paths():
    toolbox = cgp_plugins.make_toolbox("koza-3", nodes=3000)
    genes = [gene for node in range(3000) for gene in (0, node, node)]
    assert len(str(cgp_plugins.Individual(toolbox.representation, [*genes, 3000]))) < 25 * 3000


def test_odd_names_stay_text():
    frame = pd.DataFrame({"a + b\x1b[2J": [0.0, 1.0, 0.5], "the y": [1.0, 4.0, 2.0]})
    toolbox = cgp_plugins.make_toolbox(frame, nodes=1, test_size=0)
    program = cgp_plugins.Individual(toolbox.representation, [0, 0, 0, 0]).program
    text = str(toolbox.task.model(program))
    assert text.startswith("'the y' = ")
    assert text.endswith(r"* 'a + b\x1b[2J'")


def test_a_function_of_one_argument_with_a_symbol_is_printed_by_its_name():
    step = Step(Function("minus", np.negative, symbol="~"), (0,))
    assert str(plain_model(Program(1, (step,), (1,)))) == "y = minus(x0)"


def test_a_formula_that_compares_a_column_of_numbers_is_exported():
    equals = next(each for each in FURTHER_FUNCTIONS if each.name == "equals")
    steps = (Step(Constant(2.0), ()), Step(equals, (0, 1)))
    model = plain_model(Program(1, steps, (2,), is_formula=True))
    assert str(model) == "y = equals(x0, 2)"
    assert r"\text{if } a = b" in export(model, "latex")
    names = {}
    exec(export(model, "sympy"), names)
    assert names["evaluate"]([[1], [2]]).tolist() == [[0], [1]]


def test_a_notebook_shows_a_formula_with_the_signs_in_its_names_intact():
    program = Program(1, (Step(Constant(-2.0), ()), Step(ADD, (0, 1))), (2,), is_formula=True)
    model = Model(program, (Column("a + -b"),), (Column("y"),))
    assert model._repr_latex_().splitlines() == [
        r"$$\begin{aligned}",
        r"\text{y} &= \text{a + -b} - 2",
        r"\end{aligned}$$",
    ]


def test_a_notebook_gets_no_latex_for_a_function_that_cannot_be_exported():
    step = Step(Function("odd", np.spacing), (0,))
    assert plain_model(Program(1, (step,), (1,)))._repr_latex_() is None
