"""Print a stored model as code, a formula or a graph."""

import argparse
import io
import sys

from ..errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model.json")
    formats = "python, sympy, latex, c, dot or, for a circuit, verilog, blif, aiger or aag"
    parser.add_argument("--format", required=True, metavar="FORMAT", help=formats)


def execute(arguments: argparse.Namespace) -> int:
    from ..engine.exporting import export
    from ..engine.saving.model_files import load_model

    written = export(load_model(arguments.model), arguments.format)
    if isinstance(written, str):
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="\n")  # AIGER's tools refuse the line ends of Windows.
        print(written.rstrip("\n"))
    elif sys.stdout.isatty():
        raise InputError("AIGER is binary. Send it to a file with > NAME.aig, or use --format aag.")
    else:
        sys.stdout.buffer.write(written)
    return 0
