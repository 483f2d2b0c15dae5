"""Evolve a program for a problem."""

import argparse
import json
import sys
from concurrent.futures import Executor
from contextlib import ExitStack
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.signals import deferred_stops
from ..files import numbered
from .island_workers import island_workers
from .options import (
    add_executor_arguments,
    add_problem_arguments,
    cluster_of,
    limits_of,
    optimizer_of,
    settings_of,
)
from .out_folder import out_folder
from .progress import progress_bar

if TYPE_CHECKING:  # They load numba, which `--help` should not wait for.
    from ..api.problem import Task
    from ..engine.search.result import Member, Result

# The exit status of a run that could not go on. `evolve` has said why.
_FAILURES = {"workers": 1, "checkpoint": 2}


def add_arguments(parser: argparse.ArgumentParser, optimizer: str = "standard") -> None:
    add_problem_arguments(parser, optimizer)
    parser.add_argument("--seed", metavar="N", help="seeds the split and the search (default: 0)")
    parser.add_argument("--runs", metavar="N", help="repeat with the next seeds (default: 1)")
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each run")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="write the best run to DIR/model.json"
    )
    parser.add_argument("--start", metavar="FILE_OR_FORMULA", help="a model.json, or a formula")
    parser.add_argument(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        help="where the run is saved; use it again to go on",
    )
    parser.add_argument("--islands", metavar="N", help="populations that share the budget")
    add_executor_arguments(parser)


class Report:
    """What a command prints and saves of a run."""

    def __init__(self, result: "Result", task: "Task", seed: int) -> None:
        self.result, self.task, self.seed = result, task, seed

    @staticmethod
    def check(task: "Task") -> None:
        """Refuse, before the search, a task that the command cannot report on."""

    def text(self) -> str:
        return _text(self.result, self.task, self.seed)

    def figures(self) -> dict[str, Any]:
        return self.result.summary()

    def save(self, folder: Path) -> None:
        """Write the results into an empty folder."""
        from ..engine.model_files import save_model

        save_model(self.result.model, folder / "model.json")
        if self.has_front():
            (folder / "front").mkdir(exist_ok=True)
            for size, members in groupby(self.result.front, attrgetter("size")):
                for count, member in enumerate(members):
                    path = numbered(folder / f"front/size-{size:03}.json", count)
                    save_model(member.model, path)

    def has_front(self) -> bool:
        return len(self.result.front) > 1

    def rank(self) -> tuple[float, ...]:
        """Of several runs, the least is saved."""
        return self.result.train_fitness, self.result.size


def execute(arguments: argparse.Namespace, report_type: type[Report] = Report) -> int:
    with island_workers(arguments) as workers:
        return _run_all(arguments, report_type, workers)


def _run_all(
    arguments: argparse.Namespace, report_type: type[Report], workers: Executor | None
) -> int:
    from ..api.setting import Setting
    from ..engine.evolution import SEED, evolve
    from ..engine.problems import ANY_FILE
    from ..engine.toolbox import Recipe

    first_seed = SEED.parse(arguments.seed) or 0
    runs = Setting("runs", int, 1, "", at_least=1).parse(arguments.runs)
    optimizer = optimizer_of(arguments)
    recipe = Recipe(arguments.problem, optimizer, settings_of(arguments))
    with ExitStack() as stack:
        folder, best = None, None
        if arguments.out:
            place = out_folder(arguments.out, arguments.start, arguments.checkpoint)
            folder = stack.enter_context(place)
        executor = workers or stack.enter_context(cluster_of(arguments))
        for seed in range(first_seed, first_seed + runs):
            toolbox = recipe.toolbox(seed, arguments.test_size)
            report_type.check(toolbox.task)
            options: dict[str, Any] = limits_of(arguments) | {
                "start": folder.start if folder else arguments.start,
                "checkpoint": arguments.checkpoint
                and numbered(arguments.checkpoint, seed - first_seed),
                "islands": arguments.islands,
                "jobs": None if workers else arguments.jobs,
            }
            with progress_bar(f"seed {seed}") as show:
                result = evolve(toolbox, seed=seed, callback=show, executor=executor, **options)
            report = report_type(result, toolbox.task, seed)
            if arguments.json:
                names = {"problem": arguments.problem, "optimizer": optimizer, "seed": seed}
                text = json.dumps(names | report.figures())
            else:
                text = report.text() if seed == first_seed else f"\n{report.text()}"
            try:
                print(text, flush=True)
            finally:  # Whichever of the two fails, the other keeps the run.
                if folder and (best is None or report.rank() < best):
                    best = report.rank()
                    with deferred_stops():
                        folder.save(report.save)
            if result.stopped_by == "interrupt":
                raise KeyboardInterrupt
            if result.stopped_by in _FAILURES:
                return _FAILURES[result.stopped_by]
    is_table = recipe.choices["problem"].component.name == ANY_FILE
    if is_table and report_type is Report and sys.stdout.isatty() and not arguments.json:
        print("\nFor a short formula of a table, use `cgp-plugins fit`.", file=sys.stderr)
    return 0


def ending_of(result: "Result") -> str:
    return "solved" if result.solved else f"stopped by {result.stopped_by}"


def _front(front: list["Member"]) -> str:
    if len(front) < 2:
        return ""
    lines = [f"{'size':>5} {'training':>12} {'test':>12}"]
    for member in front:
        test = "" if member.test_fitness is None else f"{member.test_fitness:.6g}"
        lines.append(f"{member.size:>5} {member.train_fitness:>12.6g} {test:>12}")
    return "\n".join([*lines, "", ""])


def _text(result: "Result", task: "Task", seed: int) -> str:
    scores = f"training {result.train_fitness:.6g}"
    if result.test_fitness is not None:
        scores += f", test {result.test_fitness:.6g}"
    metric = task.metric
    if any(target.scale != 1 for target in task.targets):
        metric += " of the z-scored target"
    engine = f"{result.engine} engine"
    if result.python_slots:
        engine += f" (no kernel for {', '.join(result.python_slots)})"
    return (
        f"{_front(result.front)}{result.expression}\n\n"
        f"{metric}: {scores}\n"
        f"seed {seed}: {ending_of(result)}, {result.size} active nodes, "
        f"{result.evaluations:,} evaluations in {result.seconds:.2f} s, {engine}"
    )
