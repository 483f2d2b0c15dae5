import ctypes
import random
import re
import subprocess
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import cgp_plugins
from cgp_plugins import DataWarning, Function, InputError, Model, export
from cgp_plugins.models.column import Column
from cgp_plugins.models.definitions import Expression
from cgp_plugins.models.gates import FURTHER_GATES, GATES
from cgp_plugins.models.model import plain_model
from cgp_plugins.models.printing.spellings import CONSTANTS, OPERATIONS
from cgp_plugins.models.program import Constant, Program, Step
from cgp_plugins.models.real_functions import FURTHER_FUNCTIONS, REAL_FUNCTIONS

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*Missing input values")

FORMATS = ["python", "sympy", "latex", "c", "verilog", "dot", "blif", "aiger", "aag"]
REAL = {function.name: function for function in REAL_FUNCTIONS}
HOSTILE = ["a b", "2x", "int", "*/", '"""', "a\\", "??/", "%", "a\nb", "größe 温", "t1", "&lt;$}"]
# C's maths library and NumPy's may differ in the last bit, which later steps can magnify.
TOLERANCE = {"python": 0, "sympy": 1e-9, "c": 1e-9}


def module(model, format):
    names = {}
    exec(export(model, format), names)
    return names


def as_numbers(model, frame):
    """C and SymPy take a category as its index."""
    columns = [
        frame[column.name].map({text: code for code, text in enumerate(column.categories)})
        if column.categories
        else frame[column.name]
        for column in model.inputs
    ]
    return np.ascontiguousarray(np.column_stack(columns), float)


@pytest.fixture(params=TOLERANCE)
def check(request, program, tmp_path_factory):
    """Assert that an export, when run, answers as predict does."""

    def run_sympy(model, x):
        outputs = module(model, "sympy")["evaluate"](x)
        return outputs.argmax(axis=1) if model.classes else outputs

    def run_c(model, x):
        library = tmp_path_factory.mktemp("c") / "model.so"
        flags = ["-std=c99", "-pedantic", "-Wall", "-Werror", "-shared", "-fPIC", "-xc", "-", "-lm"]
        source = export(model, "c").encode()
        subprocess.run([program("cc"), *flags, "-o", library], input=source, check=True)
        compiled = ctypes.CDLL(str(library)).model
        outputs = np.empty((len(x), len(model.targets)))
        for row, answer in zip(x, outputs, strict=True):
            compiled(row.ctypes, answer.ctypes)
        return outputs[:, 0].astype(int) if model.classes else outputs

    def run(model, frame):
        expected = model.predict(frame)
        if request.param == "python":
            found = module(model, "python")["model"](frame)
            assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        else:
            found = (run_c if request.param == "c" else run_sympy)(model, as_numbers(model, frame))
            found = np.array(model.classes)[found] if model.classes else found
        if expected.dtype.kind == "f":
            found = found.reshape(expected.shape)
            np.testing.assert_allclose(found, expected, rtol=TOLERANCE[request.param])
        else:
            np.testing.assert_array_equal(found.reshape(expected.shape), expected)

    return run


@pytest.mark.parametrize("optimizer", ["formula-search", "standard"])
def test_an_export_invents_no_more_than_predict(check, optimizer):
    train = pd.DataFrame(
        {"a": [1, 2, 3, 4], "b": [1, None, 5, 2], "kind": list("uvuv"), "y": range(4)}
    )
    functions = "add,sub,mul,div,ln,equals"
    toolbox = cgp_plugins.make_toolbox(train, optimizer, test_size=0, functions=functions)
    model = cgp_plugins.evolve(toolbox, start="log(a) / b + kind_v", max_evaluations=1).model
    rows = [(2, 1, "u"), (-1, 1, "v"), (2, 0, "v"), (None, 1, "u"), (2, None, "v"), (2, 1, "new")]
    frame = pd.DataFrame(rows, columns=["a", "b", "kind"])
    with pytest.warns(DataWarning):
        assert np.isnan(model.predict(frame)).sum() == (4 if optimizer == "formula-search" else 2)
        check(model, frame)


