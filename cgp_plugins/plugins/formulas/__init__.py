"""`formula-search`: from a table to short formulas with fitted constants."""

from dataclasses import replace
from typing import Any

from cgp_plugins.api import Component, Optimizer, Setting, Toolbox, hookimpl

from .form_fit import FormFit
from .optimizer import FORMULA_SEARCH
from .representation import FORMULA

_FORM = Setting("form", str, None, "a formula whose constants are to be fitted", tune=False)


def _search_or_fit(toolbox: Toolbox, form: str | None, **settings: Any) -> Optimizer:
    return FORMULA_SEARCH.build(toolbox, **settings) if form is None else FormFit(toolbox, form)


_OPTIMIZER = replace(
    FORMULA_SEARCH, build=_search_or_fit, settings=[*FORMULA_SEARCH.settings, _FORM]
)


@hookimpl
def cgp_optimizers() -> list[Component]:
    return [_OPTIMIZER]


@hookimpl
def cgp_representations() -> list[Component]:
    return [FORMULA]
