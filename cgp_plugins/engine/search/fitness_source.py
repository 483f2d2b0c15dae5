"""Whose fitness a run minimises: the task's, the user's, or the user's built on the task's."""

from ...api.individual import Individual, clone
from ...api.objectives import checked_values
from ...api.optimizer import Toolbox
from ...errors import InputError
from ..bridge.slots import has_built_in_evaluate, unwrap
from ..custom.problem import CustomTask


class FitnessSource:
    def __init__(self, toolbox: Toolbox) -> None:
        self.built_in, self._evaluate = toolbox.built["evaluate"], toolbox.evaluate
        self.is_built_in = has_built_in_evaluate(toolbox)
        self.can_score_again = self.is_built_in and not isinstance(toolbox.task, CustomTask)
        self.is_exact = toolbox.representation.is_exact
        objectives = toolbox.task.objectives
        if self.is_built_in and objectives.values != objectives.own:
            raise InputError(
                f"objectives asks for {objectives.values} values, and the problem's fitness has "
                f"{objectives.own}. Register your own evaluate, or set objectives=error,size."
            )
        self._earlier_calls = self.built_in.calls
        self.has_used_built_in = False
        """Before the run was resumed."""
        self._is_elsewhere = unwrap(toolbox, "map") is not map
        # What the user's function sees of an individual has to be what the model computes.
        toolbox.representation.complete = None if self.is_built_in else toolbox.task.complete

    @property
    def uses_built_in(self) -> bool:
        is_called = self.built_in.calls > self._earlier_calls
        return self.is_built_in or self.has_used_built_in or is_called

    @property
    def is_unseen(self) -> bool:
        """Whether the built-in fitness may have been called in another process, and only there."""
        return self._is_elsewhere and not self.uses_built_in

    def score(self, individual: Individual, objectives: int) -> tuple[float, ...]:
        candidate = clone(individual)
        del candidate.fitness.values
        return checked_values(self._evaluate(candidate), objectives, "evaluate")

    def calls_built_in(self, individual: Individual) -> bool:
        """Find that out by one evaluation in this process."""
        self._evaluate(clone(individual))
        return self.uses_built_in
