"""A progress bar, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[Any], None] | None]:
    """Give a callback for `evolve`. The bar appears with the first call, after any compiling."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    bars: list[Any] = []

    def show(progress: Any) -> None:
        if not bars:
            bars.append(tqdm(total=1000, desc=label, bar_format=layout, leave=False, miniters=0))
        best = progress.best.fitness.values[0]
        note = f"{progress.evaluations:,} evaluations, best {best:.4g}"
        bars[0].set_postfix_str(note, refresh=False)
        bars[0].update(int(1000 * progress.share_used) - bars[0].n)

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()
