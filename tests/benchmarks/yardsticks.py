"""The hard-wired loops, called as their own scripts call them, but a few seeds at a time."""

import importlib
import sys
import time

import numpy as np

from .harness import SHARED

FOLDER = SHARED / "yardsticks"


def _loop(name):
    sys.dont_write_bytecode = True
    sys.path.append(str(FOLDER))
    return importlib.import_module(name)


def cgp(workload, seeds):
    loop = _loop("cgp")
    x, y, nodes, generations = loop.workload(workload)
    arguments = np.ascontiguousarray(x, np.float32), y.astype(np.float32), nodes
    loop.run(*arguments, 2, 0)
    start = time.process_time()
    for seed in seeds:
        loop.run(*arguments, generations, seed)
    return 4 * generations * len(seeds) / (time.process_time() - start)


def trees(problem, seeds):
    loop = _loop("boolean")
    table = loop.truth_table(problem)
    loop.run(*table, 100, 0, 200)
    start = time.process_time()
    spent = sum(loop.run(*table, 100, seed, 100_000) for seed in seeds)
    return spent / (time.process_time() - start)
