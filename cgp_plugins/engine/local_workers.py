"""Worker processes on this machine. Nothing here imports numba, so that they can start first."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from multiprocessing import resource_tracker
from typing import Any

import cloudpickle

from ..errors import WorkerDiedError
from .process import collect_less_often
from .signals import TERMINATIONS


def in_worker(function: Callable[..., Any], /, *arguments: Any, **more: Any) -> Any:
    """An exception that cannot be unpickled would break the pool, and pass for a dead worker."""
    try:
        return function(*arguments, **more)
    except Exception as error:
        try:
            pickle.loads(cloudpickle.dumps(error))
        except Exception:
            stand_in = RuntimeError(f"{type(error).__name__}: {error}")
            for note in getattr(error, "__notes__", ()):
                stand_in.add_note(note)
            raise stand_in.with_traceback(error.__traceback__) from None
        raise


class Processes(ThreadPoolExecutor):
    """Each thread has a pool of one process, since a crash would break a whole shared pool.

    loky's processes do not import the user's script, which therefore needs no `__main__` guard.
    """

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._pools: dict[int, Any] = {}

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **more: Any) -> Future[Any]:
        return super().submit(self._in_own_process, function, *arguments, **more)

    def _in_own_process(self, function: Callable[..., Any], *arguments: Any, **more: Any) -> Any:
        import loky  # A run in one process need not wait for it.

        thread = threading.get_ident()
        if thread not in self._pools:
            _shield_new_workers()
            self._pools[thread] = loky.ProcessPoolExecutor(
                1, initializer=_start_worker, initargs=(os.getpid(),), env={"OMP_NUM_THREADS": "1"}
            )
        try:
            return self._pools[thread].submit(in_worker, function, *arguments, **more).result()
        except BrokenExecutor as error:
            del self._pools[thread]
            raise WorkerDiedError("The worker process died, or ran out of memory.") from error

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait=False, cancel_futures=True)
        for pool in list(self._pools.values()):
            pool.shutdown(kill_workers=True)


def _shield_new_workers() -> None:
    """Keep Ctrl-C from those that this thread starts, even before their `_start_worker` has run."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # Starting it later would undo the mask.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C and its like to the parent, and do not outlive it."""

    def exit_with_parent() -> None:
        if sys.platform == "win32":  # There a process keeps the number of a parent that has died.
            multiprocessing.parent_process().join()
        else:
            while os.getppid() == parent:
                time.sleep(1)
        os._exit(1)

    collect_less_often()
    for number in (signal.SIGINT, *TERMINATIONS):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
