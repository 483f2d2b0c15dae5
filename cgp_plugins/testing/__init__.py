"""Contract checks for the tests of a plugin."""

from typing import Any

from ..errors import ContractError
from .checks import CHECKS
from .under_test import UnderTest

__all__ = ["check_component"]


def check_component(kind: str, name: str, **settings: Any) -> None:
    """Raise AssertionError if a registered component breaks its contract.

    It is tried in short runs on a problem that suits it. `settings` go to `make_toolbox`, and may
    name the `problem` and the `optimizer`.
    """
    __tracebackhide__ = True
    tested = UnderTest(kind, name, settings)
    for check in CHECKS:
        try:
            check(tested)
        except (AssertionError, ContractError) as error:
            title = check.__name__.replace("_", " ")
            raise AssertionError(f"The {kind} {name!r} fails '{title}': {error}") from error
