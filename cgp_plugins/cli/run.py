"""Evolve a program for a problem."""

import argparse
import json
import sys
import tempfile
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from ..errors import InputError
from .options import (
    add_executor_arguments,
    add_problem_arguments,
    cluster_of,
    limits_of,
    settings_of,
)
from .progress import progress_bar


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

    def __init__(self, result: Any, task: Any, seed: int) -> None:
        self.result, self.task, self.seed = result, task, seed

    def text(self) -> str:
        return _text(self.result, self.task, self.seed)

    def figures(self) -> dict[str, Any]:
        return self.result.summary()

    def save(self, folder: Path) -> None:
        from ..models.storage import save_model

        save_model(self.result.model, folder / "model.json")
        if self.has_front():
            (folder / "front").mkdir(exist_ok=True)
            for earlier in folder.glob("front/size-*.json"):
                earlier.unlink()
            for size, members in groupby(self.result.front, attrgetter("size")):
                for count, member in enumerate(members):
                    path = _numbered(folder / f"front/size-{size:03}.json", count)
                    save_model(member.model, path)

    def has_front(self) -> bool:
        return len(self.result.front) > 1

    def rank(self) -> tuple[float, ...]:
        """Of several runs, the least is saved."""
        return self.result.train_fitness, self.result.size


def execute(arguments: argparse.Namespace, report_type: type[Report] = Report) -> int:
    from ..contracts.setting import Setting
    from ..search.driver import SEED, evolve
    from ..toolbox import Recipe

    first_seed = SEED.parse(arguments.seed) or 0
    runs = Setting("runs", int, 1, "", at_least=1).parse(arguments.runs)
    recipe = Recipe(arguments.problem, arguments.optimizer, settings_of(arguments))
    if arguments.out:
        _check_writable(arguments.out)
    best = None
    for seed in range(first_seed, first_seed + runs):
        toolbox = recipe.toolbox(seed, arguments.test_size)
        options = {name: getattr(arguments, name) for name in ("start", "islands", "jobs")}
        checkpoint = arguments.checkpoint and _numbered(arguments.checkpoint, seed - first_seed)
        options |= limits_of(arguments) | {"checkpoint": checkpoint}
        with progress_bar(f"seed {seed}") as show, cluster_of(arguments) as executor:
            result = evolve(toolbox, seed=seed, callback=show, executor=executor, **options)
        report = report_type(result, toolbox.task, seed)
        if arguments.json:
            names = {"problem": arguments.problem, "optimizer": arguments.optimizer, "seed": seed}
            text = json.dumps(names | report.figures())
        else:
            text = "\n" * (seed > first_seed) + report.text()
        try:
            print(text, flush=True)
        finally:  # Whichever of the two fails, the other keeps the run.
            if arguments.out and (best is None or report.rank() < best):
                best = report.rank()
                _save(report, arguments.out)
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
    is_table = recipe.choices["problem"].component.name == "*"
    if is_table and report_type is Report and sys.stdout.isatty() and not arguments.json:
        print("\nFor a short formula of a table, use `cgp-plugins fit`.", file=sys.stderr)
    return 0


def _numbered(first: Path, earlier: int) -> Path:
    return first.with_stem(f"{first.stem}-{earlier + 1}") if earlier else first


def _save(report: Report, folder: Path) -> None:
    try:
        report.save(folder)
    except OSError as error:
        path = error.filename2 or error.filename or folder / "model.json"
        raise InputError(f"Cannot write {path}: {error.strerror}. It is not saved.") from None
    saved_at = (folder / "model.json").stat().st_mtime
    for path in (folder / "front", folder / "front.png"):
        if path.exists() and path.stat().st_mtime < saved_at:
            print(f"cgp-plugins: {path} is from an earlier run.", file=sys.stderr)


def _check_writable(folder: Path) -> None:
    """Find out before the search, which would otherwise be lost."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another --out."
        ) from None


def _front(front: list[Any]) -> str:
    lines = [f"{'size':>5} {'training':>12} {'test':>12}"]
    for member in front:
        test = "" if member.test_fitness is None else f"{member.test_fitness:.6g}"
        lines.append(f"{member.size:>5} {member.train_fitness:>12.6g} {test:>12}")
    return "\n".join([*lines, "", ""]) if front[1:] else ""


def _text(result: Any, task: Any, seed: int) -> str:
    scores = f"training {result.train_fitness:.6g}"
    if result.test_fitness is not None:
        scores += f", test {result.test_fitness:.6g}"
    is_scaled = any(target.scale != 1 for target in task.targets)
    ending = "solved" if result.solved else f"stopped by {result.stopped_by}"
    engine = f"{result.engine} engine"
    if result.python_slots:
        engine += f" (no kernel for {', '.join(result.python_slots)})"
    return (
        f"{_front(result.front)}{result.expression}\n\n"
        f"{task.metric}{' of the z-scored target' * is_scaled}: {scores}\n"
        f"seed {seed}: {ending}, {result.size} active nodes, "
        f"{result.evaluations:,} evaluations in {result.seconds:.2f} s, {engine}"
    )
