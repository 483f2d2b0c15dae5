"""A circuit as a Verilog module that can take the place of the one that it came from."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cgp_plugins.api import Column, Model, cell_rules

from .netlist import XOR, Netlist
from .ports import bit_of, wire_names

# Those of Verilog and of SystemVerilog. As names, they have to be escaped.
_KEYWORDS = frozenset(
    """
    accept_on alias always always_comb always_ff always_latch and assert assign assume automatic
    before begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell
    chandle checker class clocking cmos config const constraint context continue cover covergroup
    coverpoint cross deassign default defparam design disable dist do edge else end endcase
    endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface
    endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable endtask
    enum event eventually expect export extends extern final first_match for force foreach forever
    fork forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins
    illegal_bins implements implies import incdir include initial inout input inside instance int
    integer interconnect interface intersect join join_any join_none large let liblist library local
    localparam logic longint macromodule matches medium modport module nand negedge nettype new
    nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter pmos
    posedge primitive priority program property protected pull0 pull1 pulldown pullup
    pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime
    ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always
    s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal showcancelled
    signed small soft solve specify specparam static string strong strong0 strong1 struct super
    supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
    timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union
    unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait
    wait_order wand weak weak0 weak1 while wildcard wire with within wone wor wreal xnor xor
    """.split()  # noqa: SIM905 (a list would take 250 lines)
)


class _Port(NamedTuple):
    name: str
    range: str
    """Such as "[7:0] ", or nothing for a single bit."""
    is_input: bool


def verilog_lines(model: Model, netlist: Netlist) -> Iterator[str]:
    columns, count = (*model.inputs, *model.targets), len(model.inputs)
    names = cell_rules.column_names(_writable(each.name) for each in columns)
    ports, signals = _ports(names, columns, count)
    wires = wire_names("t", len(netlist.gates), [port.name for port in ports])
    literals = ["1'b0", "1'b1"]
    for name in signals[:count] + wires:
        literals += [name, f"~{name}"]
    module = _identifier(_writable(model.name or "model"))
    # ABC reads only this older way of declaring ports and wires.
    yield f"module {module} ({', '.join(_identifier(port.name) for port in ports)});"
    for port in ports:
        yield f"    {'input' if port.is_input else 'output'} {port.range}{_identifier(port.name)};"
    for name in wires:
        yield f"    wire {name};"
    for name, (a, b, kind) in zip(wires, netlist.gates, strict=True):
        operator = "^" if kind == XOR else "&"
        yield f"    assign {name} = {literals[a]} {operator} {literals[b]};"
    for name, literal in zip(signals[count:], netlist.outputs, strict=True):
        yield f"    assign {name} = {literals[literal]};"
    yield "endmodule"


def _writable(name: str) -> str:
    """An escaped name is printable ASCII without spaces, and the preprocessor still reads it."""
    return re.sub(r'[^!-~]|[`"]|/(?=[/*])', "_", name.removeprefix("\\")) or "_"


def _identifier(name: str) -> str:
    is_simple = re.fullmatch(r"[A-Za-z_][\w$]*", name) and name not in _KEYWORDS
    return name if is_simple else f"\\{name} "


def _ports(
    names: Sequence[str], columns: Sequence[Column], inputs: int
) -> tuple[list[_Port], list[str]]:
    """Return the ports, and what stands for each column. A bus comes where its first bit does."""
    ranges = _ranges(names, columns, inputs)
    ports: dict[str, _Port] = {}
    signals = []
    for place, name in enumerate(names):
        if (bit := bit_of(name)) and bit[0] in ranges:
            ports.setdefault(bit[0], _Port(bit[0], ranges[bit[0]], place < inputs))
            signals.append(f"{_identifier(bit[0])}[{bit[1]}]")
        else:
            ports[name] = _Port(name, "", place < inputs)
            signals.append(_identifier(name))
    return list(ports.values()), signals


def _ranges(names: Sequence[str], columns: Sequence[Column], inputs: int) -> dict[str, str]:
    """Bits form a bus if their numbers have no gap, they go one way, and its name is free."""
    buses: dict[str, list[tuple[int, int, bool]]] = {}
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        if bit := bit_of(name):
            significance = bit[1] if column.significance is None else column.significance
            buses.setdefault(bit[0], []).append((significance, bit[1], place < inputs))
    taken, ranges = Counter(names), {}
    for name, bits in buses.items():
        _, numbers, sides = zip(*sorted(bits), strict=True)
        has_gap = abs(numbers[-1] - numbers[0]) + 1 != len(numbers)
        if not (has_gap or taken[name] or len(set(sides)) > 1):
            ranges[name] = f"[{numbers[-1]}:{numbers[0]}] "
    return ranges
