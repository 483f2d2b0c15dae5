"""A combinational Verilog-2001 module."""

from collections.abc import Iterator

from ...errors import InputError
from ...programs.function import Function
from ...programs.model import Model
from .writer import Writer


class _Verilog(Writer):
    language = "verilog"

    def helper_name(self, function: Function) -> None:
        return None


def to_verilog(model: Model) -> Iterator[str]:
    if model.program.value_type is not bool:
        raise InputError(
            "Only a circuit can be exported as verilog, and this model computes with real "
            "numbers. Choose another format, such as c."
        )
    inputs = [f"x{index}" for index in range(len(model.inputs))]
    outputs = [f"y{index}" for index in range(len(model.targets))]
    code = _Verilog(model, inputs)
    ports = [f"input wire {name}," for name in inputs] + [f"output wire {y}," for y in outputs]
    ports[-1] = ports[-1].removesuffix(",")
    yield "module model ("
    for port, column in zip(ports, (*model.inputs, *model.targets), strict=True):
        yield f"    {port}  // {column.name!a}"
    yield ");"
    yield from (f"    wire {name} = {text};" for name, text in code.parts.items())
    for name, text in zip(outputs, code.results, strict=True):
        yield f"    assign {name} = {text};"
    yield "endmodule"
