"""The adapter of a replacement scheme, be it compiled or plain Python."""

from collections.abc import Callable, Sequence
from typing import Any

from ...api.individual import Individual
from ...api.optimizer import Toolbox
from ...api.scheme import Scheme
from ...kernels.kernel import BoundKernel
from .deap_operators import Adapter
from .python_scheme import as_scheme
from .shared_population import SharedPopulation


class Replace(Adapter):
    """Return the index of the member that the next child should replace.

    It works out by itself which members are new since the last call.
    """

    accepts = (BoundKernel, Scheme, Callable)  # Plain Python has to be told of the members too.
    needs = ("cases", "size")

    def __init__(self, toolbox: Toolbox, built: Any) -> None:
        super().__init__(toolbox, built)
        self.has_kernel = isinstance(built, Scheme | BoundKernel)
        self._evaluate = toolbox.built["evaluate"]
        vars(self)["observe"] = self.observe  # DEAP copies attributes into the slot.

    def __call__(self, population: Sequence[Individual]) -> int:
        return self._follow(population).victim(self._stream())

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
        shared = SharedPopulation(self._evaluate, size, self.needs)
        shared.start(members, {}, as_scheme(self.built, shared))
        self._scratch["shared"] = shared
        return shared
