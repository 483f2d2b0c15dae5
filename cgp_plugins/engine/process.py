"""Set up a process that is ours alone. Nothing here imports numba, so that it can come first."""

import gc


def collect_less_often() -> None:
    """numba and pandas import very many lasting objects, which each collection would visit."""
    gc.set_threshold(200_000)
