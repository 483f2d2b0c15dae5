"""A circuit as a netlist: in Verilog, BLIF or AIGER."""

import re
from collections.abc import Iterator

from cgp_plugins.api import Component, InputError, Model, cell_rules

from .netlist import FALSE, TRUE, XOR, Netlist
from .ports import ORDER_NOTE, has_ordered_buses, wire_names
from .verilog import verilog_lines

# In BLIF, # starts a comment, and a backslash at the end of a line continues it.
_NOT_IN_BLIF = r"[\s#]|\\$"
_NOT_IN_AIGER = r"^\s|\s$"


def check_is_circuit(model: Model, format: str) -> None:
    if model.program.value_type is not bool:
        raise InputError(
            f"Only a circuit can be exported as {format}, and this model computes with real "
            "numbers. Choose another format, such as c."
        )


def _written(name: str, unwritable: str) -> str:
    word = re.sub(unwritable, "_", name) or "_"
    return "".join(each if each.isprintable() else "_" for each in word)


def _ports(model: Model, netlist: Netlist, unwritable: str) -> tuple[list[str], list[str]]:
    """Change no name that the format can hold, since tools match ports by name.

    An output shares an input's name only if it is that input.
    """
    words = [_written(each.name, unwritable) for each in (*model.inputs, *model.targets)]
    names = cell_rules.column_names(words)
    count = netlist.inputs
    outputs = [
        word
        if 1 < literal <= 2 * count and literal % 2 == 0 and names[literal // 2 - 1] == word
        else name
        for word, name, literal in zip(words[count:], names[count:], netlist.outputs, strict=True)
    ]
    return names[:count], outputs


def to_verilog(model: Model) -> Iterator[str]:
    check_is_circuit(model, "verilog")
    return verilog_lines(model, Netlist.of(model.program))


def to_blif(model: Model) -> Iterator[str]:
    check_is_circuit(model, "blif")
    netlist = Netlist.of(model.program)
    inputs, outputs = _ports(model, netlist, _NOT_IN_BLIF)
    names = ["", *inputs, *wire_names("n", len(netlist.gates), inputs + outputs)]
    if has_ordered_buses(model):
        yield f"# {ORDER_NOTE}"
    yield f".model {_written(model.name or 'model', _NOT_IN_BLIF)}"
    yield f".inputs {' '.join(inputs)}\n.outputs {' '.join(outputs)}"
    for name, (a, b, kind) in zip(names[1 + netlist.inputs :], netlist.gates, strict=True):
        yield f".names {names[a // 2]} {names[b // 2]} {name}"
        yield "01 1\n10 1" if kind == XOR else f"{~a & 1}{~b & 1} 1"
    for name, literal in zip(outputs, netlist.outputs, strict=True):
        if literal in (FALSE, TRUE):
            yield f".names {name}"
            if literal == TRUE:
                yield "1"
        elif name != names[literal // 2]:
            yield f".names {names[literal // 2]} {name}\n{~literal & 1} 1"
    yield ".end"


def to_aiger(model: Model) -> bytes:
    """The binary form, which is the one that ABC reads. An XOR is three ANDs."""
    netlist, header, symbols = _and_inverter_graph(model)
    gaps = bytearray()
    for node, (low, high, _) in enumerate(netlist.gates, netlist.inputs + 1):
        for gap in (2 * node - high, high - low):
            while gap > 127:
                gaps.append(128 | gap & 127)
                gap >>= 7
            gaps.append(gap)
    opening = "\n".join([f"aig {header}", *map(str, netlist.outputs), ""])
    return opening.encode() + gaps + "\n".join([*symbols, ""]).encode()


def to_ascii_aiger(model: Model) -> Iterator[str]:
    netlist, header, symbols = _and_inverter_graph(model)
    yield f"aag {header}"
    yield from map(str, (*range(2, 2 * netlist.inputs + 2, 2), *netlist.outputs))
    for node, (low, high, _) in enumerate(netlist.gates, netlist.inputs + 1):
        yield f"{2 * node} {high} {low}"
    yield from symbols


def _and_inverter_graph(model: Model) -> tuple[Netlist, str, list[str]]:
    check_is_circuit(model, "aiger")
    netlist = Netlist.of(model.program, has_xor=False)
    inputs, gates = netlist.inputs, len(netlist.gates)
    sides = zip("io", _ports(model, netlist, _NOT_IN_AIGER), strict=True)
    symbols = [f"{side}{at} {name}" for side, names in sides for at, name in enumerate(names)]
    if model.name:  # The format has no place for it but the comment.
        symbols += ["c", f"module {_written(model.name, _NOT_IN_BLIF)}"]
        if has_ordered_buses(model):
            symbols.append(ORDER_NOTE)
    return netlist, f"{inputs + gates} {inputs} 0 {len(netlist.outputs)} {gates}", symbols


EXPORTS = (
    Component("verilog", to_verilog, "a circuit as a Verilog module"),
    Component("blif", to_blif, "a circuit as a BLIF netlist"),
    Component("aiger", to_aiger, "a circuit as a binary AIGER file"),
    Component("aag", to_ascii_aiger, "a circuit as an AIGER file in text"),
)
