"""A progress bar, shown only on a terminal."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[Any], None] | None]:
    """Give a callback for `evolve`. Until the search is under way, the bar tells of compiling."""
    if not sys.stderr.isatty():
        yield None
        return
    from numba.core import event
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    bars: list[Any] = []

    def update(note: str, share: float | None = None) -> None:
        if not bars:
            bars.append(tqdm(total=1000, desc=label, bar_format=_LAYOUT, leave=False, miniters=0))
        bars[0].set_postfix_str(note, refresh=False)
        bars[0].update(0 if share is None else int(1000 * share) - bars[0].n)

    def show(progress: Any) -> None:
        best = progress.best.fitness.values[0]
        update(f"{progress.evaluations:,} evaluations, best {best:.4g}", progress.share_used)

    class Compiling(event.Listener):  # type: ignore[misc]
        count = 0

        def on_start(self, event: Any) -> None:
            pass

        def on_end(self, event: Any) -> None:
            self.count += 1
            update(f"compiling, {self.count} functions so far")

    try:
        with (
            event.install_listener("numba:compile", Compiling()),
            logging_redirect_tqdm([logging.getLogger("cgp_plugins.compiler")]),
        ):
            yield show
    finally:
        for bar in bars:
            bar.close()
