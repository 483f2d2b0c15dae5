"""The component under test, and a toolbox in which it gets used."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from .. import classification
from ..engine.registry import registry
from ..engine.toolbox import make_toolbox
from ..errors import InputError

_PROBLEMS: tuple[Any, ...] = ("pagie-1", "parity-8")
_HOSTS = {"crossover": "steady-state", "replacement": "steady-state", "constructor": "colony"}


class UnderTest:
    def __init__(self, kind: str, name: str, settings: dict[str, Any]) -> None:
        self.kind = kind
        self.component = None if kind == "problem" else registry().find(kind, name)
        refusals = []
        for arguments in self._candidates(name):
            self._arguments = arguments | settings
            try:
                self.toolbox()
                return
            except InputError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _candidates(self, name: str) -> Iterator[dict[str, Any]]:
        host = {"optimizer": _HOSTS.get(self.kind, "standard")}
        for optimizer in registry().components("optimizer"):
            if optimizer.defaults.get("representation") == name and self.kind == "representation":
                host = {"optimizer": optimizer.name}
        choice = {"functions": [name]} if self.kind == "function" else {self.kind: name}
        representations = [each.name for each in registry().components("representation")]
        problems = _PROBLEMS[::-1] if self.kind == "replacement" else _PROBLEMS
        if getattr(self.component, "task", None) == "classification":
            x = np.random.default_rng(0).random((200, 2))
            problems = (classification(x, x[:, 0] > x[:, 1]),)
        for representation, problem in product([None, *representations], problems):
            yield {"problem": problem, "representation": representation} | host | choice

    def toolbox(self) -> Any:
        return make_toolbox(**self._arguments)
