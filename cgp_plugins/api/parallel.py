"""Independent calls on a run's workers, with their results in order."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from typing import Any

from ..errors import WorkerDiedError

_ATTEMPTS = 3

# Plugins in Python draw from the global `random`, which a worker's threads would share.
one_run_at_a_time = threading.RLock()


class InThisProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *arguments: Any, **more: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments, **more))
        except (Exception, SystemExit) as error:
            future.set_exception(error)
        return future


def in_parallel(
    workers: Executor | None, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]
) -> Iterator[Any]:
    """Yield the function's result for each tuple of arguments, on the workers if there are any.

    A call may make runs of its own. One whose worker has died is made again.
    """
    return outcomes(workers, _alone, [(function, *arguments) for arguments in calls])


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with one_run_at_a_time:
        return function(*arguments)


def outcomes(
    workers: Executor | None, function: Any, calls: Sequence[tuple[Any, ...]]
) -> Iterator[Any]:
    """Yield the result of each call in turn. One whose worker has died is made again."""
    submit = (workers or InThisProcess()).submit
    futures = [submit(function, *arguments) for arguments in calls]
    try:
        for future, arguments in zip(futures, calls, strict=True):
            for _ in range(_ATTEMPTS):
                if not _has_lost_its_worker(future):
                    break
                future = submit(function, *arguments)
            else:
                raise BrokenExecutor(f"a task has lost its worker {_ATTEMPTS} times in a row")
            yield future.result()
    finally:
        for future in futures:
            future.cancel()


def _has_lost_its_worker(future: Future[Any]) -> bool:
    try:
        error = future.exception()
    except CancelledError:  # This is how Dask tells of a scheduler that has gone away.
        raise BrokenExecutor("the executor has cancelled a task") from None
    # Dask has tried several workers by then. It need not be installed, so it goes by name.
    if type(error).__name__ == "KilledWorker":
        raise BrokenExecutor("a task has lost its worker several times in a row") from error
    return isinstance(error, WorkerDiedError)
