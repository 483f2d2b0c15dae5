"""Print a stored model as code, a formula or a graph."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model.json")
    formats = "python, sympy, latex, c, dot or, for a circuit, verilog"
    parser.add_argument("--format", required=True, metavar="FORMAT", help=formats)


def execute(arguments: argparse.Namespace) -> int:
    from ..models.exports import export
    from ..models.storage import load_model

    print(export(load_model(arguments.model), arguments.format).rstrip("\n"))
    return 0
