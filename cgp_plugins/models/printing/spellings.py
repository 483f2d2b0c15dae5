"""How each language spells each NumPy operation."""

from typing import NamedTuple


class Spellings(NamedTuple):
    """Each is an operator, or else a template that needs no brackets, with operands #0, #1, #2."""

    python: str
    c: str
    sympy: str
    latex: str


def _call(numpy: str, c: str, sympy: str, latex: str, operands: str = "#0") -> Spellings:
    return Spellings(*(f"{name}({operands})" for name in (f"np.{numpy}", c, f"sp.{sympy}", latex)))


def _unary(name: str, sympy: str, latex: str, c: str | None = None) -> dict[str, Spellings]:
    return {name: Spellings(f"np.{name}(#0)", c or f"{name}(#0)", sympy, latex)}


def _binary(name: str, sympy: str, latex: str, c: str) -> dict[str, Spellings]:
    return {name: Spellings(f"np.{name}(#0, #1)", c, sympy, latex)}


COMPARISONS = {
    "equal": Spellings("==", "==", "sp.Eq(#0, #1)", "="),
    "not_equal": Spellings("!=", "!=", "sp.Ne(#0, #1)", r"\ne"),
    "less": Spellings("<", "<", "sp.Lt(#0, #1)", "<"),
    "less_equal": Spellings("<=", "<=", "sp.Le(#0, #1)", r"\le"),
    "greater": Spellings(">", ">", "sp.Gt(#0, #1)", ">"),
    "greater_equal": Spellings(">=", ">=", "sp.Ge(#0, #1)", r"\ge"),
    **_unary("isnan", "sp.Ne(#0, #0)", r"\operatorname{isnan}(#0)", "(isnan(#0) != 0)"),
    **_unary("isinf", "sp.Eq(sp.Abs(#0), sp.oo)", r"\operatorname{isinf}(#0)", "(isinf(#0) != 0)"),
    **_unary(
        "isfinite",
        "sp.Lt(sp.Abs(#0), sp.oo)",
        r"\operatorname{isfinite}(#0)",
        "(isfinite(#0) != 0)",
    ),
}

LOGIC = {
    "logical_and": Spellings("&", "&", "sp.And(#0, #1)", r"\land"),
    "logical_or": Spellings("|", "|", "sp.Or(#0, #1)", r"\lor"),
    "logical_xor": Spellings("^", "^", "sp.Xor(#0, #1)", r"\oplus"),
    "logical_not": Spellings("~", "!", "sp.Not(#0)", r"\lnot "),
}

CONSTANTS = {
    "True": Spellings("np.True_", "1", "sp.true", "1"),
    "False": Spellings("np.False_", "0", "sp.false", "0"),
    "inf": Spellings("np.inf", "INFINITY", "sp.oo", r"\infty"),
    "nan": Spellings("np.nan", "NAN", "sp.nan", r"\mathrm{NaN}"),
}

_CIRCULAR = ("sin", "cos", "tan")

OPERATIONS = {
    **COMPARISONS,
    **LOGIC,
    **CONSTANTS,
    "add": Spellings("+", "+", "+", "+"),
    "subtract": Spellings("-", "-", "-", "-"),
    "multiply": Spellings("*", "*", "*", r"\cdot"),
    "divide": Spellings("/", "/", "/", r"\frac{#0}{#1}"),
    "negative": Spellings("-", "-", "-", "-"),
    "where": Spellings(
        "np.where(#0, #1, #2)",
        "(#0 ? #1 : #2)",
        "Piecewise((#1, #0), (#2, True))",
        r"\begin{cases} #1 & \text{if } #0 \\ #2 & \text{otherwise} \end{cases}",
    ),
    **{f: _call(f, f, f, rf"\{f}") for f in (*_CIRCULAR, "sinh", "cosh", "tanh", "exp")},
    **{f"arc{f}": _call(f"arc{f}", f"a{f}", f"a{f}", rf"\arc{f}") for f in _CIRCULAR},
    **{
        f"arc{f}h": _call(f"arc{f}h", f"a{f}h", f"a{f}h", rf"\operatorname{{ar{f}h}}")
        for f in _CIRCULAR
    },
    "arctan2": _call("arctan2", "atan2", "atan2", r"\operatorname{atan2}", "#0, #1"),
    "log": _call("log", "log", "log", r"\ln"),
    "erf": Spellings(
        "np.vectorize(math.erf, otypes=[float])(#0)",
        "erf(#0)",
        "sp.erf(#0)",
        r"\operatorname{erf}(#0)",
    ),
    **_unary("log2", "(sp.log(#0) / sp.log(2))", r"\log_2(#0)"),
    **_unary("log10", "(sp.log(#0) / sp.log(10))", r"\log_{10}(#0)"),
    **_unary("log1p", "sp.log(1 + (#0))", r"\ln(1 + (#0))"),
    **_unary("exp2", "sp.Pow(2, #0)", "{2^{#0}}"),
    **_unary("expm1", "(sp.exp(#0) - 1)", r"(\exp(#0) - 1)"),
    **_unary("sqrt", "sp.sqrt(#0)", r"\sqrt{#0}"),
    **_unary("cbrt", "(sp.sign(#0) * sp.cbrt(sp.Abs(#0)))", r"\sqrt[3]{#0}"),
    **_unary("square", "sp.Pow(#0, 2)", "(#0)^2", "pow(#0, 2)"),
    **_unary("absolute", "sp.Abs(#0)", r"\lvert #0 \rvert", "fabs(#0)"),
    **_unary("floor", "sp.floor(#0)", r"\lfloor #0 \rfloor"),
    **_unary("ceil", "sp.ceiling(#0)", r"\lceil #0 \rceil"),
    **_unary(
        "sign", "sp.sign(#0)", r"\operatorname{sgn}(#0)", "(#0 > 0 ? 1.0 : #0 < 0 ? -1.0 : #0)"
    ),
    **_binary("power", "sp.Pow(#0, #1)", "(#0)^{#1}", "pow(#0, #1)"),
    **_binary("hypot", "sp.sqrt((#0)**2 + (#1)**2)", r"\sqrt{(#0)^2 + (#1)^2}", "hypot(#0, #1)"),
    # NumPy passes a NaN on, where C's fmax and fmin would drop it.
    **_binary("maximum", "sp.Max(#0, #1)", r"\max(#0, #1)", "(isnan(#0) || #0 > #1 ? #0 : #1)"),
    **_binary("minimum", "sp.Min(#0, #1)", r"\min(#0, #1)", "(isnan(#0) || #0 < #1 ? #0 : #1)"),
}
