"""Write DIR/report.html on a study, with its tables as CSV and LaTeX, figures as PDF and SVG."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the --out of `study` or `tune`")


def execute(arguments: argparse.Namespace) -> int:
    from ..studies.report.page import write_report

    print(write_report(arguments.folder))
    return 0
