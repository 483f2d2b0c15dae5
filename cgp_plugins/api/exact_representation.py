"""What the representations of `formula-search` and `circuit-search` share."""

from ..errors import InputError
from ..kernels.kernel import BoundKernel
from .code import Primitives
from .representation import Representation


class ExactRepresentation(Representation):
    """It spells out the finds of one `optimizer`. It has no kernels, and is scored in float64."""

    optimizer: str
    has_kernels, is_exact = False, True

    def __init__(self, primitives: Primitives) -> None:
        super().__init__(primitives, capacity=0, max_steps=0)

    def decode(self) -> BoundKernel:
        raise InputError(f"The representation {self.name} is for the optimizer {self.optimizer}.")
