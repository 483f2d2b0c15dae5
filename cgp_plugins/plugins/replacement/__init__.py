"""The replacement schemes of Fieldsend and Moraglio: one reverse tournament, and four rules."""

from functools import partial

from cgp_plugins.api import Component, hookimpl

from .benchmark import Benchmark
from .dominance import Dominance
from .sharing import Sharing
from .solvers import Solvers


@hookimpl
def cgp_replacements() -> list[Component]:
    schemes = []
    for rule in (Benchmark, Sharing, Solvers, Dominance):
        component = partial(Component, needs=rule.needs)
        schemes.append(component(rule.letter, partial(rule, parsimony=False), rule.summary))
        summary = f"{rule.summary}; the larger program loses a tie"
        schemes.append(component(f"{rule.letter}P", partial(rule, parsimony=True), summary))
    return schemes
