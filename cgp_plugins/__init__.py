"""Cartesian and Boolean genetic programming for DEAP, with plugins that run at compiled speed."""

import sys
from importlib.machinery import ModuleSpec

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use, so that `cgp-plugins --help`
# need not wait for numba.
__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)

# `import *` has to work without the optional scikit-learn.
__all__ = [name for name in _names if name not in ("CGPClassifier", "CGPRegressor")]


def __dir__() -> list[str]:
    return __all__


class _OldModuleFinder:
    """Pickles name the modules of their day. Python asks this only for a module that is missing."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not name.startswith(f"{__name__}."):
            return None
        from .migrations import old_module

        return old_module(name)


sys.meta_path.append(_OldModuleFinder())
