"""Plain, slow readings of the rules, which share no code with the package."""

import math


def _exp(x):
    return math.inf if x > 709.782712893384 else math.exp(x)


def _periodic(function):
    return lambda x: function(x) if math.isfinite(x) else math.nan


REAL = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: 1.0 if b == 0 else a / b,
    "sin": _periodic(math.sin),
    "cos": _periodic(math.cos),
    "tan": _periodic(math.tan),
    "tanh": math.tanh,
    "relu": lambda x: 0.0 if x < 0 else x,
    "sigmoid": lambda x: 1 / (1 + _exp(-x)),
    "exp": _exp,
    "ln": lambda x: 0.0 if x <= 0 else math.log(x),
    "abs": abs,
    "negate": lambda x: -x,
}


def arity(name):
    return 1 if name in list(REAL)[4:] else 2


def run_cgp(genes, names, row, outputs=1, functions=REAL, disturb=lambda value: value):
    """Compute every node, active or not, for one row."""
    values = [disturb(value) for value in row]
    for first in range(0, len(genes) - outputs, 3):
        name = names[genes[first]]
        arguments = [values[source] for source in genes[first + 1 : first + 1 + arity(name)]]
        values.append(disturb(functions[name](*arguments)))
    return [values[source] for source in genes[len(genes) - outputs :]]


def active_nodes(genes, names, inputs, outputs=1):
    found, waiting = set(), list(genes[len(genes) - outputs :])
    while waiting:
        node = waiting.pop() - inputs
        if node >= 0 and node not in found:
            found.add(node)
            waiting += genes[3 * node + 1 : 3 * node + 1 + arity(names[genes[3 * node]])]
    return found


def mean_squared_error(predictions, targets):
    misses = [predicted - target for predicted, target in zip(predictions, targets, strict=True)]
    error = sum(miss * miss for miss in misses) / len(misses)
    return error if math.isfinite(error) else math.inf
