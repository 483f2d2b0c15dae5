"""Evolve a program for a problem."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from ..errors import InputError
from .options import add_problem_arguments, limits_of, settings_of
from .progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_problem_arguments(parser)
    parser.add_argument("--seed", metavar="N", help="seeds the split and the search (default: 0)")
    parser.add_argument("--runs", metavar="N", help="repeat with the next seeds (default: 1)")
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each run")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="write the best run to DIR/model.json"
    )


def execute(arguments: argparse.Namespace) -> int:
    from ..contracts.setting import Setting
    from ..models.storage import save_model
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
        with progress_bar(f"seed {seed}") as show:
            result = evolve(toolbox, seed=seed, callback=show, **limits_of(arguments))
        if arguments.out and (best is None or (result.train_fitness, result.size) < best):
            best = result.train_fitness, result.size
            save_model(result.model, arguments.out / "model.json")
        if arguments.json:
            names = {"problem": arguments.problem, "optimizer": arguments.optimizer, "seed": seed}
            print(json.dumps(names | result.summary()), flush=True)
        else:
            print("\n" * (seed > first_seed) + _report(result, toolbox.task, seed), flush=True)
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
    return 0


def _check_writable(folder: Path) -> None:
    """Find out before the search, which would otherwise be lost."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another --out."
        ) from None


def _report(result: Any, task: Any, seed: int) -> str:
    scores = f"training {result.train_fitness:.6g}"
    if result.test_fitness is not None:
        scores += f", test {result.test_fitness:.6g}"
    is_scaled = any(target.scale != 1 for target in task.targets)
    ending = "solved" if result.solved else f"stopped by {result.stopped_by}"
    engine = f"{result.engine} engine"
    if result.python_slots:
        engine += f" (no kernel for {', '.join(result.python_slots)})"
    return (
        f"{result.expression}\n\n"
        f"{task.metric}{' of the z-scored target' * is_scaled}: {scores}\n"
        f"seed {seed}: {ending}, {result.size} active nodes, "
        f"{result.evaluations:,} evaluations in {result.seconds:.2f} s, {engine}"
    )
