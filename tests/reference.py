"""Plain, slow readings of the rules, which share no code with the package."""

import functools
import itertools
import math
import operator
import re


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


_UNARY = set(list(REAL)[4:])
TERNARY = {
    "if": lambda a, b, c: b if a > 0 else c,
    "mux": lambda a, b, c: b if a else c,
    "maj": lambda a, b, c: int(a + b + c >= 2),
}


def arity(name):
    return 3 if name in TERNARY else 1 if name in _UNARY else 2


def cgp_nodes(genes, names, inputs, outputs=1, levels_back=None):
    """Return each node's function, and the sources that this reads."""
    return _cgp_nodes(tuple(genes), tuple(names), inputs, outputs, levels_back)


@functools.lru_cache(1)  # A genome is run on one row after another.
def _cgp_nodes(genes, names, inputs, outputs, levels_back):
    width, nodes = 4 if TERNARY.keys() & names else 3, []
    for node, first in enumerate(range(0, len(genes) - outputs, width)):
        earlier = range(inputs, inputs + node)
        allowed = [*range(inputs), *earlier[-(levels_back or node) :]]
        name, sources = (
            names[genes[first]],
            [allowed[at] for at in genes[first + 1 : first + width]],
        )
        nodes.append((name, sources[: arity(name)]))
    return nodes


def run_cgp(genes, names, row, outputs=1, functions=REAL, disturb=lambda value: value, **layout):
    """Compute every node, active or not, for one row."""
    values = [disturb(value) for value in row]
    for name, sources in cgp_nodes(genes, names, len(row), outputs, **layout):
        values.append(disturb(functions[name](*(values[source] for source in sources))))
    return [values[source] for source in genes[len(genes) - outputs :]]


def active_nodes(genes, names, inputs, outputs=1, **layout):
    nodes = cgp_nodes(genes, names, inputs, outputs, **layout)
    found, waiting = set(), list(genes[len(genes) - outputs :])
    while waiting:
        node = waiting.pop() - inputs
        if node >= 0 and node not in found:
            found.add(node)
            waiting += nodes[node][1]
    return found


def mean_squared_error(predictions, targets):
    misses = [predicted - target for predicted, target in zip(predictions, targets, strict=True)]
    error = sum(miss * miss for miss in misses) / len(misses)
    return error if math.isfinite(error) else math.inf


# Each gate's outputs for (a, b) = 00, 01, 10 and 11.
_TABLES = (
    "and 0001 or 0111 nand 1110 nor 1000 xor 0110 xnor 1001 a 0011 b 0101 not_a 1100 not_b 1010 "
    "a_and_not_b 0010 b_and_not_a 0100 a_or_not_b 1011 b_or_not_a 1101 true 1111 false 0000"
)
GATES = {
    name: lambda a, b, table=table: int(table[2 * a + b])
    for name, table in re.findall(r"(\w+) (\d+)", _TABLES)
}


def run_tree(genes, names, row, functions=GATES):
    stack = []
    for gene in reversed(genes):
        if gene < len(names):
            arguments = [stack.pop() for _ in range(arity(names[gene]))]
            stack.append(functions[names[gene]](*arguments))
        else:
            stack.append(row[gene - len(names)])
    assert len(stack) == 1
    return stack


def number(bits):
    return sum(int(bit) << place for place, bit in enumerate(bits))


def answer(problem, row):
    """Return the output bits of a problem such as adder-2."""
    family, n = problem.split("-")
    n = int(n)
    if family in ("adder", "multiplier"):
        a, b = number(row[:n]), number(row[n:])
        value, width = (a + b, n + 1) if family == "adder" else (a * b, 2 * n)
        return [value >> place & 1 for place in range(width)]
    if family == "multiplexer":
        return [row[number(row[n:])]]
    halves_match = list(row[: n // 2]) == list(row[n // 2 :])
    truths = {"parity": sum(row) % 2 == 0, "majority": 2 * sum(row) > n, "comparator": halves_match}
    return [int(truths[family])]


def run_circuit(individual, row, **layout):
    _, outputs, functions = individual.representation.primitives
    names = [function.name for function in functions]
    if individual.representation.name == "tree":
        return run_tree(list(individual), names, row, GATES | TERNARY)
    return run_cgp(list(individual), names, row, outputs, GATES | TERNARY, **layout)


def wrong_bits(individual, problem, **layout):
    rows = itertools.product((0, 1), repeat=individual.representation.primitives.inputs)
    return sum(
        sum(map(operator.ne, run_circuit(individual, row, **layout), answer(problem, row)))
        for row in rows
    )
