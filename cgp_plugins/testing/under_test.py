"""The component under test, and a toolbox in which it gets used."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from .. import classification
from ..api.optimizer import Toolbox
from ..engine.evolution import evolve
from ..engine.exporting import export
from ..engine.registry import OUR_PACKAGE, registry
from ..engine.toolbox import make_toolbox
from ..errors import InputError

_PROBLEMS: tuple[Any, ...] = (f"{OUR_PACKAGE}:pagie-1", f"{OUR_PACKAGE}:parity-8")
# The default optimizer has no use for these kinds.
_HOSTS = {"crossover": "steady-state", "replacement": "steady-state", "constructor": "colony"}


class UnderTest:
    def __init__(self, kind: str, name: str, settings: dict[str, Any]) -> None:
        if kind == "problem_type":
            raise InputError("A problem type cannot run. Check a problem of that type.")
        self.kind, self._name = kind, name
        self.component = None if kind == "problem" else registry().find(kind, name)
        refusals = []
        for arguments in self._candidates():
            self._arguments = arguments | settings
            try:
                self.toolbox()
                if kind == "export":
                    self.exported()
                return
            except InputError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _host(self) -> str:
        """Name the optimizer to run it under. A representation may have one of its own."""
        if self.kind == "representation":
            for optimizer, package in registry().entries["optimizer"]:
                usual = optimizer.defaults.get(self.kind)
                if usual and registry().find(self.kind, usual, package) is self.component:
                    return f"{package}:{optimizer.name}"
        return f"{OUR_PACKAGE}:{_HOSTS.get(self.kind, 'standard')}"

    def _choice(self) -> dict[str, Any]:
        if self.kind == "function":
            return {"functions": [self._name]}
        return {} if self.kind == "export" else {self.kind: self._name}

    def _candidates(self) -> Iterator[dict[str, Any]]:
        host = {"optimizer": self._host()}
        representations = [
            registry().spelt("representation", each)
            for each in registry().components("representation")
        ]
        problems = _PROBLEMS[::-1] if self.kind == "replacement" else _PROBLEMS
        if getattr(self.component, "task", None) == "classification":
            x = np.random.default_rng(0).random((200, 2))
            problems = (classification(x, x[:, 0] > x[:, 1]),)
        for representation, problem in product([None, *representations], problems):
            yield {"problem": problem, "representation": representation} | host | self._choice()

    def toolbox(self) -> Toolbox:
        return make_toolbox(**self._arguments)

    def exported(self) -> str | bytes:
        """Return the result of one short run, in the format under test."""
        return export(evolve(self.toolbox(), seed=1, max_evaluations=100), self._name)
