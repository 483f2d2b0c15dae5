"""Call any plugin's function or loss from a kernel.

`filled_in` compiles a template, in which `scalar` stands for the function, and `number` unpacks its
result. `compiled_functions` gives kernels of float64 numbers.
"""

from ...kernels.templates import filled_in, number
from ...models.row_interpreter import compiled_functions

__all__ = ["compiled_functions", "filled_in", "number"]
