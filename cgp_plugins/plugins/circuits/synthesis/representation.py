"""Genomes that list the gates of a netlist."""

import random
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import (
    Component,
    ContractError,
    ExactRepresentation,
    InputError,
    Primitives,
    Program,
    Representation,
    Setting,
    Task,
    lazy,
)

from ..netlist import XOR, Netlist

_RECENT = 12


class Netlists(ExactRepresentation):
    """The genes are those of a `Netlist`, and the size is its number of gates."""

    name = "netlist"
    optimizer = "circuit-search"

    def __init__(self, primitives: Primitives, xor: bool) -> None:
        super().__init__(primitives)
        self.has_xor = xor

    @property
    def arguments(self) -> dict[str, Any]:
        return {"xor": self.has_xor}

    def serve(self, task: Task) -> None:
        super().serve(task)
        if not hasattr(task, "max_depth"):  # Any package's circuits have one.
            raise InputError(
                "A circuit is made for a truth table. For a table of numbers, use fit."
            )
        if tuple(each.name for each in self.primitives.functions) != task.default_functions:
            raise InputError(
                "A netlist has all gates of two inputs, and free inverters. Leave out `functions`. "
                "To do without XOR and XNOR, set xor=false."
            )

    def random_genes(self) -> list[int]:
        return random.choices(range(2 * self.primitives.inputs + 2), k=self.primitives.outputs)

    def netlist(self, genes: Any) -> Netlist:
        return self._recent(np.asarray(genes, np.int32).tobytes())

    @lazy
    def _recent(self) -> Callable[[bytes], Netlist]:
        """A run asks for the program and the size of one genome many times."""
        return lru_cache(_RECENT)(self._decoded)

    def _decoded(self, data: bytes) -> Netlist:
        inputs, outputs, _ = self.primitives
        genes = np.frombuffer(data, np.int32)
        try:
            if (
                len(genes) < outputs
                or genes.min() < 0
                or genes[outputs + 2 :: 3].max(initial=0) > XOR
            ):
                raise ValueError
            return Netlist.from_genes(genes, inputs, outputs, self.has_xor)
        except (ValueError, IndexError):
            raise ContractError("an operator made an invalid genome: it is no netlist") from None

    def read(self, genes: Any) -> None:
        self.netlist(genes)

    def reads_as(self, other: Representation) -> bool:
        return super().reads_as(other) and getattr(other, "has_xor", None) == self.has_xor

    def program(self, genes: Any) -> Program:
        return self.netlist(genes).program()

    def size(self, genes: Any) -> int:
        return len(self.netlist(genes).gates)

    def gates_and_depth(self, genes: Any) -> tuple[int, int]:
        netlist = self.netlist(genes)
        return len(netlist.gates), netlist.depth

    def genes_for(self, program: Program) -> NDArray[np.int32]:
        return Netlist.of(program, self.has_xor).genes()


NETLIST = Component(
    Netlists.name,
    Netlists,
    "gates of two inputs with free inverters, for circuit-search",
    settings=[Setting("xor", bool, True, "whether XOR and XNOR are gates", tune=False)],
)
