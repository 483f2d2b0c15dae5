"""The adapter of a replacement scheme, be it compiled or plain Python."""

from collections.abc import Callable, Sequence
from typing import Any

from ...api.child import DISCARD
from ...api.individual import Individual
from ...api.optimizer import Toolbox
from ...api.scheme import Scheme
from ...errors import ContractError
from ...kernels.kernel import BoundKernel
from .deap_operators import Adapter
from .parameters import parameters_of
from .python_scheme import as_scheme
from .shared_population import SharedPopulation


class Replace(Adapter):
    """Return the index of the member that a child should replace, or None to discard it.

    It works out by itself which members are new since the last call.
    """

    accepts = (BoundKernel, Scheme, Callable)  # Plain Python has to be told of the members too.
    needs = ("cases", "size")

    def __init__(self, toolbox: Toolbox, built: Any) -> None:
        super().__init__(toolbox, built)
        self.has_kernel = isinstance(built, Scheme | BoundKernel)
        self._evaluate = toolbox.built["evaluate"]
        vars(self)["observe"] = self.observe  # DEAP copies attributes into the slot.

    def __call__(
        self, population: Sequence[Individual], child: Individual | None = None
    ) -> int | None:
        shared = self._follow(population)
        if shared.scheme_sees_child:
            if child is None:
                raise ContractError(
                    "This replacement scheme reads the child. Set child.parents to the indices of "
                    "its parents, and call toolbox.replace(population, child)."
                )
            shared.set_child(child)
        victim = shared.victim(self._stream())
        return None if victim == DISCARD else victim

    def takes_child(self) -> bool:
        choose = self.built
        if isinstance(choose, Scheme):
            choose, _ = choose.start(
                self._evaluate.task.members(Scheme.smallest_population, 1, True)
            )
        return "child" in parameters_of(choose)

    def observe(self, population: Sequence[Individual]) -> dict[str, float]:
        """Return the scheme's figures, such as the number of members that are `marked`."""
        return self._follow(population).observe()

    def start(self) -> None:
        """Forget the members that it has been told of."""
        self._scratch.clear()

    def saved_state(self) -> Any:
        shared = self._scratch.get("shared")
        return super().saved_state(), shared and shared.saved_state()

    def restore_state(self, saved: Any) -> None:
        own, of_members = saved
        if of_members:
            self._share(len(of_members["members"])).restore_state(of_members)
        super().restore_state(own)

    def _follow(self, population: Sequence[Individual]) -> SharedPopulation:
        shared = self._scratch.get("shared")
        if shared is not None and shared.follow(population):
            return shared
        return self._share(len(population), population)

    def _share(self, size: int, members: Sequence[Individual] = ()) -> SharedPopulation:
        self.initial.is_used = True
        # Where the cases give the fitness, a member need not have been evaluated.
        needs = [*self.needs, "cases"] if self._evaluate.task.ranks_by_cases else self.needs
        shared = SharedPopulation(self._evaluate, size, needs)
        shared.start(members, {}, as_scheme(self.built, shared))
        self._scratch["shared"] = shared
        return shared
