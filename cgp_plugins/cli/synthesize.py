"""Make a small circuit for a truth table or a netlist."""

import argparse
from functools import cached_property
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
        from ..engine.custom.problem import CustomTask

        if task.function_type.value_type is not bool or isinstance(task, CustomTask):
            raise InputError("synthesize is for a truth table. Use run, or for numbers, fit.")

    @cached_property
    def _front(self) -> list[dict[str, float]]:
        return [
            self.task.figures(member.model) | {"chosen": member.individual == self.result.best}
            for member in self.result.front
        ]

    def figures(self) -> dict[str, Any]:
        own = self.task.figures(self.result.model) | self.result.details
        return super().figures() | own | {"front": self._front}

    def has_front(self) -> bool:
        return True

    def rank(self) -> tuple[float, ...]:
        return *super().rank(), self.result.details.get("depth", 0)

    def text(self) -> str:
        result, lines = self.result, []
        if self.task.figures(result.model).get("gates", result.size) <= _MOST_PRINTED:
            lines += [result.expression, ""]
        if len(self._front) > 1 and "depth" in self._front[0]:
            lines.append("     gates    depth")
            for member in self._front:
                mark = ">" if member["chosen"] else " "
                lines.append(f"{mark} {member['gates']:>8,} {member['depth']:>8,}")
            lines.append("")
        lines += self.task.notes(result.model)
        lines.append(
            f"seed {self.seed}: stopped by {result.stopped_by}, "
            f"{result.evaluations:,} evaluations in {result.seconds:.1f} s"
        )
        return "\n".join(lines)