def test_two_functions_of_one_name_stay_apart(check):
    theirs = Function("div", lambda a, b: a / (1 + b * b))
    steps = Step(REAL["div"], (0, 1)), Step(theirs, (2, 1))
    check(plain_model(Program(2, steps, (3,))), pd.DataFrame({"x0": [6.0], "x1": [2.0]}))


@pytest.mark.parametrize("format", ["latex", "sympy"])
def test_a_formula_that_shares_its_steps_deeply_stays_short(format):
    steps = tuple(Step(REAL["mul" if at % 2 else "add"], (at, at)) for at in range(200))
    model = plain_model(Program(1, steps, (200,), is_formula=True))
    assert len(str(model)) < len(export(model, format)) < 20_000


def table(rows, spread):
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame(rng.normal([50, -3, 0], spread, (rows, 3)), columns=["a", "b", "c"])
    frame["kind"] = rng.choice(["red", "green", "blue"], rows)
    return frame.mask(rng.random(frame.shape) < 0.1)


@cache
def toolbox_for(task):
    if task == "circuit":
        functions = ",".join(gate.name for gate in GATES)
        return cgp_plugins.make_toolbox("adder-2", nodes=60, functions=functions)
    y = np.linspace(100, 900, 60) if task == "regression" else ["no", "maybe", "yes"] * 20
    with pytest.warns(DataWarning):
        return cgp_plugins.make_toolbox(
            table(60, 4).assign(y=y), nodes=60, functions=",".join(REAL)
        )


def random_models(task, count):
    toolbox = toolbox_for(task)
    random.seed(0)
    return [toolbox.task.model(toolbox.individual().program) for _ in range(count)]


def rows_for(model):
    if model.program.value_type is float:
        return table(200, 40)
    names = [column.name for column in model.inputs]
    return pd.DataFrame(product([0, 1], repeat=len(names)), columns=names)


def side_by_side(functions, value_type=float):
    """A model with one output for each function."""
    steps = tuple(Step(function, (0, 1, 2)[: function.arity]) for function in functions)
    inputs = max(2, *(function.arity for function in functions))
    return plain_model(
        Program(inputs, steps, tuple(range(inputs, inputs + len(steps))), value_type)
    )


def pairs(values, inputs=2):
    return pd.DataFrame(product(values, repeat=inputs)).add_prefix("x")


def hostile_model(task):
    count, is_circuit = len(HOSTILE), task == "circuit"
    function = GATES[4] if is_circuit else REAL["sub"]
    steps = tuple(Step(function, (index, index + count - 1)) for index in range(count))
    outputs = tuple(range(count, 2 * count))
    inputs = targets = tuple(map(Column, HOSTILE))
    if not is_circuit:
        inputs = (Column(HOSTILE[0], 2.0, 3.0, tuple(HOSTILE[:8]), 1.0), *inputs[1:])
    if task == "classification":
        targets = (Column("*/ \\", labels=tuple(HOSTILE)),)
    return Model(Program(count, steps, outputs, bool if is_circuit else float), inputs, targets)


TASKS = pytest.mark.parametrize("task", ["regression", "classification", "circuit"])


@TASKS
def test_random_models_answer_as_predict_far_outside_the_training_range(check, task):
    for model in random_models(task, 12):
        check(model, rows_for(model))


def test_every_function_is_protected_as_in_predict(check):
    check(side_by_side(REAL_FUNCTIONS), pairs([-1e300, -800, -1.5, -0.0, 0, 1e-320, 2, 800]))


def test_every_gate(check):
    check(side_by_side(GATES, bool), pairs([0, 1]))


def test_min_and_max(check):
    functions = [cgp_plugins.find_component("function", name) for name in ("min", "max")]
    check(side_by_side(functions), pairs([-2.5, 0, 3]))


