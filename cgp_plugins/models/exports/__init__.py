"""A model as source text in another language."""

from typing import Any

from ...errors import InputError, suggest
from ...programs.model import model_of
from .c import to_c
from .dot import to_dot
from .latex import to_latex
from .netlists import to_aiger, to_ascii_aiger, to_blif
from .python import to_python
from .sympy import to_sympy
from .verilog import to_verilog

FORMATS: dict[str, Any] = {
    "python": to_python,
    "sympy": to_sympy,
    "latex": to_latex,
    "c": to_c,
    "verilog": to_verilog,
    "dot": to_dot,
    "blif": to_blif,
    "aiger": to_aiger,
    "aag": to_ascii_aiger,
}


def export(model: object, format: str) -> Any:
    """Return the model as python, sympy, latex, c or dot, or a circuit as verilog, blif or aag.

    These are text. A circuit as aiger is bytes.
    """
    model = model_of(model, "export(model, format)")
    if format not in FORMATS:
        raise InputError(f"There is no export format {format!r}. {suggest(format, FORMATS)}")
    written = FORMATS[format](model)
    return written if isinstance(written, bytes) else "\n".join(written) + "\n"
