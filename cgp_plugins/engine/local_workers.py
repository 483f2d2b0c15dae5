"""Worker processes on this machine. Nothing here imports numba, so that they can start first."""

import os
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from typing import Any

import cloudpickle

from ..errors import WorkerDiedError
from .process import shield_new_workers, start_worker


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
            shield_new_workers()
            self._pools[thread] = loky.ProcessPoolExecutor(
                1, initializer=start_worker, initargs=(os.getpid(),), env={"OMP_NUM_THREADS": "1"}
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
