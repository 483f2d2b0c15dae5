"""`cgp-plugins`: parse the arguments, run one command, and report mistakes without a traceback."""

import argparse
import errno
import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from ..engine.process import collect_less_often
from ..engine.signals import TERMINATIONS
from ..errors import ContractError, InputError
from . import export, fit, plugins, predict, report, run, study, synthesize, tune

INTERRUPTED = 130
# Any other OSError is more likely a plugin's, and keeps its traceback.
_FILE_FAULTS = {
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EROFS,
    errno.EIO,
    errno.EACCES,
    errno.EPERM,
    errno.EISDIR,
}


def program() -> int:
    """Run as a process of its own."""
    collect_less_often()
    for number in TERMINATIONS:
        if signal.getsignal(number) is signal.SIG_DFL:  # `nohup` has its SIGHUP ignored.
            signal.signal(number, signal.default_int_handler)
    try:
        return main()
    finally:
        gc.freeze()
        _drop_unwritten_output()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="cgp-plugins", description="Cartesian and Boolean genetic programming."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (fit, synthesize, run, predict, export, study, tune, report, plugins):
        name, summary = command.__name__.rpartition(".")[2], command.__doc__
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(execute=command.execute)
        command.add_arguments(subparser)
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal shows what it can, and a name that it cannot must not cost the result.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with warnings.catch_warnings(), _showing_what_is_read():
            warnings.showwarning = _show_warning
            status = arguments.execute(arguments)
        print(end="", flush=True)
        return status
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
        return 0  # Whoever read the output, such as `head`, has had enough.
    except OSError as error:
        if error.errno not in _FILE_FAULTS:
            raise
        place = error.filename2 or error.filename or "the output"
        print(f"cgp-plugins: {error.strerror}: {place}.", file=sys.stderr)
        return 2


@contextmanager
def _showing_what_is_read() -> Iterator[None]:
    log, handler = logging.getLogger("cgp_plugins.tables"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def _drop_unwritten_output() -> None:
    """Python would try again as it exits, and fail with a traceback."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _show_warning(message: Any, *where: Any, **more: Any) -> None:
    print(f"Note: {message}", file=sys.stderr)
