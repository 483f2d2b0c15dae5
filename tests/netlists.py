"""Netlists that tests and benchmarks begin from."""

from collections import defaultdict
from itertools import count, product


def array_multiplier(bits):
    """Return BLIF for the schoolbook circuit, which has 6 n^2 - 8 n gates."""
    lines, names, columns = [], count(), defaultdict(list)

    def gate(a, b, rows):
        lines.append(f".names {a} {b} {(name := f'n{next(names)}')}\n{rows}")
        return name

    for j, i in product(range(bits), repeat=2):
        columns[i + j].append(gate(f"a{i}", f"b{j}", "11 1"))
    for place in range(2 * bits):
        column = columns[place]
        while len(column) > 1:
            a, b = column.pop(0), column.pop(0)
            total, carry = gate(a, b, "01 1\n10 1"), gate(a, b, "11 1")
            if column:
                c = column.pop(0)
                total, carry = (
                    gate(total, c, "01 1\n10 1"),
                    gate(carry, gate(total, c, "11 1"), "00 0"),
                )
            column.append(total)
            columns[place + 1].append(carry)
        lines.append(f".names {column[0]} p{place}\n1 1")
    inputs = " ".join(f"{side}{at}" for side in "ab" for at in range(bits))
    outputs = " ".join(f"p{at}" for at in range(2 * bits))
    return "\n".join(
        [".model multiplier", f".inputs {inputs}", f".outputs {outputs}", *lines, ".end\n"]
    )