def test_min_and_max_are_found_printed_and_read_again(check):
    x = np.random.default_rng(0).uniform(-1, 1, (40, 2))
    problem = cgp_plugins.regression(x, np.ptp(x, axis=1))
    toolbox = cgp_plugins.make_toolbox(problem, functions="sub,min,max", scaling="none")
    found = cgp_plugins.evolve(toolbox, seed=1, max_evaluations=20_000).model
    assert np.allclose(found.predict(x), np.ptp(x, axis=1))
    model = cgp_plugins.evolve(toolbox, start="max(x0, x1) - min(x0, x1)", max_evaluations=1).model
    formula = replace(model, program=replace(model.program, is_formula=True))
    assert str(model) == "y = max(x0, x1) - min(x0, x1)"
    assert str(formula) == "y = Max(x0, x1) - Min(x0, x1)"
    assert cgp_plugins.evolve(toolbox, start=str(formula), max_evaluations=1).train_fitness == 0
    assert r"\min\left(" in export(formula, "latex")
    check(formula, pd.DataFrame(x, columns=["x0", "x1"]))


def test_functions_and_gates_of_three_arguments(check):
    functions = [FURTHER_FUNCTIONS[-1], Function("fma", lambda a, b, c: a * b + c)]
    check(side_by_side(functions), pairs([-2.5, 0, 3], 3))
    check(side_by_side(FURTHER_GATES, bool), pairs([0, 1], 3))


def test_a_plugins_functions_need_no_extra_work(check):
    names = sorted(set(OPERATIONS) - {*CONSTANTS, "where", "erf"})
    functions = [Function(name, getattr(np, name)) for name in names]
    functions += [
        Function("erf", Expression(("erf", "a"), 1)),
        Function("root", lambda x: np.sqrt(np.abs(x))),
        Function("quotient", lambda a, b: a / np.sqrt(1 + b**2)),
        Function("masked", lambda a, b: np.negative(-a) * ((a > 0) & ~(b > 1)) - -2.5),
        Function("clipped", lambda x: np.clip(np.reciprocal(x), -1, np.inf)),
        Function("either", lambda a, b: np.where(a, b, np.ones_like(a))),
        Function("nested", lambda a, b: np.where(np.where(a > 0, a, b) > 1, a, b)),
    ]
    check(side_by_side(functions), pairs([-2.5, -0.5, 0, 0.25, 1, 3]))


def test_constants(check):
    steps = [Step(Constant(value), ()) for value in (0.0, -2.0, 1 / 3, 1e-30)]
    steps += [Step(REAL["div"], (2, 1)), Step(REAL["sub"], (0, 2)), Step(REAL["negate"], (2,))]
    steps += [Step(REAL["div"], (3, 4)), Step(REAL["ln"], (2,))]
    check(plain_model(Program(1, tuple(steps), tuple(range(10)))), pairs([-1.0, 7.0]))


def test_the_order_of_operations_is_kept(check):
    steps = (Step(REAL["add"], (1, 2)), Step(REAL["add"], (0, 3)), Step(REAL["div"], (0, 4)))
    model = plain_model(Program(3, steps, (4, 5)))
    check(model, pd.DataFrame([[1, 1e17, -1e17], [1e17, -1e17, 1]], columns=["x0", "x1", "x2"]))


def test_the_first_largest_score_wins_and_nan_is_largest(check):
    steps = (Step(Function("root", np.sqrt), (0,)), Step(Function("root2", np.sqrt), (1,)))
    model = plain_model(Program(2, steps, (0, 2, 3, 1)))
    check(replace(model, targets=(Column("y", labels=(3, 5, 7, 9)),)), pairs([-1, 0, 0.25, 1, 4]))


@TASKS
def test_any_name_stays_text_in_code(check, task):
    model = hostile_model(task)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 2, (40, len(HOSTILE))), columns=HOSTILE)
    if categories := model.inputs[0].categories:
        frame[HOSTILE[0]] = rng.choice(categories, 40)
    check(model, frame)


