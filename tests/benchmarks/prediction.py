"""`cgp-plugins predict` on a large file, beside `pandas.read_csv` and `model.predict`."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from cgp_plugins import evolve, make_toolbox, save_model
from tests.benchmarks.harness import compare

COMMAND = "from cgp_plugins.cli.main import main; assert main(['predict', *sys.argv[1:]]) == 0"
LIBRARY = (
    "import pandas, cgp_plugins; "
    "cgp_plugins.load_model(sys.argv[1]).predict(pandas.read_csv(sys.argv[2]))"
)
# Measured inside, since a forked process is charged with its parent's memory.
COST = (
    "peak = open('/proc/self/status').read().split('VmHWM:')[1].split()[0]; "
    "print(time.process_time(), int(peak) / 1024, file=sys.stderr)"
)


def cost(script, *files):
    """Return the CPU seconds and the peak megabytes of a process, its start included."""
    command = [sys.executable, "-c", f"import sys, time; {script}; {COST}", *files]
    done = subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return [float(figure) for figure in done.stderr.split()[-2:]]


def prediction(rounds=3, rows=1_000_000, columns=20):
    x = np.random.default_rng(0).normal(size=(rows, columns)).round(4)
    table = pd.DataFrame(x).add_prefix("x")
    toolbox = make_toolbox(table[:1000].assign(y=x[:1000, 0] * x[:1000, 1] + x[:1000, 2]))
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "model.json"), Path(folder, "rows.csv")
        save_model(evolve(toolbox, seed=0, max_evaluations=2000).model, files[0])
        table.to_csv(files[1], index=False)
        costs = [(cost(COMMAND, *files), cost(LIBRARY, *files)) for _ in range(rounds)]
    for unit, sides in zip(("CPU s", "peak MB"), np.transpose(costs), strict=True):
        label = f"`predict` on {rows:,} x {columns}, beside pandas and `model.predict`, {unit}"
        compare(label, "at most 2", *(side.item for side in sides), rounds)


if __name__ == "__main__":
    prediction()
