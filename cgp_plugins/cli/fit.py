"""Find short formulas for a table, from simple to accurate."""

import argparse
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from . import run

_MOST_ROWS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run.add_arguments(parser, "formula-search")


def execute(arguments: argparse.Namespace) -> int:
    return run.execute(arguments, _Front)


class _Front(run.Report):
    @cached_property
    def _accuracies(self) -> list[dict[str, float]]:
        from ..plugins.tables.accuracy import accuracy

        return [accuracy(member.model, self.task) for member in self.result.front]

    @cached_property
    def _choice(self) -> int:
        return [member.individual for member in self.result.front].index(self.result.best)

    def _shown(self) -> list[int]:
        """Leave out those that gain the least on the one before, until the table is short."""
        errors = [member.train_fitness for member in self.result.front]
        shown = list(range(len(errors)))
        while len(shown) > _MOST_ROWS:
            pairs = [pair for pair in pairwise(shown) if pair[1] != self._choice]
            shown.remove(max(pairs, key=lambda pair: errors[pair[1]] / (errors[pair[0]] or 1))[1])
        return shown

    def text(self) -> str:
        import numpy as np

        from ..models.one_line import meanings
        from ..plugins.tables.accuracy import judged_rows

        result, names = self.result, list(self._accuracies[0])
        table = [["", "size", *(_HEADINGS[name] for name in names), "formula"]]
        for at in self._shown():
            printed = result.front[at].expression.splitlines()
            first, *others = (line for line in printed if not line.startswith("#"))
            figures = [_figure(name, self._accuracies[at][name]) for name in names]
            table.append([">" * (at == self._choice), str(result.front[at].size), *figures, first])
            table += [[""] * (len(names) + 2) + [line] for line in others]
        widths = [max(len(row[column]) for row in table) for column in range(len(names) + 2)]
        lines = ["  ".join([*map(str.rjust, row, widths), row[-1]]) for row in table]
        lines += ["", "> is the choice: the best fit once size is charged for."]
        formulas = " ".join(row[-1].rpartition(" = ")[2] for row in table[1:])
        times = dict.fromkeys(note for each in result.front for note in each.model.time_notes)
        if key := [*meanings(result.model.inputs, formulas), *times]:
            lines.append(f"Names: {'; '.join(key)}.")
        targets = range(len(result.model.targets))
        judged = [len(judged_rows(result.model, self.task.train, at).x) for at in targets]
        if min(judged) < len(self.task.train.x):
            counts = " and ".join(f"{count:,}" for count in judged)
            lines.append(
                "Each formula is fitted and judged on the rows that have its inputs. For the "
                f"choice, these are {counts} of the training rows."
            )
        if self.task.test is not None:
            outputs = result.model.program(self.task.test.judging(result.model.program).x)
            if undefined := (~np.isfinite(outputs)).any(axis=1).sum():
                lines.append(
                    f"The choice is undefined on {undefined:,} of the test rows, "
                    "and that counts against its test figures."
                )
        held_out = 0 if self.task.test is None else len(self.task.test.x)
        ending = "solved" if result.solved else f"stopped by {result.stopped_by}"
        lines.append(
            f"seed {self.seed}: {len(self.task.train.x):,} rows to train and {held_out:,} to test, "
            f"{result.evaluations:,} evaluations in {result.seconds:.1f} s, {ending}"
        )
        return "\n".join(lines)

    def figures(self) -> dict[str, Any]:
        from ..engine.search.result import for_json

        keys = ("size", "train_fitness", "test_fitness", "expression")
        front = [
            for_json({key: getattr(member, key) for key in keys} | self._accuracies[at])
            | {"chosen": at == self._choice}
            for at, member in enumerate(self.result.front)
        ]
        return super().figures() | {"front": front}

    def has_front(self) -> bool:
        return True

    def save(self, folder: Path) -> None:
        from ..plugins.tables.picture import draw

        super().save(folder)
        draw(self.result, self.task, self._accuracies, self._choice, folder / "front.png")


_HEADINGS = {
    f"{rows}_{measure}": f"{heading} {rows}"
    for rows in ("train", "test")
    for measure, heading in [("r2", "R^2"), ("rmse", "RMSE"), ("accuracy", "right"), ("mcc", "MCC")]
}


def _figure(name: str, value: float) -> str:
    if name.endswith("rmse") or not abs(value) < 100:
        return f"{value:.3g}"
    return f"{value:z.6f}" if name.endswith("r2") else f"{value:z.3f}"
