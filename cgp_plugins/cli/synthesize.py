"""Make a small circuit for a truth table or a netlist."""

import argparse
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from . import run

if TYPE_CHECKING:
    from ..api.problem import Task

_MOST_PRINTED = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run.add_arguments(parser, "circuit-search")


def execute(arguments: argparse.Namespace) -> int:
    return run.execute(arguments, _Circuit)


class _Circuit(run.Report):
    @staticmethod
    def check(task: "Task") -> None:
        if task.function_type.value_type is not bool or not len(task.train.x):
            raise InputError("synthesize is for a truth table. Use run, or for numbers, fit.")

    def figures(self) -> dict[str, Any]:
        return super().figures() | self.task.figures(self.result.model) | self.result.details

    def text(self) -> str:
        result, lines = self.result, []
        if self.figures().get("gates", result.size) <= _MOST_PRINTED:
            lines += [result.expression, ""]
        lines += self.task.notes(result.model)
        lines.append(
            f"seed {self.seed}: stopped by {result.stopped_by}, "
            f"{result.evaluations:,} evaluations in {result.seconds:.1f} s"
        )
        return "\n".join(lines)
