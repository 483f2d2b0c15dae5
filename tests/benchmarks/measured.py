"""Which formula `fit` chooses on measured tables whose law is known.

Usage: python -m tests.benchmarks.measured [TABLE.csv] [NAME]..., where the table lists the cases.
Each is run through the command line with default settings, and judged by its printed formula.
"""

import io
import json
import runpy
import sys
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd

from cgp_plugins.cli.main import main as command

from .data import SHARED

CASES = SHARED / "data/measured/cases.csv"


def chosen(rows, *options):
    """Return the right side of the formula that is chosen for the last column."""
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as output:
        path = Path(folder, "rows.csv")
        rows.to_csv(path, index=False)
        command(["fit", str(path), "--target", rows.columns[-1], "--seed=0", "--json", *options])
    return json.loads(output.getvalue())["expression"].splitlines()[-1].partition(" = ")[2]


def main(*names):
    judge = runpy.run_path(str(SHARED / "yardsticks/measured.py"))
    table = CASES
    if names and names[0].endswith(".csv"):
        table, *names = names
    # Loading the compiled code is no part of any case's time.
    x = np.linspace(1, 2, 50)
    chosen(pd.DataFrame({"x": x, "y": x % 0.13}), "--max-evaluations=200000")
    verdicts, times = Counter(), []
    for case in judge["cases"](table):
        if names and case["name"] not in names:
            continue
        rows = judge["table"](case)
        start = time.process_time()
        text = chosen(rows)
        times.append(time.process_time() - start)
        verdict = judge["verdict"](text, case, rows)
        verdicts[verdict] += 1
        print(f"{case['name']:21} {verdict:10} {times[-1]:4.1f} s  {text:.200}", flush=True)
    laws, good = verdicts["law"], verdicts["law"] + verdicts["sound"]
    print(f"Of {len(times)} choices, {laws} are the law, and {good} are the law or sound.")
    print(f"CPU seconds: median {np.median(times):.1f}, most {max(times):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
