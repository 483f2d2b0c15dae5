"""Call any plugin's function or loss from a kernel.

`filled_in` compiles a template, in which `scalar` stands for the function, and `number` unpacks its
result. `compiled_functions` gives kernels of float64 numbers, and `blockwise` one for a
block of float32 rows, with the signature APPLY.
"""

from ...kernels.templates import filled_in, number
from ...models.blockwise import APPLY, blockwise
from ...models.row_interpreter import compiled_functions

__all__ = ["APPLY", "blockwise", "compiled_functions", "filled_in", "number"]
