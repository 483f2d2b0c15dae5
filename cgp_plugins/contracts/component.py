"""What a plugin's hooks return."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import pluggy

from .setting import Setting

PROJECT = "cgp_plugins"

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
    defaults: Mapping[str, str] = field(default_factory=dict)
    """The component of each kind that goes with it, when the user names none."""
    keeps: Sequence[str] = ()
    """Kinds in `uses` whose default makes it what it is, and which tuning therefore leaves."""
    twin_of: Callable[..., Any] | None = None
    """A DEAP function that it stands in for under `evolve`, taking its keywords as settings."""