def test_python_reads_rows_as_predict_does():
    inputs = (
        Column("doors", categories=("2", "4", "5more"), fill=1.0),
        Column("used", categories=("False", "True")),
        Column("age", fill=7.5),
    )
    model = replace(plain_model(Program(3, (), (0, 1, 2))), inputs=inputs)
    rows = [[2.0, True, "3"], [" 5more", "true", "?"], [None, 1, None], ["9", 0, pd.NA]]
    frame = pd.DataFrame(rows, columns=["doors", "used", "age"])
    exported = module(model, "python")["model"]
    with pytest.warns(DataWarning):
        expected = model.predict(rows)
    for given in (rows, frame.to_numpy(), pd.DataFrame(rows), frame.iloc[:, ::-1].assign(more=1)):
        np.testing.assert_array_equal(exported(given), expected)
    with pytest.raises(ValueError, match=r"lacks the columns \['age'\]"):
        exported(frame.drop(columns="age"))
    with pytest.raises(ValueError, match=r"\(rows, 3\)"):
        exported(np.zeros((4, 2)))


def test_sympy_gives_one_expression_in_the_users_units():
    steps = (Step(REAL["mul"], (0, 0)), Step(REAL["ln"], (1,)))
    model = Model(Program(1, steps, (2,)), (Column("a b", 1.0, 2.0),), (Column("y", 5.0, 3.0),))
    names = module(model, "sympy")
    for value in (-4.0, 1.0, 9.0):
        found = names["expression"]().subs(names["inputs"][0], value)
        assert float(found) == pytest.approx(model.predict([[value]])[0], rel=1e-12)


def check_expression(model, x):
    names, expected = module(model, "sympy"), model.predict(x)
    expression, inputs = names["expression"](), names["inputs"]
    with np.errstate(all="ignore"):
        found = sp.lambdify(inputs, expression, docstring_limit=0)(*x.T)
    np.testing.assert_allclose(found, expected, rtol=TOLERANCE["sympy"])
    substituted = expression.subs(zip(inputs, x[0], strict=True))
    assert float(substituted) == pytest.approx(expected[0], rel=TOLERANCE["sympy"])
    return expression


@pytest.mark.parametrize("seed", range(5))
def test_the_sympy_expression_of_a_default_run_answers_as_predict(seed):
    path = Path(__file__).parents[2] / "examples/pendulum.csv"
    model = cgp_plugins.evolve(cgp_plugins.make_toolbox(path), seed=seed).model
    check_expression(model, pd.read_csv(path).to_numpy()[:, :-1])


def test_sympy_keeps_one_piecewise_for_each_nested_protection():
    names = ["ln", "abs", "div", "relu", "tanh", "ln", "div"]
    steps = [Step(REAL[name], (0, node)[-REAL[name].arity :]) for node, name in enumerate(names)]
    model = plain_model(Program(1, tuple(steps), (len(steps),)))
    expression = check_expression(model, np.array([[0.5], [-2], [0], [1], [3]]))
    assert len(expression.atoms(sp.Piecewise)) == 5
    assert str(expression).startswith("Piecewise((1, Eq(Piecewise((0, tanh(Piecewise(")


def test_the_sympy_expression_is_protected_where_a_scaled_input_is_zero():
    program = Program(1, (Step(REAL["ln"], (0,)),), (1,))
    for least, spread in np.random.default_rng(0).uniform(1, 9, (20, 2)).tolist():
        model = Model(program, (Column("x", least, spread),), (Column("y"),))
        check_expression(model, np.array([[least], [10]]))


def test_the_sympy_expression_of_a_circuit_is_its_truth_table():
    model, rows = side_by_side(GATES, bool), pairs([False, True])
    names = module(model, "sympy")
    for row, expected in zip(rows.to_numpy().tolist(), model.predict(rows), strict=True):
        given = dict(zip(names["inputs"], row, strict=True))
        found = [bool(names["expression"](output).subs(given)) for output in range(len(GATES))]
        assert found == expected.tolist()


