"""What a plugin's hooks return."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import pluggy

from .setting import Setting

PROJECT = "cgp_plugins"

# The core leaves out what nobody needs, and refuses what the task cannot supply.
NEEDS = {
    "fitness": "the exact fitness of candidates that are worse than the cutoff",
    "genes": "the genes of candidates, and not only of members",
    "size": "the number of active nodes",
    "cases": "cases that a program passes or fails, as the rows of a table",
    "objectives": "several objectives, of which size is the second if there is no other",
}

hookimpl = pluggy.HookimplMarker(PROJECT)


@dataclass(frozen=True, eq=False)
class Component:
    """A named way to build one part of a toolbox. `build` gets the settings as keywords."""

    name: str
    build: Callable[..., Any]
    help: str = ""
    _: KW_ONLY
    settings: Sequence[Setting] = ()
    uses: Sequence[str] = ()
    """Kinds of component that the user may choose for it, such as "mutation"."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The component of a kind, or the value of a setting, that goes with it by default.

    A name means that of the component's own package if there is one, and otherwise the built-in.
    A default may be a function of the optimizer's component and of the type of a program's values,
    bool or float.
    """
    keeps: Sequence[str] = ()
    """Kinds in `uses` whose default makes it what it is, and which tuning therefore leaves."""
    needs: Sequence[str] | None = None
    """What it reads of each candidate, from `NEEDS`. None is what its kind usually does."""
    twin_of: Callable[..., Any] | None = None
    """A DEAP function that it stands in for under `evolve`, taking its keywords as settings."""
    test_size: Callable[[int, Mapping[str, Any]], float | None] | None = None
    """For an optimizer: `test_size(rows, settings)` returns the share to hold out if the user names
    none, or None for the usual one.
    """
    read_rows: Callable[..., Any] | None = None
    """For a reader of files: `read_rows(model, path, **settings)` returns the rows to predict.

    Without it, `predict` builds the problem and asks that, so the file needs its targets too.
    """
