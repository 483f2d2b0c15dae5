"""Gates from `synthesize`, beside the IWLS contest, a hard-wired C program, ABC and EvoApproxLib.

Usage: python -m tests.benchmarks.circuits [SECTION]... Each run has one core.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import pandas as pd

from cgp_plugins import evolve, make_toolbox
from tests.netlists import array_multiplier

from .data import SHARED
from .harness import header, peak_megabytes, show

CONTEST, HARD, EPFL = (SHARED / "data" / name for name in ("contest", "contest-2025", "epfl"))


def each(function, *arguments):
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, *arguments))


def ours(problem, seconds, seed=0, start=None, **settings):
    toolbox = make_toolbox(problem, "circuit-search", **settings)
    result = evolve(toolbox, seed=seed, max_seconds=seconds, start=start)
    assert result.train_fitness == 0
    return result.details | {"moves_per_second": result.evaluations / result.seconds}


def yardstick(path, seconds):
    words = max(1, len(path.read_text().split()[0]) // 64)
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).parent / "yardsticks/circuits.c", Path(folder, "circuits")
        flags = ["-O3", "-march=native", f"-DWORDS={words}"]
        subprocess.run(["cc", *flags, source, "-o", program, "-lm"], check=True)
        return json.loads(subprocess.check_output([program, path, "1", str(seconds)]))


def _contest(label, target, is_small, seconds, systems):
    best = pd.read_csv(CONTEST / "best.csv").query("inputs <= 10" if is_small else "inputs > 10")
    paths = [CONTEST / f"{name}.truth" for name in best.name]
    runs = [pd.DataFrame(each(partial(system, seconds=seconds), paths)) for system in systems]
    print(
        best.name.tolist(), best.best_2024.tolist(), *(run.gates.tolist() for run in runs), sep="\n"
    )
    shares = [f"{geometric_mean(run.gates / best.best_2024.values):.3f}" for run in runs]
    show(f"{label}, {seconds} s each: gates to the best of 2024", *[*shares, ""][:2], target)
    if runs[1:]:
        ratio = geometric_mean(runs[0].moves_per_second / runs[1].moves_per_second)
        show(f"{label}: moves a second, to the C program", f"{ratio:.2f}", "1", "0.6")


def small():
    _contest("20 contest tables of up to 10 inputs", "1.02", True, 5, [ours, yardstick])


def large():
    _contest("5 larger contest tables", "1.25", False, 10, [ours, yardstick])


def long():
    _contest("20 contest tables of up to 10 inputs", "under 1", True, 60, [ours])


def hard():
    best = pd.read_csv(HARD / "best.csv")
    paths = [HARD / f"{name}.truth" for name in best.name]
    gates = [run["gates"] for run in each(partial(ours, seconds=10, xor=False), paths)]
    print(best.name.tolist(), best.best.tolist(), gates, sep="\n")
    share = geometric_mean(gates / best.best)
    show(
        "5 tables of 2025, AND gates only, 10 s each: gates to the best", f"{share:.2f}", "", "1.5"
    )


def _wide(name):
    path = EPFL / f"{name}.aig"
    given = evolve(make_toolbox(path, "circuit-search"), max_evaluations=1).details
    runs = given, ours(path, 30), ours(path, 30, max_depth=given["depth"])
    return [f"{run['gates']:,} ({run['depth']})" for run in runs]


def epfl():
    targets = {"router": 100, "priority": 340, "adder": 637, "i2c": 690, "max": 2600}
    for name, (given, free, held) in zip(targets, each(_wide, targets), strict=True):
        show(f"`{name}`, {given}, 30 s", free, f"at its depth, {held}", str(targets[name]))


def growth():
    for bits in (14, 41, 130):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "exact.blif")).write_text(array_multiplier(bits))
            gates, start = 6 * bits**2 - 8 * bits, time.perf_counter()
            megabytes = peak_megabytes(
                f"synthesize {path} --max-evaluations {10 * gates} --out {folder}"
            )
            seconds = time.perf_counter() - start
        show(
            f"{gates:,} gates, 10 moves each", f"{seconds:.0f} s, {megabytes:.0f} MB", "", "linear"
        )


def multiplier():
    gates = [run["gates"] for run in each(partial(ours, "multiplier-4", 10), range(10))]
    show("`multiplier-4`, 10 s, 10 seeds", str(sorted(gates)), "", "9 of at most 60")


def _semantic(seed):
    toolbox = make_toolbox("multiplier-5", mutation="semantic", nodes=4000)
    result = evolve(toolbox, seed=seed, max_seconds=120)
    return round(result.seconds) if result.solved else float("inf")


def semantic():
    seconds = each(_semantic, range(4))
    show(
        "Seconds to solve `multiplier-5` with `mutation=semantic`", str(sorted(seconds)), "", "120"
    )


# `&deepsyn` calls scripts that Debian's build lacks.
_ROUNDS = (
    f"resub -K {k} -N 2 -l; rewrite -z -l; refactor -z -l; balance -l" for k in (6, 8, 10, 12)
)
_ALIASES = f'alias compress2rs "balance -l; {"; ".join(_ROUNDS)}"\n'


def _abc(path):
    """It gets the function that we were given, and a library of all two-input gates at area 1."""
    gates = ["A*B", "A+B", "!(A*B)", "!(A+B)", "A*!B", "A+!B", "A*!B+!A*B", "A*B+!A*!B"]
    cells = [(1, each) for each in gates] + [(0, "!A"), (0, "A")]
    library = [
        f"GATE g{at} {area} Y={f}; PIN * UNKNOWN 1 999 1 0 1 0"
        for at, (area, f) in enumerate(cells)
    ]
    library += ["GATE zero 0 Y=CONST0;", "GATE one 0 Y=CONST1;"]
    task = make_toolbox(path).task
    rows = [
        "".join("01"[bit] for bit in x) + " " + "".join("01"[bit] for bit in y)
        for x, y in zip(*(side.tolist() for side in task.train), strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.genlib").write_text("\n".join(library) + "\n")
        Path(folder, "abc.rc").write_text(_ALIASES)
        # ABC refuses some of the files as they are spelt.
        Path(folder, "in.pla").write_text(
            "\n".join([f".i {len(task.inputs)}", f".o {task.outputs}", *rows, ".e\n"])
        )
        steps = "read_library all.genlib; read in.pla; collapse; strash; dc2; dc2; dc2; dc2; "
        for effort in ("&get; &deepsyn -T 5; &put; ", ""):  # It crashes on some tiny circuits.
            command = ["berkeley-abc", "-c", f"{steps}{effort}dch; amap -m; print_stats"]
            if not (
                done := subprocess.run(command, cwd=folder, capture_output=True, text=True)
            ).returncode:
                break
    return round(float(re.search(r"area *= *([\d.]+)", done.stdout)[1]))


def pla():
    paths = sorted(SHARED.glob("data/pla/*.pla"))
    gates, theirs = (
        [run["gates"] for run in each(partial(ours, seconds=5), paths)],
        each(_abc, paths),
    )
    print(dict(zip((path.stem for path in paths), zip(gates, theirs, strict=True), strict=True)))
    behind = sum(a > b for a, b in zip(gates, theirs, strict=True))
    show(
        f"16 PLA files, 5 s each: gates in all, with {behind} behind ABC",
        str(sum(gates)),
        str(sum(theirs)),
        "0 behind",
    )


def _approximate(max_error):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "exact.blif")).write_text(array_multiplier(8))
        return ours(path, 60, max_error=max_error)


def approximate():
    published = {115: 237, 431: 176, 1577: 97}
    for bound, run in zip(published, each(_approximate, published), strict=True):
        label = f"8 x 8 multiplier, worst error {bound:,}, 60 s (mean {run['mean_error']:.0f})"
        show(label, str(run["gates"]), str(published[bound]), "no more")


if __name__ == "__main__":
    ours("parity-4", 0.1)
    header("Work", "Ours", "Theirs", "Target")
    for section in (small, large, hard, epfl, growth, multiplier, semantic, pla, approximate, long):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