def simulate(model, rows, program, folder):
    ports = [f"x[{index}]" for index in range(len(model.inputs))]
    ports += [f"y[{index}]" for index in range(len(model.targets))]
    stimuli = [f'x = \'b{"".join(map(str, row))}; #1 $display("%b", y);' for row in rows]
    (folder / "bench.v").write_text(
        f"{export(model, 'verilog')} module bench; reg [0:{len(model.inputs) - 1}] x;"
        f"wire [0:{len(model.targets) - 1}] y; model tested({', '.join(ports)});"
        f"initial begin {' '.join(stimuli)} end endmodule"
    )
    subprocess.run([program("iverilog"), "-o", "bench", "bench.v"], cwd=folder, check=True)
    printed = subprocess.check_output([program("vvp"), "bench"], cwd=folder, text=True)
    return [list(map(int, line)) for line in printed.split()]


def test_the_verilog_of_a_solved_circuit_is_its_truth_table(program, tmp_path):
    toolbox = cgp_plugins.make_toolbox("adder-2", nodes=500)
    result = cgp_plugins.evolve(toolbox, seed=0, max_evaluations=5_000_000)
    assert result.solved
    model, source = toolbox.task.model(result.best.program), toolbox.task.train
    assert simulate(model, source.x.astype(int), program, tmp_path) == source.y.tolist()


def test_verilog_has_every_gate_and_takes_any_name(program, tmp_path):
    for model in (side_by_side(GATES + FURTHER_GATES, bool), hostile_model("circuit")):
        rows = np.random.default_rng(0).integers(0, 2, (40, len(model.inputs)))
        assert simulate(model, rows, program, tmp_path) == model.predict(rows).tolist()


def drawn_texts(model, program):
    svg = subprocess.check_output([program("dot"), "-Tsvg"], input=export(model, "dot").encode())
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@TASKS
def test_graphviz_shows_any_name_as_it_is(task, program):
    texts = drawn_texts(hostile_model(task), program)
    assert all(name in texts or repr(name) in texts for name in HOSTILE[1:])


@pytest.mark.parametrize("text", ["a", "&", "\\", "\U00020000"], ids=ascii)
def test_graphviz_takes_labels_of_any_length(text, program):
    long, categories = text * 20_000, tuple(f"{text * 30}{index}" for index in range(600))
    inputs = (Column("town", 0.0, 599.0, categories), Column(long))
    steps = (Step(Function("f" * 20_000, np.add), (0, 1)),)
    for outputs, labels in [((2,), None), ((2, 0), (long, "short"))]:
        model = Model(Program(2, steps, outputs), inputs, (Column(long, labels=labels),))
        shown = " ".join(drawn_texts(model, program))
        assert "index(town," in shown
        assert "599']) / 599" in shown


def scaled_model():
    steps = (Step(Constant(1e-7), ()), Step(REAL["div"], (0, 1)), Step(REAL["div"], (2, 2)))
    column = Column("a_1", 1.5, 2.0, fill=4.0)
    return Model(Program(1, steps, (3,)), (column,), (Column("y", 5.0, 3.0),))


def test_the_graph_shows_the_scaling(program):
    assert {"(a_1 - 1.5) / 2", "1e-07", "5 + 3 * a"} <= set(drawn_texts(scaled_model(), program))


def test_latex_has_the_scaling_and_defines_a_protected_function_once():
    assert export(scaled_model(), "latex").splitlines() == [
        r"\begin{align*}",
        r"f_{\text{div}}(a, b) &= \begin{cases} 1 & \text{if } b = 0 \\ "
        r"\frac{a}{b} & \text{otherwise} \end{cases} \\",
        r"t_{1} &= \frac{\text{a\_1} - 1.5}{2} \\",
        r"t_{2} &= f_{\text{div}}(t_{1}, 1 \cdot 10^{-7}) \\",
        r"\text{y} &= 5 + 3 \cdot f_{\text{div}}(t_{2}, t_{2}) \\",
        r"\text{a\_1} &= 4 \quad \text{if missing}",
        r"\end{align*}",
    ]


