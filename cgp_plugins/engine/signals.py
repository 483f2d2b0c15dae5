"""The signals that ask a process to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# What schedulers and closing terminals send. Windows has no SIGHUP.
TERMINATIONS = tuple(
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)
)


@contextmanager
def deferred_stops() -> Iterator[list[int]]:
    """Hold back Ctrl-C and its like until the block ends, and list them. A second one is let in."""
    caught: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, *TERMINATIONS)}
    held = [each for each in handlers if is_main and handlers[each] not in (None, signal.SIG_IGN)]

    def release() -> None:
        for number in held:
            signal.signal(number, handlers[number])

    def hold(number: int, frame: object) -> None:
        caught.append(number)
        release()

    for number in held:
        signal.signal(number, hold)
    try:
        yield caught
    finally:
        release()
    if caught:
        signal.raise_signal(caught[0])
