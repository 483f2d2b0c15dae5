"""`export`: a model as source text, in any format that a plugin offers."""

from typing import Any

from ..models.model import model_of
from .registry import registry


def export(model: object, format: str) -> Any:
    """Return the model as python, sympy, latex, c, dot or deap, or a circuit as a netlist.

    verilog, blif and aag are text too, and aiger is bytes. Plugins may offer further formats.
    """
    model = model_of(model, "export(model, format)")
    written = registry().find("export", format).build(model)
    return written if isinstance(written, str | bytes) else "\n".join(written) + "\n"
