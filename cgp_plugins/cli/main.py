"""`cgp-plugins`: parse the arguments, run one command, and report mistakes without a traceback."""

import argparse
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import Any

from ..errors import ContractError, InputError
from . import export, plugins, predict, report, run, study, tune

INTERRUPTED = 130


def program() -> int:
    """Run as a process of its own."""
    # numba and pandas import very many lasting objects, which each collection would visit.
    gc.set_threshold(200_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="cgp-plugins", description="Cartesian and Boolean genetic programming."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (run, predict, export, study, tune, report, plugins):
        name, summary = command.__name__.rpartition(".")[2], command.__doc__
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(execute=command.execute)
        command.add_arguments(subparser)
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name must not cost the result.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return arguments.execute(arguments)
    except InputError as error:
        print(f"cgp-plugins: {error}", file=sys.stderr)
        return 2
    except ContractError as error:
        print(
            f"cgp-plugins: {str(error).rstrip('.')}.",
            *getattr(error, "__notes__", ()),
            file=sys.stderr,
        )
        return 1
    except BrokenExecutor as error:
        print(
            f"cgp-plugins: The workers are gone: {error}. Run it again to go on.", file=sys.stderr
        )
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Whoever read the output, such as `head`, has had enough. Python would flush it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _show_warning(message: Any, *where: Any, **more: Any) -> None:
    print(f"Note: {message}", file=sys.stderr)
