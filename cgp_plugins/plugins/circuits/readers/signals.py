"""What the readers of netlists share: from named signals, in any order, to a truth table."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cgp_plugins.api import InputError, cell_rules

from ..netlist import Netlist
from ..table import TruthTable, bits_of, check_size

MAX_GATES = 10_000
MAX_NETLIST_GATES = 30_000


def check_gates(count: int, where: str) -> None:
    if count > MAX_NETLIST_GATES:
        raise InputError(
            f"{where}: a netlist has at most {MAX_NETLIST_GATES:,} gates. Shrink it first, as "
            "ABC does with dc2."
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
        check_size(len(self.inputs), where=f"{where}: ")

    def drives(self, signal: Hashable) -> bool:
        return signal in self._drivers

    def drive(self, signal: Hashable, driver: Driver) -> None:
        if earlier := self._drivers.get(signal):
            raise InputError(
                f"{driver.where}: the signal {signal!r} is driven twice, first at {earlier.where}."
            )
        self._drivers[signal] = driver

    def table(
        self, where: str, input_names: Sequence[str], output_names: Sequence[str]
    ) -> TruthTable:
        check_size(len(self.inputs), len(self.outputs), f"{where}: ")
        netlist = _BoundedNetlist(len(self.inputs))
        literals: dict[Hashable, int] = {}
        outputs = [self._literal(each, netlist, literals) for each in self.outputs]
        circuit = netlist.giving(outputs).program()
        x = bits_of(np.arange(2 ** len(self.inputs)), len(self.inputs))
        table = TruthTable(
            x,
            circuit(x),
            None,
            cell_rules.column_names(input_names),
            cell_rules.column_names(output_names),
        )
        return table.changed(circuit=circuit)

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
