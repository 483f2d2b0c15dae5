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

from .derivatives import Floats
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

    def _concluded(self, choice: Individual) -> tuple[FormRows, Floats, list[str]]:
        """Return the rows and the constants of the last fit, and what there is to say of it."""
        task, constants = self.toolbox.task, choice.genes.view(float)
        if task.held_out is None:
            return self._train, constants, []
        rows = self._fitted_to(task.train.joined(task.held_out))
        if (refitted := rows.refitted(constants)) is None:
            note = "The form is undefined on a test row, and keeps the training rows' constants."
            return self._train, constants, [note]
        note = (
            f"The model is the form with its constants fitted again, on all {len(rows.y):,} rows. "
            "The test figures are from before that."
        )
        return rows, refitted, [note]

    def final(self, choice: Individual) -> Individual:
        return Individual(self._formulas, genes_of(self._concluded(choice)[1]))

    def details(self, result: Individual) -> dict[str, Any]:
        rows, constants, notes = self._concluded(result)
        return {
            "constants": described(self._form.constants, constants, rows.errors(constants)),
            "residual_sum_of_squares": rows.sum_of_squares(constants),
            "errors": rows.kind,
            "discounted_rows": [],
            "notes": [rows.method, *notes],
        }

    def saved_state(self) -> dict[str, Any]:
        return {"population": self.population}

    def restore_state(self, saved: dict[str, Any]) -> None:
        self.population = saved["population"]
