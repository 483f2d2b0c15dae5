"""A circuit of AND and XOR gates with free inverters, as the IWLS contest counts it.

Node 0 is false, and then come the inputs and the gates. A literal is twice a node, plus 1 if it is
inverted.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, reduce
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from cgp_plugins import find_component
from cgp_plugins.api import Builder, Function, Program

GATE_NAMES: tuple[str, ...] = (
    "and", "or", "nand", "nor", "xor", "xnor", "a", "b", "not_a", "not_b",
    "a_and_not_b", "b_and_not_a", "a_or_not_b", "b_or_not_a", "true", "false",
)  # fmt: skip
"""The 16 gates of two inputs."""

AND, NAND, XOR = range(3)
FALSE, TRUE = 0, 1
_ALL_ROWS = 0b1111
_WIRES = (0b0000, 0b1111, 0b1010, 0b0101, 0b1100, 0b0011)


@cache
def table_of(gate: Any) -> int:
    """Bit a + 2b is the gate's result."""
    return int(gate.truth_table() @ [1, 2, 4, 8])


def _inverted_if(is_inverted: int, table: int) -> int:
    return table ^ _ALL_ROWS if is_inverted else table


class Netlist:
    """Each of `gates` is (literal, literal, AND or XOR). None is repeated, or only a wire.

    It is built gate by gate, and does not change once `giving` has returned it.
    """

    def __init__(self, inputs: int, has_xor: bool = True) -> None:
        self.inputs = inputs
        self._has_xor = has_xor
        self.gates: list[tuple[int, int, int]] = []
        self.outputs: list[int] = []
        self._known: dict[tuple[int, int, int], int] = {}

    @classmethod
    def of(cls, program: Program, has_xor: bool = True) -> "Netlist":
        known = _by_program.get(id(program))
        if known is not None and (has_xor or not known._has_xor):
            return known
        netlist = cls(program.inputs, has_xor)
        literals = list(range(2, 2 * program.inputs + 2, 2))
        for gate, sources in program.steps:
            read = [literals[source] for source in sources]
            if len(read) == 3:
                literals.append(netlist._apply_to_three(gate, read))
            else:
                literals.append(netlist.apply(table_of(gate), read[0], read[-1]))
        return netlist.giving(literals[source] for source in program.outputs)

    @classmethod
    def from_genes(cls, genes: Any, inputs: int, outputs: int, has_xor: bool = True) -> "Netlist":
        """The genes are the outputs' literals, and then the gates, among which may be NANDs."""
        netlist = cls(inputs, has_xor)
        literals = list(range(2 * inputs + 2))
        numbers = genes.tolist()
        for at in range(outputs, len(numbers), 3):
            a, b, kind = numbers[at : at + 3]
            literal = (netlist.xor if kind == XOR else netlist.conjoin)(literals[a], literals[b])
            literals += [literal ^ (kind == NAND), literal ^ (kind != NAND)]
        return netlist.giving(literals[each] for each in numbers[:outputs])

    def genes(self) -> Any:
        return np.array([*self.outputs, *(part for gate in self.gates for part in gate)], np.int32)

    def _add(self, a: int, b: int, kind: int) -> int:
        gate = min(a, b), max(a, b), kind
        if gate not in self._known:
            self.gates.append(gate)
            self._known[gate] = 2 * (self.inputs + len(self.gates))
        return self._known[gate]

    def conjoin(self, a: int, b: int) -> int:
        if FALSE in (a, b) or a == b ^ 1:
            return FALSE
        return max(a, b) if TRUE in (a, b) or a == b else self._add(a, b, AND)

    def xor(self, a: int, b: int) -> int:
        if min(a, b) <= TRUE or a // 2 == b // 2:
            return a ^ b
        if self._has_xor:
            return self._add(a & ~1, b & ~1, XOR) ^ (a ^ b) & 1
        return self.conjoin(self.conjoin(a, b) ^ 1, self.conjoin(a ^ 1, b ^ 1) ^ 1)

    def conjoin_all(self, literals: Sequence[int]) -> int:
        """As a balanced tree."""
        half = len(literals) // 2
        if half:
            literals = self.conjoin_all(literals[:half]), self.conjoin_all(literals[half:])
        return reduce(self.conjoin, literals, TRUE)

    def apply(self, table: int, a: int, b: int) -> int:
        """Add the gate whose result is bit a + 2b of `table`."""
        inverse = table & 1 if table.bit_count() % 2 == 0 else int(table.bit_count() == 3)
        table = _inverted_if(inverse, table)
        if table.bit_count() == 1:
            row = table.bit_length() - 1
            return self.conjoin(a ^ (~row & 1), b ^ (row < 2)) ^ inverse
        return self.xor(a if table & 0b0010 else FALSE, b if table & 0b0100 else FALSE) ^ inverse

    def _apply_to_three(self, gate: Any, read: list[int]) -> int:
        """Split the gate on the argument that leaves the fewest gates in its two halves."""
        cube = np.reshape(gate.truth_table(), (2, 2, 2))  # Its axes are c, b and a.
        halves = [np.moveaxis(cube, 2 - at, 0).reshape(2, 4) @ [1, 2, 4, 8] for at in range(3)]
        at = min(range(3), key=lambda at: sum(half not in _WIRES for half in halves[at].tolist()))
        low, high = halves[at].tolist()
        select, others = read[at], read[:at] + read[at + 1 :]
        if_low, if_high = self.apply(low, *others), self.apply(high, *others)
        if low ^ high == _ALL_ROWS:
            return self.xor(select, if_low)
        # A half that implies the other needs no selecting.
        if_low = self.conjoin(select ^ 1, if_low) if low & ~high else if_low
        if_high = self.conjoin(select, if_high) if high & ~low else if_high
        return self.conjoin(if_low ^ 1, if_high ^ 1) ^ 1

    def giving(self, outputs: Iterable[int]) -> "Netlist":
        """Return the circuit with those outputs, and only the gates that they need."""
        outputs = list(outputs)
        first = self.inputs + 1
        needed = {literal // 2 for literal in outputs}
        for node in range(first + len(self.gates) - 1, first - 1, -1):
            if node in needed:
                needed.update(literal // 2 for literal in self.gates[node - first][:2])
        kept = Netlist(self.inputs, self._has_xor)
        if needed.issuperset(range(first, first + len(self.gates))):
            kept.gates, kept.outputs = self.gates.copy(), outputs
            return kept
        literals = list(range(2 * first))
        for node, (a, b, kind) in enumerate(self.gates, first):
            literal = kept._add(literals[a], literals[b], kind) if node in needed else FALSE
            literals += [literal, literal ^ 1]
        kept.outputs = [literals[each] for each in outputs]
        return kept

    @cached_property
    def depth(self) -> int:
        levels = [0] * (self.inputs + 1)
        for a, b, _ in self.gates:
            levels.append(1 + max(levels[a // 2], levels[b // 2]))
        return max(levels[literal // 2] for literal in self.outputs)

    def program(self) -> Program:
        _by_program[id(self._program)] = self
        return self._program

    @cached_property
    def _program(self) -> Program:
        """Each gate is one step, with the inverters around it folded in."""
        built = Builder(self.inputs, bool)
        first = self.inputs + 1
        gate_of = _gates_by_table()
        # A gate gives what its first output wants.
        inverted = {each // 2: each & 1 for each in reversed(self.outputs) if each // 2 >= first}
        for node, (a, b, kind) in enumerate(self.gates, first):
            left, right = (
                _inverted_if((literal & 1) ^ inverted.get(literal // 2, 0), column)
                for column, literal in ((0b1010, a), (0b1100, b))
            )
            table = _inverted_if(
                inverted.get(node, 0), left ^ right if kind == XOR else left & right
            )
            built.apply(gate_of[table], a // 2 - 1, b // 2 - 1)
        outputs = []
        for node, is_inverted in (divmod(literal, 2) for literal in self.outputs):
            if not node:
                outputs.append(built.apply(gate_of[_inverted_if(is_inverted, 0)], 0, 0))
            elif is_inverted != inverted.get(node, 0):
                outputs.append(built.apply(gate_of[0b0101], node - 1, node - 1))
            else:
                outputs.append(node - 1)
        return built.program(outputs)


# A large netlist takes seconds to make again. It keeps its program alive, and so that one's id.
_by_program: WeakValueDictionary[int, Netlist] = WeakValueDictionary()


@cache
def _gates_by_table() -> dict[int, Function]:
    gates = [find_component("function", f"cgp-plugins:{name}") for name in GATE_NAMES]
    return {table_of(gate): gate for gate in gates}
