"""The time to load a clean table of a million rows, beside `pandas.read_csv`."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from cgp_plugins.engine.toolbox import Recipe

ROWS = 1_000_000


def tables():
    rng = np.random.default_rng(0)
    yield "5 columns of 17 digits", pd.DataFrame(rng.normal(size=(ROWS, 5))).add_prefix("x")
    short = pd.DataFrame(rng.normal(size=(ROWS, 20)).round(3)).add_prefix("x")
    yield "20 columns of 4 digits", short
    yield "4 columns, one of text", short.iloc[:, :4].assign(x1=rng.choice(["oak", "elm"], ROWS))


def seconds(work):
    start = np.array([time.process_time(), time.perf_counter()])
    work()
    return np.array([time.process_time(), time.perf_counter()]) - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, table in tables():
            table.to_csv(path, index=False)
            ratios = [
                seconds(lambda: Recipe(path, "standard", {})) / seconds(lambda: pd.read_csv(path))
                for _ in range(7)
            ]
            cpu, clock = np.median(ratios, axis=0)
            print(f"{name}: {cpu:.2f} times the CPU time, {clock:.2f} times the time on the clock")


if __name__ == "__main__":
    main()
