"""A module that builds SymPy objects."""

from collections.abc import Iterator

import numpy as np

from ...programs.formula import Term, number_text
from ...programs.model import Model
from .writer import Writer

_FUNCTIONS = '''

def expression(output=0):
    """Return one output in terms of the inputs alone. Its size can be exponential."""
    expanded = {}
    for symbol, value in definitions:
        expanded[symbol] = value.xreplace(expanded)
    return outputs[output].xreplace(expanded)


@np.errstate(all="ignore")
def evaluate(X):
    """Map numbers of the shape (rows, inputs) to (rows, outputs), in float64. NaN is missing."""
    X = np.asarray(X, dtype=float)
    known = dict(zip(inputs, np.where(np.isnan(X), fills, X).T.astype(dtype), strict=True))

    def compute(value):
        # A column's name need not be one that lambdify can print.
        plain = {symbol: sp.Symbol(f"v{n}") for n, symbol in enumerate(value.free_symbols)}
        with sp.evaluate(False):
            value = value.xreplace(plain)
        function = sp.lambdify(list(plain.values()), value, "numpy", docstring_limit=0)
        return np.full(len(X), function(*map(known.get, plain)), dtype)

    for symbol, value in definitions:
        known[symbol] = compute(value)
    return np.column_stack([compute(value) for value in outputs])'''


class _SymPy(Writer):
    language = "sympy"
    # SymPy takes exponential time over a Piecewise within the condition of another.
    names_every_step = True

    def digits(self, magnitude: float) -> Term:
        text = number_text(magnitude)
        # SymPy prints 15 digits unless told, and a float64 needs 17.
        return Term(f"sp.Integer({text})" if len(text) == 1 else f"sp.Float({magnitude!r}, 17)")


def to_sympy(model: Model) -> Iterator[str]:
    code = _SymPy(model, [f"inputs[{index}]" for index in range(len(model.inputs))])
    assumptions = "" if code.is_circuit else ", real=True"
    yield '"""An evolved model: `outputs` in terms of `inputs` and, in order, `definitions`."""\n'
    yield "import numpy as np\nimport sympy as sp\n"
    yield "inputs = ["
    yield from (f"    sp.Symbol({column.name!a}{assumptions})," for column in model.inputs)
    yield "]\n# What a missing input counts as."
    yield f"fills = {[float(column.fill) for column in model.inputs]}"
    yield "# Such an input stands for the index of its category."
    categories = {column.name: column.categories for column in model.inputs if column.categories}
    yield f"categories = {categories!a}"
    yield f"targets = {[target.name for target in model.targets]!a}"
    if model.classes is not None:
        yield "# Each output is the score of a label, and the first of the largest wins."
        yield f"labels = {np.array(model.classes).tolist()!a}"
    yield f"dtype = {model.program.value_type.__name__}\n"
    yield from (f"{name} = sp.Symbol({name!r}{assumptions})" for name in code.parts)
    yield from (f"\n\ndef {head}:\n    return {body}" for head, body in code.helpers.items())
    yield "\n\n# Left to itself, SymPy would reorder the arithmetic, and so change its rounding."
    yield "with sp.evaluate(False):\n    definitions = ["
    yield from (f"        ({name}, {text})," for name, text in code.parts.items())
    yield f"    ]\n    outputs = [{', '.join(code.results)}]"
    yield _FUNCTIONS
