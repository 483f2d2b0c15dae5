"""Print a stored model as code, a formula or a graph."""

import argparse
import io
import sys

from ..errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model.json")
    formats = "such as python, latex or c; `cgp-plugins plugins exports` lists them"
    parser.add_argument("--format", required=True, metavar="FORMAT", help=formats)


def execute(arguments: argparse.Namespace) -> int:
    from ..engine.exporting import export
    from ..engine.model_files import load_model

    written = export(load_model(arguments.model), arguments.format)
    if isinstance(written, str):
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="\n")  # Some tools refuse the line ends of Windows.
        print(written.rstrip("\n"))
    elif sys.stdout.isatty():
        raise InputError(f"The format {arguments.format} is binary. Send it to a file with > FILE.")
    else:
        sys.stdout.buffer.write(written)
    return 0
