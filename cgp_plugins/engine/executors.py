"""Where runs take place: in this process, in processes of this machine, or on a Dask cluster."""

import logging
import os
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import cloudpickle

from ..api.parallel import InThisProcess, WorkerDiedError
from ..api.setting import Setting
from ..errors import InputError
from .process import start_worker

JOBS = Setting("jobs", int, None, "worker processes", at_least=1, at_most=1024)


def executor_for(jobs: int | None, given: Executor | None) -> AbstractContextManager[Executor]:
    if given is not None:
        if jobs is not None:
            raise InputError("Give either jobs or an executor (--jobs or --scheduler), not both.")
        return nullcontext(_Given(given))
    return InThisProcess() if jobs is None else Processes(JOBS.parse(jobs))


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


class _Given(Executor):
    """The caller's executor, which fails as ours do."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **more: Any) -> Future[Any]:
        try:
            return self._executor.submit(in_worker, function, *arguments, **more)
        except (TypeError, pickle.PicklingError):
            raise
        except Exception as error:  # Each executor has its own way to say that it is closed.
            raise BrokenExecutor(f"the executor takes no more tasks ({error})") from error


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


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. In the clone: pip install ".[dask]"') from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"There is no Dask scheduler at {address!r}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        finally:
            if client.status != "running":  # Closing would log its search for the scheduler.
                logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
