"""Set up a process that is ours alone. Nothing here imports numba, so that it can come first."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from multiprocessing import resource_tracker

from .signals import TERMINATIONS


def collect_less_often() -> None:
    """numba and pandas import very many lasting objects, which each collection would visit."""
    gc.set_threshold(200_000)


def shield_new_workers() -> None:
    """Keep Ctrl-C from those that this thread starts, even before their `start_worker` has run."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # Starting it later would undo the mask.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def start_worker(parent: int) -> None:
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
