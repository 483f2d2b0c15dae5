"""Verilog is not read. Yosys turns it into a netlist, and the error gives the command."""

import shlex
from pathlib import Path
from typing import NoReturn

from cgp_plugins.api import Component, InputError


def refuse_verilog(path: Path) -> NoReturn:
    netlist, flag = path.with_suffix(".blif"), "-sv " * (path.suffix.lower() == ".sv")
    script = f'read_verilog {flag}"{path}"; synth -flatten -auto-top; write_blif "{netlist}"'
    raise InputError(
        f"{path.name} is Verilog. Make a netlist of it with Yosys, and give {netlist} in its "
        f"place:\n    yosys -p {shlex.quote(script)}"
    )


VERILOG = [
    Component(f"*.{suffix}", refuse_verilog, "says how Yosys makes a netlist of Verilog")
    for suffix in ("v", "sv")
]
