"""A model as source text in another language."""

from ...errors import InputError, suggest
from ...programs.model import Model
from .c import to_c
from .dot import to_dot
from .latex import to_latex
from .python import to_python
from .sympy import to_sympy
from .verilog import to_verilog

FORMATS = {
    "python": to_python,
    "sympy": to_sympy,
    "latex": to_latex,
    "c": to_c,
    "verilog": to_verilog,
    "dot": to_dot,
}


def export(model: Model, format: str) -> str:
    """Return the model as python, sympy, latex, c or dot, or a circuit as verilog."""
    if format not in FORMATS:
        raise InputError(f"There is no export format {format!r}. {suggest(format, FORMATS)}")
    return "\n".join(FORMATS[format](model)) + "\n"
