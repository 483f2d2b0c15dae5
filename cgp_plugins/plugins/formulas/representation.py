"""Genomes that spell out formulas, with their constants in float64."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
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
    Task,
    lazy,
)

from . import algebra
from .algebra import BRACKET, COLUMN, INDICATOR, POSITIVE_COLUMN, Base, Number, Sum, Term
from .vocabulary import Vocabulary
from .written import genes_of, with_constants

LARGEST_START = 1_000


class Formulas(ExactRepresentation):
    """A formula for each output. Two genes hold each float of its description."""

    name, optimizer = "formula", "formula-search"
    written: Program | None = None
    """The user's own form, if there is one. Then the floats are just its constants."""

    def __init__(
        self, primitives: Primitives, is_positive: Sequence[bool] = (), varies: Sequence[bool] = ()
    ) -> None:
        """`is_positive` and `varies` describe the inputs' training rows. `serve` sets them."""
        super().__init__(primitives)
        self._is_positive, self._varies = list(is_positive), list(varies)

    @property
    def arguments(self) -> dict[str, Any]:
        return {"is_positive": self._is_positive, "varies": self._varies}

    @lazy
    def vocabulary(self) -> Vocabulary:
        inputs = self.columns[0]
        return Vocabulary(self.primitives.functions, inputs, self._is_positive, self._varies)

    @lazy
    def _names(self) -> list[str]:
        return [COLUMN, POSITIVE_COLUMN, INDICATOR, BRACKET, *self.vocabulary.calls]

    def serve(self, task: Task) -> None:
        super().serve(task)
        if task.function_type.value_type is not float or not len(task.train.x):
            raise InputError("Formulas are fitted to a table. For a circuit, use synthesize.")
        if task.complete is not None:
            raise InputError(
                "A formula's constants are fitted anyway. Leave out terms and linear_scaling."
            )
        least, greatest = task.train.x.min(axis=0), task.train.x.max(axis=0)
        self._is_positive, self._varies = (least > 0).tolist(), (least < greatest).tolist()

    def random_genes(self) -> NDArray[np.int32]:
        if self.written is not None:
            count = self.written.inputs - self.primitives.inputs
            return genes_of([random.gauss(0, 1) for _ in range(count)])
        chosen = random.choices(self.vocabulary.columns, k=self.primitives.outputs)
        return self.genes(list(map(algebra.alone, chosen)))

    def genes(self, formulas: Sequence[Sum]) -> NDArray[np.int32]:
        return np.array([each for terms in formulas for each in self._encoded(terms)]).view(
            np.int32
        )

    def _encoded(self, terms: Sum) -> Iterator[float]:
        yield float(len(terms))
        for factors, coefficient in terms:
            yield from (*coefficient, len(factors))
            for (name, arguments, column, category), exponent in factors:
                yield from (*exponent, self._names.index(name), column, category, len(arguments))
                for argument in arguments:
                    yield from self._encoded(argument)

    def formula(self, genes: Any) -> Sum:
        return self.formulas(genes, 1)[0]

    def formulas(self, genes: Any, count: int | None = None) -> list[Sum]:
        try:
            read = iter(np.ascontiguousarray(genes, np.int32).view(float).tolist()).__next__
            return [self._sum(read) for _ in range(count or self.primitives.outputs)]
        except (StopIteration, ValueError, IndexError, OverflowError):
            raise ContractError(
                "an operator made an invalid genome: it spells no formula"
            ) from None

    def _sum(self, read: Any) -> Sum:
        terms = []
        for _ in range(int(read())):
            coefficient, factors = Number(read(), bool(read())), []
            for _ in range(int(read())):
                exponent = Number(read(), bool(read()))
                name, column, category = self._names[int(read())], int(read()), int(read())
                arguments = tuple([self._sum(read) for _ in range(int(read()))])
                factors.append((Base(name, arguments, column, category), exponent))
            terms.append(Term(tuple(factors), coefficient))
        return tuple(terms)

    def read(self, genes: Any) -> None:
        if self.written is None:
            self.formulas(genes)
        elif len(genes) != 2 * (self.written.inputs - self.primitives.inputs):
            raise ContractError("an operator made an invalid genome: it has other constants")

    def reads_as(self, other: Representation) -> bool:
        if self.written != getattr(other, "written", None):
            return False
        return super().reads_as(other) and self.vocabulary.columns == other.vocabulary.columns  # type: ignore[attr-defined]

    def program(self, genes: Any) -> Program:
        if self.written is not None:
            return with_constants(self.written, np.ascontiguousarray(genes, np.int32).view(float))
        return replace(self.vocabulary.program(self.formulas(genes)), is_formula=True)

    def size(self, genes: Any) -> int:
        if self.written is not None:
            return self.written.expanded_size
        return sum(map(algebra.size, self.formulas(genes)))

    def genes_for(self, program: Program) -> NDArray[np.int32]:
        if self.written is not None:
            raise InputError("A form needs no starting values. Leave out the start.")
        inputs = list(map(algebra.alone, self.vocabulary.columns))
        write = partial(self.vocabulary.formulas_of, program, inputs, LARGEST_START)
        formulas = algebra.if_defined(write)
        if formulas is None:
            raise InputError(
                f"Written out, the start is undefined, or has over {LARGEST_START:,} parts. Give "
                "a shorter formula."
            )
        return self.genes(formulas)


FORMULA = Component(Formulas.name, Formulas, "a formula with fitted constants, for formula-search")
