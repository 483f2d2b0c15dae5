"""Wire the ports of a circuit that a run starts from to those of the problem."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence

from ...errors import InputError
from ...models.column import Column
from ...models.model import numbered

# From the strictest to the loosest. Tools change the case, escape a name, and write a[0] as a_0.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: name.removeprefix("\\"),
    lambda name: re.sub(r"[\W_]", "", name),
    lambda name: name.removeprefix("\\").casefold(),
    lambda name: re.sub(r"[\W_]", "", name).casefold(),
)


def wired(ports: Sequence[Column], own: Sequence[Column], side: str) -> tuple[Column, ...]:
    """Return the problem's column for each port: by name, or by order if no name says otherwise."""
    places = _places_by_name(ports, own)
    if len(places) == len(ports):
        return tuple(own[places[at]] for at in range(len(ports)))
    if len(ports) != len(own):
        raise InputError(f"The start has {len(ports)} {side}, and the problem {len(own)}.")
    if _names_allow_order(ports, own, places):
        return tuple(own)
    theirs, ours = (" ".join(each.name for each in columns) for columns in (ports, own))
    raise InputError(
        f"Cannot tell how to wire the start's {side} ({theirs:.200}) to the problem's "
        f"({ours:.200}): only some names match, and not in the same places. Give the start's "
        "ports the problem's names."
    )


def _places_by_name(ports: Sequence[Column], own: Sequence[Column]) -> dict[int, int]:
    """Pair two names when no other free name on either side is spelled like them."""
    places: dict[int, int] = {}
    for spelled in _SPELLINGS:
        taken = set(places.values())
        theirs, ours = _lone_names(ports, places, spelled), _lone_names(own, taken, spelled)
        places |= {theirs[name]: ours[name] for name in theirs.keys() & ours.keys()}
    return places


def _lone_names(
    columns: Sequence[Column], taken: Container[int], spelled: Callable[[str], str]
) -> dict[str, int]:
    free = {at: spelled(each.name) for at, each in enumerate(columns) if at not in taken}
    counts = Counter(free.values())
    return {name: at for at, name in free.items() if counts[name] == 1}


def _names_allow_order(
    ports: Sequence[Column], own: Sequence[Column], places: dict[int, int]
) -> bool:
    # A file without names gets x0, x1, ..., which say nothing against another's x1, x2, ...
    shifts = {place - at for at, place in places.items()}
    if (_has_no_names(ports) or _has_no_names(own)) and shifts in ({1}, {-1}):
        return True
    loosest = _SPELLINGS[-1]
    names = [loosest(each.name) for each in own]
    return shifts <= {0} and all(
        loosest(port.name) == name or loosest(port.name) not in names
        for port, name in zip(ports, names, strict=True)
    )


def _has_no_names(columns: Sequence[Column]) -> bool:
    return any(tuple(columns) == numbered(letter, len(columns)) for letter in "xy")
