"""Regression and classification: on a user's table, or on points of a known equation."""

from cgp_plugins.api import Component, Loss, hookimpl

from .equations import EQUATIONS
from .scoring.losses import LOSSES
from .scoring.problem import ROWS
from .table import TABLE


@hookimpl
def cgp_problems() -> list[Component]:
    return [*EQUATIONS, TABLE]


@hookimpl
def cgp_problem_types() -> list[Component]:
    return [ROWS]


@hookimpl
def cgp_losses() -> list[Loss]:
    return list(LOSSES)
