"""The adapter of a replacement scheme, be it compiled or plain Python."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from ...api.individual import Individual
from ...api.optimizer import Toolbox
from ...api.scheme import Scheme
from ...kernels.kernel import BoundKernel
from .deap_operators import Adapter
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
        self._task, self._evaluate = toolbox.task, toolbox.built["evaluate"]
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
        is_known = shared is not None and shared.follow(population)
        return self._scratch["shared"] if is_known else self._share(len(population), population)

    def _share(self, size: int, given: Sequence[Individual] = ()) -> SharedPopulation:
        built = {"evaluate": self._evaluate}
        toolbox = SimpleNamespace(
            representation=self.representation, task=self._task, built=built, replace=self
        )
        self._scratch["shared"] = shared = SharedPopulation(
            toolbox, ["replace"], size, 1, given=given
        )
        return shared
