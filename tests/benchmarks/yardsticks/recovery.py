"""Known laws, samples of them, and a numerical judge of whether a formula is the law."""

import csv
from collections import namedtuple
from itertools import islice

import numpy as np
import sympy

Law = namedtuple("Law", "name formula variables low high")
_NUMPY = {
    "Add": lambda *a: sum(a),
    "Mul": lambda *a: np.prod(np.broadcast_arrays(*a), axis=0),
    "Pow": np.power,
    "Abs": lambda a: a * np.sign(a.real),
    "cot": lambda a: 1 / np.tan(a),
    "asin": np.arcsin,
}


def laws(csv_path):
    """Read a trusted table with the columns name, formula and variables (`x:low:high;...`)."""
    with csv_path.open(newline="", encoding="utf-8") as file:
        return [_law(row) for row in csv.DictReader(file)]


@np.errstate(all="ignore")
def sample(law, rows, noise=0.0, seed=0):
    """Return uniform x, and y with Gaussian noise whose deviation is `noise` times y's RMS."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(law.low, law.high, (rows, len(law.variables)))
    y = _value(law.formula, dict(zip(law.variables, x.T, strict=True)))
    return x, y + rng.normal(size=rows) * noise * np.sqrt(np.mean(y**2)) if noise else y


def size(expr, most=100_000):
    """Count the nodes of the SymPy tree, as SRBench does, but stop at `most`."""
    return sum(1 for _ in islice(sympy.preorder_traversal(expr), most))


@np.errstate(all="ignore")
def is_recovered(expr, law, drift=0.1):
    """Is `expr` small, and the law to 1e-8, on wider ranges too, once its floats are refitted?

    As in SRBench, rounding and a slightly wrong factor or added constant are forgiven. No other
    float may move by over the share `drift`, or a spurious term could be refitted to 0.
    """
    limit = int(1.5 * size(law.formula) + 4)
    if size(expr, limit + 1) > limit:
        return False
    powers = {power.exp for power in expr.atoms(sympy.Pow) if power.exp.is_Float}
    floats = sorted(f for f in expr.atoms(sympy.Float) if f not in powers or float(f) % 1)
    wider = law._replace(low=law.low - abs(law.low) / 2, high=law.high + abs(law.high) / 2)
    inside, outside = sample(law, 200, seed=101), sample(wider, 400, seed=102)

    def errors(p, x, y):  # p has a multiplier for each float, and a last one for the whole.
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        known = dict(zip(law.variables, x.T, strict=True)) | {
            f: float(f) * k for f, k in zip(floats, p, strict=False)
        }
        return (p[-1] * _value(expr, known) - y) / (abs(y) + abs(y).mean())

    try:
        p = np.ones(len(floats) + 1)
        as_printed = np.sqrt(np.mean(errors(p, *inside) ** 2))
        for _ in range(12 if as_printed < 0.1 else 0):  # Gauss-Newton, with complex-step slopes
            slopes = np.array([errors(p + h, *inside).imag for h in 1e-20j * np.eye(len(p))]) * 1e20
            norms, now = np.linalg.norm(slopes, axis=1) + 1e-100, np.nan_to_num(errors(p, *inside))
            p = p - np.linalg.lstsq(np.nan_to_num(slopes.T / norms), now, 1e-9)[0] / norms
        matches = all(abs(errors(p, *rows)).max() < 1e-8 for rows in (inside, outside))
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError):
        return False  # An unknown name or function, or a number that is not real.
    # x**1.02 is not x.
    moved = [
        abs(k - 1) * (100 if f in powers and round(2 * float(f) * k, 6) % 1 == 0 else 1)
        for f, k in zip(floats, p, strict=False)
        if f not in sympy.Add.make_args(expr)
    ]
    return bool(matches and (as_printed < 1e-5 or max(moved, default=0) <= drift))


def _law(row):
    names, low, high = zip(*(each.split(":") for each in row["variables"].split(";")), strict=True)
    symbols = {"arcsin": sympy.asin} | {name: sympy.Symbol(name) for name in names}
    formula = sympy.parse_expr(row["formula"], symbols)
    return Law(row["name"], formula, names, np.array(low, float), np.array(high, float))


def _value(expr, known):
    if expr.is_Symbol:
        return known[expr.name]
    if expr.is_Atom:
        return known[expr] if expr in known else np.float64(expr)
    name = type(expr).__name__
    return (_NUMPY.get(name) or getattr(np, name))(*(_value(a, known) for a in expr.args))
