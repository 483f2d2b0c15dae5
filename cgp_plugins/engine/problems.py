"""From what a user gives as a problem to the component that makes it, or reads it."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ..api.component import Component
from ..api.problem import Problem
from ..errors import InputError
from .registry import OUR_PACKAGE, registry

ANY_FILE = "*"


def find_problem(source: Any) -> tuple[Component, tuple[Any, ...]]:
    """Return the component that makes a problem of `source`, and what its `build` gets first."""
    if isinstance(source, Problem):
        return Component(type(source).__name__.lower(), lambda: source), ()
    if not isinstance(source, str | os.PathLike):
        return registry().find("problem", ANY_FILE, OUR_PACKAGE), (source,)
    if isinstance(source, str):
        family = re.fullmatch(r"(.+)-(\d{1,9})", source)
        if registry().claims("problem", source) and not re.search(r"\*|-N$", source):
            return registry().find("problem", source), ()
        if family and registry().claims("problem", f"{family[1]}-N"):
            return registry().find("problem", f"{family[1]}-N"), (int(family[2]),)
        if re.fullmatch(r"[\w-]*", source) and not Path(source).is_file():
            names = [each.name for each in registry().components("problem")]
            named = [name for name in names if "*" not in name]
            raise registry().unknown("problem or file", source, named)
    reader, path = find_reader(source)
    return reader, (path,)


def find_reader(file: str | os.PathLike[str]) -> tuple[Component, Path]:
    """Return the reader whose pattern is the longest to fit. `package:FILE` asks one package."""
    readers = [each for each in registry().entries["problem"] if "*" in each.component.name]
    package, _, rest = os.fspath(file).partition(":")
    if rest and (own := [each for each in readers if each.package == package]):
        readers, file = own, rest
    path = Path(file).expanduser()
    fitting = [each for each in readers if fnmatch(path.name.lower(), each.component.name)]
    if not fitting:
        raise InputError(f"The package {package} has no reader for {path}. Leave out its name.")
    pattern = max((each.component.name for each in fitting), key=len)
    claims = [each for each in fitting if each.component.name == pattern]
    if len(claims) > 1:
        choices = " or ".join(f"{each.package}:{file}" for each in claims)
        raise InputError(
            f"More than one package reads {pattern}. Write {choices}, or uninstall one."
        )
    return claims[0].component, path
