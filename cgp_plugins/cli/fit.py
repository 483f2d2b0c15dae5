"""Find short formulas for a table, from simple to accurate."""

import argparse
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from . import run

if TYPE_CHECKING:
    from ..api.problem import Task

_MOST_ROWS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run.add_arguments(parser, "formula-search")
    parser.add_argument(
        "--form", metavar="FORMULA", help='fit the constants of a form, such as "b1*exp(-b2*x)"'
    )


def execute(arguments: argparse.Namespace) -> int:
    if arguments.form is not None:
        arguments.set = [*arguments.set, f"form={arguments.form or ' '}"]
    return run.execute(arguments, _Front)


class _Front(run.Report):
    @staticmethod
    def check(task: "Task") -> None:
        if task.function_type.value_type is bool or not len(task.train.x):
            raise InputError(
                "fit is for a table of numbers. Use run, or for a circuit, synthesize."
            )

    @cached_property
    def _accuracies(self) -> list[dict[str, float]]:
        return [self.task.figures(member.model) for member in self.result.front]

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

    def _table(self) -> list[list[str]]:
        """Each row ends in a formula. A model of several has a row for each."""
        names = list(self._accuracies[0])
        table = [["", "size", *(_HEADINGS.get(name, name) for name in names), "formula"]]
        for at in self._shown():
            member = self.result.front[at]
            printed = member.expression.splitlines()
            first, *others = (line for line in printed if not line.startswith("#"))
            figures = [_figure(name, self._accuracies[at][name]) for name in names]
            mark = ">" if at == self._choice else ""
            table.append([mark, str(member.size), *figures, first])
            table += [["", "", *("" for _ in names), line] for line in others]
        return table

    def text(self) -> str:
        from ..models.printing.names import meanings

        result, table = self.result, self._table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)][:-1]
        lines = ["  ".join([*map(str.rjust, row, widths), row[-1]]) for row in table]
        lines.append("")
        if len(result.front) > 1:
            lines.append("> is the choice: the best fit once size is charged for.")
        formulas = " ".join(row[-1].rpartition(" = ")[2] for row in table[1:])
        times = dict.fromkeys(note for each in result.front for note in each.model.time_notes)
        if key := [*meanings(result.model.inputs, formulas), *times]:
            lines.append(f"Names: {'; '.join(key)}.")
        choice = result.front[self._choice].model
        lines += self.task.notes(choice)
        lines += result.details.get("notes", ())
        if result.model != choice:
            lines += [f"  {line}" for line in result.expression.splitlines()]
        lines += _constants(result.details.get("constants", {}))
        held_out = 0 if self.task.test is None else len(self.task.test.x)
        lines.append(
            f"seed {self.seed}: {len(self.task.train.x):,} rows to train and {held_out:,} to test, "
            f"{result.evaluations:,} evaluations in {result.seconds:.1f} s, {run.ending_of(result)}"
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
        super().save(folder)
        pairs = zip(self._accuracies, self.result.front, strict=True)
        front = [figures | {"size": member.size} for figures, member in pairs]
        model = self.result.front[self._choice].model
        pictures = self.task.pictures(model, front, self._choice, self.result.details)
        for name, contents in pictures.items():
            (folder / name).write_bytes(contents)


def _constants(constants: dict[str, dict[str, Any]]) -> list[str]:
    from ..models.printing.formula import formula_number

    lines = ["Its constants, with their standard errors:"] if constants else []
    for name, constant in constants.items():
        value, error = constant["value"], constant["error"]
        line = f"  {name} = {formula_number(value)}"
        if error is None:
            line += ", but the rows do not determine it"
        else:
            line += f" +/- {formula_number(float(f'{error:.2g}'))}"
            if error > abs(value):
                line += ", so the rows do not tell it from 0"
        lines.append(line)
    return lines


_HEADINGS = {
    f"{rows}_{measure}": f"{heading} {rows}"
    for rows in ("train", "test")
    for measure, heading in [("r2", "R^2"), ("rmse", "RMSE"), ("accuracy", "right"), ("mcc", "MCC")]
}


def _figure(name: str, value: float) -> str:
    if name.endswith("rmse") or not abs(value) < 100:
        return f"{value:.3g}"
    return f"{value:z.6f}" if name.endswith("r2") else f"{value:z.3f}"
