"""Where runs take place: in this process, in processes of this machine, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from ..contracts.setting import Setting
from ..errors import InputError
from ..signals import TERMINATIONS

JOBS = Setting("jobs", int, None, "worker processes", at_least=1, at_most=1024)
_ATTEMPTS = 3

# Plugins in Python draw from the global `random`, which a worker's threads would share.
one_run_at_a_time = threading.RLock()


class WorkerDiedError(RuntimeError):
    """The executor itself can go on, with a new process."""


def executor_for(jobs: int | None, given: Executor | None) -> AbstractContextManager[Executor]:
    if given is not None:
        if jobs is not None:
            raise InputError("Give either jobs or an executor (--jobs or --scheduler), not both.")
        return nullcontext(given)
    return InThisProcess() if jobs is None else Processes(JOBS.parse(jobs))


def outcomes(
    workers: Executor | None, function: Any, calls: Sequence[tuple[Any, ...]]
) -> Iterator[Any]:
    """Yield the result of each call in turn. One whose worker has died is made again."""
    submit = (workers or InThisProcess()).submit
    futures = [submit(function, *arguments) for arguments in calls]
    try:
        for future, arguments in zip(futures, calls, strict=True):
            for _ in range(_ATTEMPTS):
                if not isinstance(future.exception(), WorkerDiedError):
                    break
                future = submit(function, *arguments)
            else:
                raise BrokenExecutor(f"a task has lost its worker {_ATTEMPTS} times in a row")
            yield future.result()
    finally:
        for future in futures:
            future.cancel()


class InThisProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *arguments: Any, **more: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments, **more))
        except (Exception, SystemExit) as error:
            future.set_exception(error)
        return future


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
                1, initializer=_follow, initargs=(os.getpid(),), env={"OMP_NUM_THREADS": "1"}
            )
        try:
            return self._pools[thread].submit(function, *arguments, **more).result()
        except BrokenExecutor as error:
            del self._pools[thread]
            raise WorkerDiedError("The worker process died, or ran out of memory.") from error

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait=False, cancel_futures=True)
        for pool in list(self._pools.values()):
            pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leave Ctrl-C and its like to the parent, and do not outlive it."""

    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    for number in (signal.SIGINT, *TERMINATIONS):
        signal.signal(number, signal.SIG_IGN)
    if os.getppid() == parent:  # Windows starts a virtual environment's Python through a launcher.
        threading.Thread(target=exit_with_parent, daemon=True).start()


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
        yield client.get_executor(pure=False)
