"""Where runs take place: in this process, in processes of this machine, or on a Dask cluster."""

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from ..api.parallel import InThisProcess
from ..api.setting import Setting
from ..errors import InputError
from .local_workers import Processes, in_worker

JOBS = Setting("jobs", int, None, "worker processes", at_least=1, at_most=1024)


def executor_for(jobs: int | None, given: Executor | None) -> AbstractContextManager[Executor]:
    if given is not None:
        if jobs is not None:
            raise InputError("Give either jobs or an executor (--jobs or --scheduler), not both.")
        return nullcontext(_Given(given))
    return InThisProcess() if jobs is None else Processes(JOBS.parse(jobs))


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
