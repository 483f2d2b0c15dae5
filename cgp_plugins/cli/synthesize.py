"""Make a small circuit for a truth table or a netlist."""

import argparse
from typing import Any

from ..errors import InputError
from . import run

_MOST_PRINTED = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run.add_arguments(parser, "circuit-search")


def execute(arguments: argparse.Namespace) -> int:
    return run.execute(arguments, _Circuit)


class _Circuit(run.Report):
    def figures(self) -> dict[str, Any]:
        from ..plugins.circuits.synthesis.optimizer import figures_of

        if not self.task.ranks_by_cases:
            raise InputError("synthesize is for a truth table. Use run, or for numbers, fit.")
        return super().figures() | (
            self.result.details or figures_of(self.result.model.program, self.task)
        )

    def text(self) -> str:
        result, figures, count = self.result, self.figures(), len(self.task.train.x)
        rows = (
            f"{count:,} rows"
            if count == 2 ** len(self.task.inputs)
            else f"{count:,} specified rows"
        )
        lines = [result.expression, ""] if figures["gates"] <= _MOST_PRINTED else []
        lines.append(
            f"{figures['gates']:,} gate{'s' * (figures['gates'] != 1)}, depth {figures['depth']}"
        )
        if "mean_error" in figures:
            lines.append(
                f"on all {rows}: worst-case error {figures['worst_case_error']:,}, "
                f"mean error {figures['mean_error']:.4g}, error rate {figures['error_rate']:.2%}"
            )
        if faults := int(self.task.faults(result.model.program).sum()):
            lines.append(f"NOT SOLVED: {faults:,} output bits are wrong.")
        elif "mean_error" not in figures:
            lines[-1] += f", equal to the table on all {rows}"
        if figures["depth"] > (self.task.max_depth or figures["depth"]):
            lines.append(f"TOO DEEP: none was found within max_depth={self.task.max_depth}.")
        lines.append(
            f"seed {self.seed}: stopped by {result.stopped_by}, "
            f"{result.evaluations:,} evaluations in {result.seconds:.1f} s"
        )
        return "\n".join(lines)
