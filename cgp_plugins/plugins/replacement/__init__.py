"""The replacement schemes of Fieldsend and Moraglio: one reverse tournament, and four rules."""

from functools import partial

from cgp_plugins.api import Component, hookimpl

from .benchmark import Benchmark
from .dominance import Dominance
from .sharing import Sharing
from .solvers import Solvers


@hookimpl
def cgp_replacements() -> list[Component]:
    return [
        Component(
            rule.letter + "P" * parsimony,
            partial(rule, parsimony=parsimony),
            rule.summary + "; the larger program loses a tie" * parsimony,
        )
        for rule in (Benchmark, Sharing, Solvers, Dominance)
        for parsimony in (False, True)
    ]
