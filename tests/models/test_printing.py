import numpy as np
import pandas as pd
import pytest

import cgp_plugins
from tests.reference import REAL


def test_the_printed_formula_is_the_model_in_the_users_units():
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


def test_a_formula_grows_with_the_nodes_and_not_with_the_paths():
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
