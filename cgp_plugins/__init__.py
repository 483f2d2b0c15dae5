"""Cartesian and Boolean genetic programming for DEAP, with plugins that run at compiled speed."""

from importlib import import_module
from typing import Any

# Each is imported on first use, so that `cgp-plugins --help` need not wait for numba.
_EXPORTS = {
    ".contracts.component": ["Component", "hookimpl"],
    ".contracts.individual": ["Individual"],
    ".contracts.optimizer": ["Optimizer"],
    ".contracts.representation": ["Representation"],
    ".contracts.setting": ["Setting"],
    ".errors": ["ContractError", "DataWarning", "InputError", "PluginWarning", "StudyWarning"],
    ".estimators": ["CGPClassifier", "CGPRegressor"],
    ".models.exports": ["export"],
    ".models.storage": ["load_model", "save_model"],
    ".problems.circuits.from_python": ["truth_table"],
    ".problems.formulas": ["Formula"],
    ".problems.tables.table": ["classification", "regression"],
    ".programs.function": ["Function", "Gate"],
    ".programs.model": ["Model"],
    ".registry": ["register"],
    ".search.driver": ["evolve"],
    ".search.result": ["Progress", "Result"],
    ".studies.folder": ["load_study"],
    ".studies.report.page": ["write_report"],
    ".studies.runner": ["run_study"],
    ".studies.tuning": ["tune"],
    ".toolbox": ["make_toolbox"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

# `import *` has to work without the optional scikit-learn.
__all__ = [name for name, home in _HOMES.items() if home != ".estimators"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
