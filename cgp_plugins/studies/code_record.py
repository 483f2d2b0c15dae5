"""Keep a folder's runs from being taken for those of code that has been edited since."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..engine.registry import registry
from ..errors import InputError
from .cell import Cell
from .folder import Folder
from .manifest import write_manifest
from .user_code import digests_of

Digests = dict[str, str]


@contextmanager
def admitted(cells: Sequence[Cell], folder: Folder) -> Iterator[None]:
    """Admit the cells to the folder, unless their code has changed.

    What the runs themselves change, such as a counter, is noted as state and no longer compared.
    """
    # Each version of Python has its own bytecode.
    by_version = folder.manifest.setdefault("code", {})
    record = by_version.setdefault(sys.implementation.cache_tag, {"digests": {}, "state": []})
    before = _digests(cells)
    has_runs = {owner for key in folder.finished for owner in _owners(*key[:2])}
    for owner, now in before.items():
        stored = record["digests"].get(owner, {}) if owner in has_runs else {}
        for path in now:
            if stored.get(path, now[path]) != now[path] and path not in record["state"]:
                raise InputError(
                    f"The {owner} has changed since its runs in {folder.path}: the code or value "
                    f"of {path} differs. Give it another name, or use another folder."
                )
        record["digests"][owner] = stored | now
    folder.admit(cells)
    try:
        yield
    finally:
        after = _digests(cells)
        state = {
            path
            for owner, earlier in before.items()
            for path in earlier.keys() | after.get(owner, {}).keys()
            if earlier.get(path) != after.get(owner, {}).get(path)
        }
        if not state.issubset(record["state"]):
            record["state"] = sorted(state.union(record["state"]))
            write_manifest(folder.path, folder.manifest)


def _owners(problem: str, variant: str) -> tuple[str, str]:
    return f"problem {problem!r}", f"variant {variant!r} on {problem!r}"


def _digests(cells: Sequence[Cell]) -> dict[str, Digests]:
    """Return those of each problem and each cell that has code of the user's."""
    of_plugins = {
        (kind, name): digests_of(name, registry().find(kind, name))
        for kind, name in {plugin for cell in cells for plugin in cell.plugins}
    }
    found: dict[str, Digests] = {}
    for cell in cells:
        problem, variant = _owners(cell.problem.name, cell.variant.name)
        if problem not in found:
            found[problem] = digests_of(cell.problem.name, cell.problem.loaded.contents)
        found[variant] = {}
        for plugin in cell.plugins:
            found[variant] |= of_plugins[plugin]
    return {owner: digests for owner, digests in found.items() if digests}
