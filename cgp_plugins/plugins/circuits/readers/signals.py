"""What the readers of netlists share: from named signals, in any order, to a problem."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cgp_plugins.api import InputError

from ..netlist import Netlist
from ..ports import Source, port_columns
from ..table import TruthTable, bits_of, fits_a_table
from ..task import CircuitTask
from ..wide import WideNetlist

MAX_NETLIST_GATES, MAX_PORTS = 250_000, 100_000
# A move on a whole table takes time in proportion to the gates.
_MOST_GATES_FOR_A_TABLE = 30_000
FLIP_FLOP_CURE = "docs/circuits.md shows how Yosys splits the flip-flops off."


def check_ports(inputs: int, outputs: int, where: str) -> None:
    for count, noun in ((inputs, "inputs"), (outputs, "outputs")):
        if not 1 <= count <= MAX_PORTS:
            raise InputError(f"{where}: a netlist has 1 to {MAX_PORTS:,} {noun}, not {count:,}.")


def check_gates(count: int, where: str) -> None:
    if count > MAX_NETLIST_GATES:
        raise InputError(
            f"{where}: a netlist has at most {MAX_NETLIST_GATES:,} gates. Split it into "
            "modules, or shrink it first, as ABC does with dc2."
        )


class _BoundedNetlist(Netlist):
    """One wide cover can make any number of gates, so each is counted as it is added."""

    where = ""

    def _add(self, a: int, b: int, kind: int) -> int:
        literal = super()._add(a, b, kind)
        check_gates(len(self.gates), self.where)
        return literal


class Driver(NamedTuple):
    """`build` gets the netlist and the literals of `sources`, and returns the signal's literal."""

    where: str
    sources: Sequence[Hashable]
    build: Callable[..., int]


class Signals:
    """A place is the file's name and a line, for messages."""

    def __init__(self) -> None:
        self.inputs: list[Hashable] = []
        self.outputs: list[Driver] = []
        self._drivers: dict[Hashable, Driver] = {}

    def add_input(self, signal: Hashable, where: str) -> None:
        literal = 2 * len(self.inputs) + 2
        self.drive(signal, Driver(where, (), lambda netlist: literal))
        self.inputs.append(signal)
        check_ports(len(self.inputs), 1, where)

    def drives(self, signal: Hashable) -> bool:
        return signal in self._drivers

    def drive(self, signal: Hashable, driver: Driver) -> None:
        if earlier := self._drivers.get(signal):
            raise InputError(
                f"{driver.where}: the signal {signal!r} is driven twice, first at {earlier.where}."
            )
        self._drivers[signal] = driver

    def problem(
        self, where: str, source: Source, input_names: Sequence[str], output_names: Sequence[str]
    ) -> CircuitTask:
        count = len(self.inputs)
        check_ports(count, len(self.outputs), where)
        built = _BoundedNetlist(count)
        literals: dict[Hashable, int] = {}
        netlist = built.giving([self._literal(each, built, literals) for each in self.outputs])
        inputs, targets = port_columns(source, input_names, output_names)
        if not fits_a_table(count, len(targets)) or len(netlist.gates) > _MOST_GATES_FOR_A_TABLE:
            return WideNetlist(netlist, inputs, targets)
        circuit, x = netlist.program(), bits_of(np.arange(2**count), count)
        return TruthTable(x, circuit(x)).changed(circuit=circuit, inputs=inputs, targets=targets)

    def _literal(
        self, output: Driver, netlist: _BoundedNetlist, literals: dict[Hashable, int]
    ) -> int:
        # A chain of gates may be longer than Python's stack.
        path: dict[Hashable, tuple[Driver, Iterator[Hashable]]]
        path = {None: (output, iter(output.sources))}
        while True:
            signal, (driver, unseen) = next(reversed(path.items()))
            missing = next((each for each in unseen if each not in literals), None)
            if missing is None:
                netlist.where = driver.where
                literals[signal] = driver.build(
                    netlist, *(literals[each] for each in driver.sources)
                )
                if path.popitem()[0] is None:
                    return literals[None]
            elif missing in path:
                raise InputError(
                    f"{driver.where}: the signal {missing!r} depends on itself, in a loop."
                )
            elif missing not in self._drivers:
                raise InputError(f"{driver.where}: nothing drives the signal {missing!r}.")
            else:
                path[missing] = self._drivers[missing], iter(self._drivers[missing].sources)
