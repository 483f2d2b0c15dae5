"""The scale of studies. These are sections of `speed`."""

import json
import re
import tempfile
import time
from pathlib import Path

from cgp_plugins import evolve, make_toolbox, run_study

from .harness import compare, peak_megabytes, show, wall_seconds

SECOND_PAPER = Path(__file__).parents[2] / "examples/studies/boolean-gp.toml"


def workers():
    def seconds(jobs):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "study.toml")
            path.write_text('problems = ["pagie-1"]\nruns = 100\n[variants.a]\nnodes = 950')
            return wall_seconds("-m", "cgp_plugins", "study", path, "--out", folder, "--jobs", jobs)

    label = "Seconds for a study with one worker, to two"
    compare(label, "1.7", lambda _: seconds(1), lambda _: seconds(2), 1)


def overhead():
    def bare(runs):
        for seed in range(runs):
            evolve(make_toolbox("koza-3", data_seed=seed), seed=seed, max_evaluations=50).summary()

    def in_study(runs):
        study = {"problems": ["koza-3"], "max_evaluations": 50, "variants": {"a": {}}}
        with tempfile.TemporaryDirectory() as folder:
            run_study(study | {"runs": runs}, folder, jobs=1)

    def milliseconds(work):
        """What 1,000 more runs take, which leaves out the start."""
        marks = [time.perf_counter()]
        for runs in (1, 1001):
            work(runs)
            marks.append(time.perf_counter())
        return marks[2] - 2 * marks[1] + marks[0]

    bare(1)
    label = "Milliseconds a tiny run on a worker, to a plain loop"
    compare(
        label, "under 10 more", lambda _: milliseconds(in_study), lambda _: milliseconds(bare), 3
    )


def twenty_thousand():
    """One short run of each cell of the second paper, copied out to its number and length."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.toml")
        text = re.sub(
            r"(?m)^max_evaluations.*", "max_evaluations = 20_000", SECOND_PAPER.read_text()
        )
        path.write_text(text.replace("runs = 50", "runs = 1"))
        run_study(path, folder, jobs=2)
        for name in ("runs.jsonl", "logs.jsonl"):
            rows = [json.loads(line) for line in Path(folder, name).read_text().splitlines()]
            with Path(folder, name).open("w") as file:
                file.writelines(
                    json.dumps(_varied(row, seed)) + "\n" for seed in range(50) for row in rows
                )
        path.write_text(text)
        for name, arguments in [("Resuming", f"study {path} --out"), ("Reporting", "report")]:
            start = time.perf_counter()
            peak = peak_megabytes(f"{arguments} {folder}")
            figures = f"{time.perf_counter() - start:.0f} s, {peak:,.0f} MB"
            show(f"{name} 19,800 runs", figures, "", "", "60 s, 1,000 MB")


def _varied(row, seed):
    if "log" in row:
        log = {field: (values * 40)[:40] for field, values in row["log"].items()}
        log["evaluations"] = [int(1.4**step) + step + seed for step in range(40)]
        return row | {"seed": seed, "log": log}
    spent = hash((row["problem"], row["variant"], seed)) % 1_000_000 + 1
    return row | {
        "seed": seed,
        "solved": spent % 4 > 0,
        "evaluations": spent,
        "expression": "x" * 20_000,
    }
