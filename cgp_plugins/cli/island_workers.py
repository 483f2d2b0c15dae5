"""Start the workers of islands before the command loads numba, so that all load it at once."""

import argparse
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib import import_module


@contextmanager
def island_workers(arguments: argparse.Namespace) -> Iterator[Executor | None]:
    """Give processes that serve all the runs, or None if `evolve` is to see to the options."""
    try:
        jobs, islands = int(arguments.jobs), int(arguments.islands)
    except (TypeError, ValueError):
        jobs = islands = 0
    if islands < 2 or not 1 <= jobs <= (os.cpu_count() or 1):
        yield None
        return
    from ..engine.local_workers import Processes  # `--help` need not wait for multiprocessing.

    with Processes(min(jobs, islands)) as workers:
        for _ in range(min(jobs, islands)):
            workers.submit(_load_engine)
        yield workers


def _load_engine() -> None:
    import_module("cgp_plugins.engine.evolution")
