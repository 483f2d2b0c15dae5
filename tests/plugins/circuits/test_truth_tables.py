import numpy as np
import pandas as pd
import pytest

from cgp_plugins import InputError, evolve, make_toolbox, truth_table
from tests.reference import GATES, answer, run_circuit, wrong_bits

FAMILIES = [
    "parity-1",
    "parity-7",
    "majority-6",
    "comparator-8",
    "multiplexer-8",
    "adder-3",
    "multiplier-2",
]


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_has_every_row_and_the_right_answers(name):
    task = make_toolbox(name).task
    x, y = (part.astype(int).tolist() for part in task.train)
    assert len(set(map(tuple, x))) == len(x) == 2 ** len(task.inputs)
    assert y == [answer(name, row) for row in x]
    assert task.test is None


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("majority-3", {"representation": "tree"}),
        ("comparator-8", {"representation": "tree"}),
        ("multiplier-3", {"nodes": 40}),
        ("adder-6", {"nodes": 12}),
    ],
)
def test_a_plain_interpreter_counts_the_same_wrong_bits(name, settings):
    toolbox = make_toolbox(name, **settings)
    for individual in toolbox.population(n=4 if name == "adder-6" else 20):
        expected = wrong_bits(individual, name)
        assert toolbox.evaluate(individual) == (expected,)
        assert toolbox.task.fitness(individual.program, toolbox.task.train) == expected


@pytest.mark.parametrize("gate", GATES)
def test_each_gate_solves_its_own_table(gate):
    toolbox = make_toolbox(truth_table(GATES[gate], inputs=2), nodes=1, functions=gate)
    individual = toolbox.individual()
    individual[:] = [0, 0, 1, 2]
    assert toolbox.evaluate(individual) == (0,)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"optimizer": "mu-plus-lambda"},
        {"optimizer": "mu-comma-lambda", "mu": 1},
        *[{"optimizer": "steady-state", "replacement": name, "population": 10} for name in "BFSD"],
    ],
    ids=str,
)
def test_a_solved_circuit_with_several_outputs_is_right_on_every_row(settings):
    result = evolve(make_toolbox("adder-1", functions="and,or,nand,nor", **settings), seed=0)
    assert (result.solved, result.engine, result.test_fitness) == (True, "compiled", None)
    assert wrong_bits(result.best, "adder-1") == 0
    assert result.model.predict([[1, 1], [0, 1]]).tolist() == [[0, 1], [1, 0]]


def test_dont_cares_are_not_cases():
    x = pd.DataFrame({"p": [0, 1, 1, 1], "q": [0, 0, 1, 1]})
    toolbox = make_toolbox(truth_table(x, [[1, None], [0, 0], [np.nan, 1], [1, 1]]), nodes=5)
    for individual in toolbox.population(n=30):
        (a, _), (b, c), (d, e) = (run_circuit(individual, row) for row in [(0, 0), (1, 0), (1, 1)])
        assert toolbox.evaluate(individual) == ((1 - a) + b + c + (1 - d) + (1 - e),)
    assert [column.name for column in toolbox.task.inputs] == ["p", "q"]


def test_twenty_inputs_work():
    toolbox = make_toolbox("multiplexer-16", nodes=1)
    individual = toolbox.individual()
    individual[-1] = 0
    # The first data line is right when it is addressed, and otherwise half of the time.
    assert toolbox.evaluate(individual) == (2**20 * 15 / 32,)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "parity-21", "1 to 20 inputs, not 21"),
        (lambda: "multiplier-999999999", "1 to 20 inputs"),
        (lambda: "parity-0", "1 to 20 inputs"),
        (lambda: "parity", "Did you mean 'parity-N'"),
        (lambda: "comparator-5", "must be even"),
        (lambda: "multiplexer-11", "is multiplexer-8"),
        (lambda: truth_table(max, inputs=64), "1 to 20 inputs"),
        (lambda: truth_table(max), "inputs=n"),
        (lambda: truth_table(lambda a, b: a + b, inputs=2), "row 3 has 2"),
        (lambda: truth_table(lambda a: None, inputs=1), "specifies no output bit"),
        (lambda: truth_table([[0], [1]], [1]), "2 rows of inputs, but 1"),
        (lambda: truth_table([[0, 1], [1, 1], [0, 1]], [0, 1, 1]), "01.*1 in row 2 and 0 in row 0"),
    ],
)
def test_bad_tables_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make_toolbox(make())
