"""What the package raises and warns of."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in a name, a setting or a file. The message gives the cause and the cure."""


class ContractError(RuntimeError):
    """An operator or a plugin handed back something that its contract forbids."""


class SearchError(ContractError):
    """A `Search` broke its contract. Compiled code does not know its name, which is added later."""


class WorkerDiedError(RuntimeError):
    """A worker has died. Its executor can go on, with a new process."""


class DataWarning(UserWarning):
    """The data was usable, but a rule was applied to it that its owner should know of."""


class PluginWarning(UserWarning):
    """An installed plugin could not be loaded."""


class StudyWarning(UserWarning):
    """Some runs of a study have failed, or its earlier runs were made with other versions."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or else lists the first of them."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    names = list(by_lower_case.values())
    return f"Choose from: {', '.join(names[:30])}{', ...' if names[30:] else ''}."
