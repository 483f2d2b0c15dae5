"""`formula-search` with a `form`: only the constants of the user's own formula are looked for."""

from typing import Any

import numpy as np

from cgp_plugins.api import (
    Individual,
    InputError,
    Optimizer,
    Rows,
    Toolbox,
    clone,
    current_random,
    require,
)

from .form_rows import FormRows
from .representation import Formulas
from .standard_errors import described
from .written import genes_of, with_constants


class FormFit(Optimizer):
    """Its one candidate is the form with the best constants. Its genes are those constants."""

    skip = True
    max_evaluations, stop_below, stagnation = 1_000_000, 0.0, 1

    def __init__(self, toolbox: Toolbox, text: str) -> None:
        super().__init__(toolbox)
        task = toolbox.task
        self._formulas = require(toolbox, Formulas, "formula-search")
        if len(task.targets) > 1 or task.targets[0].labels is not None:
            raise InputError("A form is fitted to one target of numbers. Name it with --target.")
        if any(each.offset or each.scale != 1 for each in (*task.inputs, *task.targets)):
            raise InputError("A form is in the table's own units. Leave out `scaling`.")
        self._form = task.parse_form(text)
        self._formulas.written = self._form.solved
        self._train = self._fitted_to(task.train)

    def _fitted_to(self, rows: Rows) -> FormRows:
        task, form = self.toolbox.task, self._form
        complete = rows.judging(with_constants(form.solved, np.ones(len(form.constants))))
        return FormRows(form, complete, task)

    def generate(self) -> list[Individual]:
        if self.population:
            return [clone(self.population[0])]
        rng = np.random.default_rng(current_random().getrandbits(64))
        constants = self._train.fitted(rng, self.allowance)
        self.spent += min(self._train.evaluations, max(self.allowance - 1, 0))
        return [Individual(self._formulas, genes_of(constants))]

    def update(self, candidates: list[Individual]) -> None:
        self.population = candidates[:1]

    def details(self, result: Individual) -> dict[str, Any]:
        rows, constants = self._train, result.genes.view(float)
        return {
            "constants": described(self._form.constants, constants, rows.errors(constants)),
            "residual_sum_of_squares": rows.sum_of_squares(constants),
            "errors": rows.kind,
            "fitted_rows": len(rows.y),
        }

    def saved_state(self) -> dict[str, Any]:
        return {"population": self.population}

    def restore_state(self, saved: dict[str, Any]) -> None:
        self.population = saved["population"]
