"""A module that builds SymPy objects."""

from collections.abc import Iterator

import numpy as np

from ..model import Model
from ..printing.code import CodePrinter
from ..printing.formula import FormulaPrinter, is_plain_formula, undefined_notice
from ..printing.printer import Term, number_text
from ..printing.spellings import OPERATIONS
from ..program import Step

# The names that the exported module needs for itself.
_TAKEN = {
    "np", "sp", "inputs", "outputs", "fills", "categories", "targets", "labels", "dtype",
    "definitions", "expression", "evaluate", "dict", "zip", "float", "enumerate", "list", "len",
    "map", "math",
}  # fmt: skip

_OPENING = '''\
import math

import numpy as np
import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair


class Case(ExprCondPair):
    """SymPy's own multiplies out any Piecewise within its condition, in exponential time."""

    def __new__(cls, value, condition):
        return sp.Tuple.__new__(cls, value, condition)


class Piecewise(sp.Piecewise):
    """Keeps its cases as they are, through subs too. SymPy's printers know it by this name."""

    is_real = True  # As every step is. SymPy can take seconds to find that out.

    def __new__(cls, *cases, **options):
        cases = [Case(*case) for case in cases if case[1] is not sp.false]
        return cases[0].expr if cases[0].cond is sp.true else sp.Basic.__new__(cls, *cases)

'''

_FUNCTIONS = '''

def expression(output=0):
    """Return one output in terms of the inputs alone. Its printed size can be exponential."""
    expanded = {}
    # Reordered, a divisor that is 0 in the model could be 1e-17 here, and lose its protection.
    with sp.evaluate(False):
        for symbol, value in definitions:
            expanded[symbol] = value.xreplace(expanded)
        return outputs[output].xreplace(expanded)


@np.errstate(all="ignore")
def evaluate(X):
    """Map numbers of the shape (rows, inputs) to (rows, outputs), in float64. NaN is missing."""
    X = np.asarray(X, dtype=float)
    X = np.where(np.isnan(X), fills, X)
    known = dict(zip(inputs, X.T.astype(dtype), strict=True))

    def compute(value):
        # A column's name need not be one that lambdify can print.
        plain = {symbol: sp.Symbol(f"v{n}") for n, symbol in enumerate(value.free_symbols)}
        with sp.evaluate(False):
            value = value.xreplace(plain)
        modules = [{"erf": np.vectorize(math.erf, otypes=[float])}, "numpy"]
        function = sp.lambdify(list(plain.values()), value, modules, docstring_limit=0)
        return np.full(len(X), function(*map(known.get, plain)), dtype)

    for symbol, value in definitions:
        known[symbol] = compute(value)
    y = np.column_stack([compute(value) for value in outputs])'''


class _SymPy(CodePrinter):
    language = "sympy"

    def needs_name(self, step: Step, is_shared_or_long: bool) -> bool:
        # A protected function repeats its argument, so nested ones would grow exponentially.
        return True

    def digits(self, magnitude: float) -> Term:
        text = number_text(magnitude)
        # SymPy prints 15 digits unless told, and a float64 needs 17.
        return Term(f"sp.Integer({text})" if len(text) == 1 else f"sp.Float({magnitude!r}, 17)")


class _SymPyFormula(FormulaPrinter):
    def __init__(self, model: Model) -> None:
        self.assignments: dict[str, str] = {}
        super().__init__(model)

    def input(self, at: int, category: int | None = None) -> Term:
        name = self.identifiers[at, category]
        if not name.isascii() or name in _TAKEN or name.startswith("_"):
            name = f"_x{at}" if category is None else f"_x{at}_is_{category}"
        is_category = f"sp.Piecewise((1, sp.Eq(inputs[{at}], {category})), (0, True))"
        self.assignments[name] = f"inputs[{at}]" if category is None else is_category
        return Term(name)

    def spelling(self, operation: str) -> str:
        return OPERATIONS[operation].sympy


def to_sympy(model: Model) -> Iterator[str]:
    is_formula = is_plain_formula(model)
    assumptions = "" if model.program.value_type is bool else ", real=True"
    yield '"""An evolved model: `outputs` in terms of `inputs` and, in order, `definitions`."""\n'
    yield "import math\n\nimport numpy as np\nimport sympy as sp\n" if is_formula else _OPENING
    yield "inputs = ["
    yield from (f"    sp.Symbol({column.name!a}{assumptions})," for column in model.inputs)
    yield "]\n# What a missing input counts as."
    fills = (repr(float(each.fill)) if each.fills_gaps else "np.nan" for each in model.inputs)
    yield f"fills = [{', '.join(fills)}]"
    yield "# Such an input stands for the index of its category."
    categories = {column.name: column.categories for column in model.inputs if column.categories}
    yield f"categories = {categories!a}"
    if times := {each.name: (each.unit, each.origin) for each in model.inputs if each.origin}:
        yield f"# Such an input counts a unit of time since an origin.\ntimes = {times!a}"
    yield f"targets = {[target.name for target in model.targets]!a}"
    if model.classes is not None:
        yield "# Each output is the score of a label, and the first of the largest wins."
        yield f"labels = {np.array(model.classes).tolist()!a}"
    yield f"dtype = {model.program.value_type.__name__}\n"
    yield from _formula(model) if is_formula else _steps(model, assumptions)
    yield _FUNCTIONS
    if model.is_strict:
        yield f"    y[np.isnan(X[:, {model.program.inputs_read}]).any(axis=1)] = np.nan"
        yield "    y[~np.isfinite(y)] = np.nan"
    yield "    return y"


def _formula(model: Model) -> Iterator[str]:
    formula = _SymPyFormula(model)
    outputs = [f"sp.S({text})" for text in formula.results]
    yield from (f"{name} = {value}" for name, value in formula.assignments.items())
    yield from undefined_notice(model.program, "#")
    yield f"definitions, outputs = [], [{', '.join(outputs)}]"


def _steps(model: Model, assumptions: str) -> Iterator[str]:
    code = _SymPy(model)
    yield from (f"{name} = sp.Symbol({name!r}{assumptions})" for name in code.parts)
    yield from (f"\n\ndef {head}:\n    return {body}" for head, body in code.helpers.items())
    yield "\n\n# Left to itself, SymPy would reorder the arithmetic, and so change its rounding."
    yield "with sp.evaluate(False):\n    definitions = ["
    yield from (f"        ({name}, {text})," for name, text in code.parts.items())
    yield f"    ]\n    outputs = [{', '.join(code.results)}]"