@TASKS
def test_any_name_stays_text_in_latex(task):
    plain = r"\\text\{(\\[#$%&_{}]|\\text[a-z]+\{\}|[^\\#$%&_{}^~\n温])*\}"
    rest = re.sub(plain, "", export(hostile_model(task), "latex"))
    assert not re.search(r'\\text|[%$"?]', rest)


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("θ", r"{\theta}"),
        ("\N{MICRO SIGN}g", r"{\mu\text{g}}"),
        ("Δλ", r"{\Delta \lambda}"),
        ("T (°C)", r"{\text{T (}{}^{\circ}\text{C)}}"),
        ("m²", r"{\text{m}{}^{\text{2}}}"),
        ("CO₂", r"{\text{CO}{}_{\text{2}}}"),
        ("čas", r"\text{\v{c}as}"),
    ],
)
def test_latex_spells_the_signs_of_science(name, symbol):
    assert f"&= {symbol}^{{2}}\n" in export(squared(name), "latex")


def squared(name):
    square = next(each for each in FURTHER_FUNCTIONS if each.name == "square")
    model = plain_model(Program(1, (Step(square, (0,)),), (1,), is_formula=True))
    return replace(model, inputs=(Column(name),))


@TASKS
def test_latex_compiles_with_any_name(task, program, tmp_path):
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    signs = "".join(map(chr, [*range(0xA0, 0x180), *range(0x391, 0x3D7), *range(0x2070, 0x209D)]))
    blocks = export(hostile_model(task), "latex") + export(squared(f"{signs}℃ℏ∂²"), "latex")
    text = rf"{start}{blocks}\end{{document}}"
    (tmp_path / "model.tex").write_text(text, "utf-8")
    command = [program("pdflatex"), "-halt-on-error", "model"]
    latex = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert latex.returncode == 0, latex.stdout[-800:]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("is_shared", [True, False])
def test_size_is_linear_in_the_steps(format, is_shared):
    function = GATES[-1] if format in ("verilog", "blif", "aiger", "aag") else REAL["div"]
    steps = tuple(Step(function, (node, node * is_shared)) for node in range(10_000))
    model = plain_model(Program(1, steps, (len(steps),), function.value_type))
    assert len(export(model, format)) < 120 * len(steps)


@pytest.mark.parametrize(
    ("exact", "cause"),
    [
        (lambda x: np.spacing(x), "np.spacing"),
        (lambda x: np.cumsum(x), "np.cumsum"),
        (lambda x: np.add.accumulate(x), "np.add.accumulate"),
        (lambda x: np.log(x, dtype=float), "np.log with dtype="),
        (lambda x: (x > 0) + (x > 1), "np.add on truth values"),
        (lambda x: np.asarray(x), "array"),
        (lambda x: x.round(), "round"),
    ],
)
def test_a_function_that_cannot_be_traced_is_named(exact, cause):
    with pytest.raises(InputError, match=f"'odd' cannot be exported.*{cause}"):
        export(side_by_side([Function("odd", exact)]), "c")


def test_an_unknown_or_unfitting_format_is_refused():
    with pytest.raises(InputError, match="Did you mean 'python'"):
        export(scaled_model(), "pyton")
    with pytest.raises(InputError, match="Only a circuit"):
        export(scaled_model(), "verilog")


def test_anything_but_a_model_is_told_what_to_pass():
    result = cgp_plugins.evolve(toolbox_for("circuit"), seed=0, max_evaluations=10)
    assert export(result, "c") == export(result.best, "c") == export(result.model, "c")
    for wrong in (result.logbook, "model.json", Path("model.json")):
        with pytest.raises(InputError, match=f"{type(wrong).__name__}.*result.model.*load_model"):
            export(wrong, "python")
