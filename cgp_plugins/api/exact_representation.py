"""A representation for an optimizer that searches on structures of its own."""

from ..errors import InputError
from ..kernels.kernel import BoundKernel
from .code import Primitives
from .representation import Representation


class ExactRepresentation(Representation):
    """Genomes that only one optimizer makes. They have no kernels, and are scored in float64.

    A subclass names that `optimizer`, and defines `random_genes`, `program`, `size` and `read`,
    which raises a `ContractError` for genes that mean nothing. `genes_for` lets it take starts.
    """

    optimizer: str
    has_kernels = False
    is_exact = True

    def __init__(self, primitives: Primitives) -> None:
        super().__init__(primitives, capacity=0, max_steps=0)

    def decode(self) -> BoundKernel:
        raise InputError(f"The representation {self.name} is for the optimizer {self.optimizer}.")
