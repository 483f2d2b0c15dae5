"""The constructor `guided-ants` and its settings."""

import warnings
from typing import Any

import numpy as np

from cgp_plugins.api import Component, Individual, Lazy, Setting, Toolbox, lazy
from cgp_plugins.compiled import (
    BoundKernel,
    Code,
    CompiledKernel,
    Effort,
    Genome,
    Guide,
    Scratch,
    State,
    signatures,
)

from ..colony_state import ColonyState
from ..constructor import AntConstructor
from ..drift import DRIFT_ANTS, Drift
from ..settings import restart_after, rho, trust
from .drafts import Drafts, trail_rows
from .graph import Graph, Site
from .lookahead import Lookahead
from .tour import adopt_best, guided_tour

# A node's price is Akaike's 2 / rows, within limits that stop bloat and let a search go on.
_LEAST_PRICE, _MOST_PRICE = 0.0002, 0.015
_FEWEST_SPARES = 2


class Guided(AntConstructor, Lazy):
    def __init__(self, toolbox: Toolbox, **settings: Any) -> None:
        super().__init__(toolbox, **settings)
        self.toolbox, self.effort, self.stagnation = toolbox, Effort(), 0

    def rows(self) -> list[tuple[int, int, int, int]]:
        return trail_rows(len(self.cgp.primitives.functions), self.cgp.terminals)

    def start_from(self, state: State, starts: list[Individual]) -> None:
        """The next tour sets out from a start, as it does from any good ant."""

    @lazy
    def _guide(self) -> Guide | None:
        return self.toolbox.task.guide(self.cgp.primitives)

    def start(self) -> tuple[BoundKernel, BoundKernel]:
        running = self.toolbox.optimizer.toolbox
        if getattr(running.evaluate, "func", None) is not running.built["evaluate"]:
            source = "An evaluate of your own"
        elif self._guide is None:
            source = "This problem"
        else:
            return super().start()
        message = f"{source} gives no guidance, so the ants choose blindly, as drift-ants do."
        warnings.warn(message, stacklevel=1)
        usual = {setting.name: setting.default for setting in DRIFT_ANTS.settings}
        shared = {name: self.settings[name] for name in ("trust", "restart_after")}
        return Drift(self.toolbox, **usual | shared).start()

    def kernels(self, colony: ColonyState) -> tuple[BoundKernel, BoundKernel]:
        cgp, task, settings, guide = self.cgp, self.toolbox.task, self.settings, self._guide
        assert guide is not None
        choices, price = settings["choices"], settings["node_price"]
        if price is None:
            price = min(_LEAST_PRICE + 2 / guide.training_rows, _MOST_PRICE)
        spares = max(choices, _FEWEST_SPARES)
        steps, outputs = cgp.nodes + spares + choices, cgp.primitives.outputs
        values = cgp.terminals + steps
        code = _ScratchCode(cgp.primitives, steps, cgp.constants, cgp.affine_table)
        score = CompiledKernel(task.interpreter(cgp.primitives, code), signatures.SCORE)
        state = State(
            **cgp.layout,
            colony=colony,
            create=cgp.kernels.create,
            decode=cgp.kernels.decode,
            mark_active=cgp.kernels.mark_active,
            base=Genome(cgp.capacity),
            fitness=np.inf,
            size=0,
            is_stuck=False,
            max_size=min(cgp.nodes, self.toolbox.max_size or cgp.nodes),
            node_price=float(price),
            sites=settings["sites"],
            length=settings["sites"],
            kicks=settings["kicks"],
            trust=settings["trust"],
            effort=self.effort,
            work=Genome(cgp.capacity),
            code=code,
            graph=Graph(cgp.terminals, values, outputs),
            site=Site(values),
            drafts=Drafts(spares, choices, values, code),
            look=Lookahead(guide, values, outputs, choices),
            scorer=Scratch(score=score, scores=task.members(1, 1, False)),
        )
        return guided_tour.bind(state), adopt_best.bind(state)


class _ScratchCode(Code, Scratch):
    """Each tour writes it anew."""


GUIDED_ANTS = Component(
    "guided-ants",
    Guided,
    "ants rebuild the best so far, by how much each choice promises to lower the error",
    settings=[
        Setting(
            "choices",
            int,
            96,
            "those that an ant weighs for a site; 1 is blind",
            at_least=1,
            at_most=10_000,
            tune=(16, 256),
        ),
        Setting(
            "sites", int, 100, "those in an ant's tour", at_least=1, at_most=10_000, tune=(20, 400)
        ),
        Setting(
            "node_price",
            float,
            None,
            "the share of the error that a node must save; by default it follows the rows",
            at_least=0,
            at_most=1,
        ),
        Setting(
            "kicks",
            int,
            2,
            "blind changes for the worse, after a tour without gain",
            at_least=0,
            at_most=10_000,
            tune=(0, 6),
        ),
        trust(1.0),
        rho(0.97),
        restart_after(0),
    ],
)
