"""Compile on a second core what a run will need later, while the run compiles what it needs now."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from ..kernels.kernel import Kernel, KernelCalledError, kernels_listed, log, on_compiling
from .local_workers import Processes


@contextmanager
def compiling_ahead(warm_up: Callable[[], Any]) -> Iterator[None]:
    """If a kernel is missing from the disk cache, have a helper add those of `warm_up` to it.

    Nothing waits for the helper, so the run is the same if it fails.
    """
    with Processes(1) as helper:

        @cache
        def start() -> None:
            import loky  # A run that compiles nothing need not wait for it.

            if loky.cpu_count() > 1:
                helper.submit(_compile_backwards, warm_up)

        token = on_compiling.set(start)
        try:
            yield
        finally:
            on_compiling.reset(token)


def _compile_backwards(warm_up: Callable[[], Any]) -> None:
    """The run takes these kernels in their order, so the two processes meet in the middle."""
    listed: list[tuple[Kernel, Any]] = []
    log.disabled = True  # The run has given the notice.
    token = kernels_listed.set(listed)
    with suppress(KernelCalledError):
        warm_up()
    kernels_listed.reset(token)
    for kernel, signature in reversed(listed):
        kernel.compile(signature)
