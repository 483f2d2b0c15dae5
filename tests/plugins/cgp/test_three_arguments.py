from functools import partial
from itertools import product

import numpy as np
import pytest

import cgp_plugins
from cgp_plugins import Function, Gate, InputError, evolve, make_toolbox
from cgp_plugins.models.program import Program, Step
from cgp_plugins.plugins.circuits.netlist import Netlist
from cgp_plugins.testing import check_component
from tests.reference import REAL, TERNARY, mean_squared_error, run_cgp, run_tree, wrong_bits

ROWS = np.array(list(product([False, True], repeat=3)))


@pytest.mark.parametrize("representation", ["cgp", "tree"])
def test_gates_agree_with_the_reference(representation):
    toolbox = make_toolbox("parity-4", functions="mux,xor,maj", representation=representation)
    for individual in toolbox.population(n=30):
        toolbox.mutate(individual)
        assert toolbox.evaluate(individual) == (wrong_bits(individual, "parity-4"),)


@pytest.mark.parametrize("representation", ["cgp", "tree"])
def test_if_agrees_with_the_reference_in_the_search_and_in_a_model(representation):
    # Small whole numbers, so that no rounding can change a sign.
    names, x = ["if", "sub", "negate"], np.random.default_rng(0).integers(-3, 4, (30, 3))
    problem, run = cgp_plugins.regression(x, x[:, 0] * x[:, 1]), {"cgp": run_cgp, "tree": run_tree}
    settings = {"functions": names, "representation": representation, "scaling": "none"}
    toolbox = make_toolbox(problem, test_size=0, **settings)
    for individual in toolbox.population(n=60):
        of_row = partial(run[representation], list(individual), names, functions=REAL | TERNARY)
        expected = [of_row(row)[0] for row in x.tolist()]
        assert individual.program(x)[:, 0].tolist() == expected
        assert individual.program(x[0]) == expected[0]
        error = mean_squared_error(expected, x[:, 0] * x[:, 1])
        assert toolbox.evaluate(individual)[0] == pytest.approx(error, rel=1e-5)


def test_programs_that_differ_in_a_third_argument_alone_are_not_confused():
    toolbox = make_toolbox("pagie-1", functions="if", nodes=1)
    task = toolbox.task
    for third in (0, 1, 0, 1):
        individual = cgp_plugins.Individual(toolbox.representation, [0, 0, 0, third, 2])
        exact = task.fitness(individual.program, task.train)
        assert toolbox.evaluate(individual)[0] == pytest.approx(exact, rel=1e-5)


def gate_of(table):
    return Gate("any", lambda a, b, c: (table >> (1 * a + 2 * b + 4 * c)) & 1 == 1)


@pytest.mark.parametrize("has_xor", [True, False])
def test_every_gate_of_three_inputs_becomes_an_equal_netlist(has_xor):
    sizes = {}
    for table in range(256):
        program = Program(3, (Step(gate_of(table), (0, 1, 2)),), (3,), bool)
        netlist = Netlist.of(program, has_xor)
        assert (netlist.program()(ROWS) == program(ROWS)).all()
        sizes[table] = len(netlist.gates)
    assert (sizes[0b11101000], sizes[0b11011000]) == (4, 3)  # Majority and the multiplexer.


def test_the_search_computes_any_gate_of_three_inputs():
    for table in range(0, 256, 7):
        problem = cgp_plugins.truth_table(ROWS, gate_of(table)(*ROWS.T))
        toolbox = make_toolbox(problem, functions=[gate_of(table)], nodes=1)
        assert toolbox.evaluate(
            cgp_plugins.Individual(toolbox.representation, [0, 0, 1, 2, 3])
        ) == (0,)


@pytest.mark.parametrize(
    "optimizer", ["standard", "steady-state", "mmas", "drift-ants", "guided-ants"]
)
def test_a_solution_is_printed_stored_and_read_as_a_start(optimizer, tmp_path):
    toolbox = make_toolbox("multiplexer-2", optimizer, functions="mux,nand", nodes=5)
    result = evolve(toolbox, seed=0)
    assert wrong_bits(result.best, "multiplexer-2") == 0
    cgp_plugins.save_model(result.model, tmp_path / "model.json")
    for start in (tmp_path / "model.json", result.expression):
        assert evolve(toolbox, start=start, max_evaluations=1).expression == result.expression


@pytest.mark.parametrize("format", ["blif", "aag"])
def test_a_netlist_of_them_is_read_back_as_the_same_table(format, tmp_path):
    model = evolve(
        make_toolbox("adder-2", functions="mux,maj,xor"), seed=0, max_evaluations=500
    ).model
    (path := tmp_path / f"circuit.{format}").write_text(cgp_plugins.export(model, format))
    table = make_toolbox(path).task.train
    assert (model.program(table.x) == table.y).all()


def test_drawings_show_the_third_argument():
    toolbox = make_toolbox("pagie-1", functions="if", nodes=1)
    model = cgp_plugins.Individual(toolbox.representation, [0, 0, 0, 1, 2]).model
    assert 'v1 -> v2 [label="c"]' in cgp_plugins.export(model, "dot")
    assert r"b & \text{if } a > 0 \\ c & \text{otherwise}" in cgp_plugins.export(model, "latex")


class OneStep(cgp_plugins.Representation):
    max_arity = 3

    def random_genes(self):
        return [0]

    def translate(self, genes):
        return [(0, 0, 1, 2)], [3]


@pytest.mark.parametrize(("gate", "errors"), [("maj", 0), ("and", 2)])
def test_a_representation_in_python_may_give_them(gate, errors):
    one_step = cgp_plugins.Component("one", lambda primitives: OneStep(primitives, 1, 1))
    cgp_plugins.register("representation", one_step)
    toolbox = make_toolbox("majority-3", "random", representation="one", functions=gate)
    assert toolbox.evaluate(toolbox.individual()) == (errors,)


def multiply_add(a, b, c):
    return a * b + c


def test_a_plugins_function_keeps_the_contract():
    cgp_plugins.register("function", Function("fma", multiply_add))
    check_component("function", "fma")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"optimizer": "circuit-search"}, "'mux' has three arguments"),
        ({"mutation": "semantic"}, "no gates of three arguments"),
        ({"representation": "tree", "max_nodes": 3}, "max_nodes of 4"),
    ],
)
def test_what_cannot_take_them_says_so(settings, reason):
    with pytest.raises(InputError, match=reason):
        make_toolbox("parity-4", functions="mux", **settings)
