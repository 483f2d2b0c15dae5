"""A combinational Verilog-2001 module."""

from collections.abc import Iterator

from ...errors import InputError
from ..model import Model
from .writer import Writer


class _Verilog(Writer):
    language = "verilog"

    def helper_name(self, name: str) -> None:
        return None


def to_verilog(model: Model) -> Iterator[str]:
    if model.program.value_type is not bool:
        raise InputError("Only a circuit can be exported as verilog.")
    inputs = [f"x{index}" for index in range(len(model.inputs))]
    outputs = [f"y{index}" for index in range(len(model.targets))]
    code = _Verilog(model, inputs)
    # ABC reads only this older way of declaring ports and wires.
    yield f"module model ({', '.join(inputs + outputs)});"
    ports = [f"input {name};" for name in inputs] + [f"output {name};" for name in outputs]
    for port, column in zip(ports, (*model.inputs, *model.targets), strict=True):
        yield f"    {port}  // {column.name!a}"
    yield from (f"    wire {name};" for name in code.parts)
    yield from (f"    assign {name} = {text};" for name, text in code.parts.items())
    for name, text in zip(outputs, code.results, strict=True):
        yield f"    assign {name} = {text};"
    yield "endmodule"
