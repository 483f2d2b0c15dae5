"""`on_genes`: a mutation in Python that takes the bare array of genes."""

import sys
from collections.abc import Callable
from functools import update_wrapper
from typing import Any

from ...api.individual import Individual
from ...api.representation import as_genes
from ...errors import ContractError


class GeneMutation:
    """It is an ordinary DEAP mutation too. The loop goes past that, and makes no individual."""

    # DEAP copies the `__dict__` into the slot, where the function would not pickle.
    __slots__ = ("__dict__", "function")

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function, updated=())
        self.function = vars(self).pop("__wrapped__")

    def __call__(self, individual: Individual, *arguments: Any, **more: Any) -> tuple[Individual]:
        returned = self.function(individual.genes, *arguments, **more)
        if returned is not None:
            individual.genes = checked_genes(returned)
        individual.fitness.wvalues = ()
        return (individual,)

    def __reduce__(self) -> Any:
        # As a decorator it has taken its function's name, by which pickle would look for that.
        name = getattr(self, "__qualname__", "")
        is_named = getattr(sys.modules.get(self.__module__), name, None) is self
        return name if is_named else (GeneMutation, (self.function,))


def on_genes(function: Callable[..., Any]) -> GeneMutation:
    """Make a mutation of `function(genes)`, which edits a NumPy array in place, or returns one.

    The array is only lent for the call.
    """
    return GeneMutation(function)


def checked_genes(returned: Any) -> Any:
    try:
        return as_genes(returned).copy()
    except (TypeError, ValueError, OverflowError):
        message = f"a mutation on genes must return None or the genes, not {returned!r:.60}"
        raise ContractError(message) from None
