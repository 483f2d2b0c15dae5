"""List the installed components and their settings."""

import argparse
import json
import re
import sys
import traceback
import warnings
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..errors import InputError, PluginWarning, suggest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "only", nargs="?", metavar="KIND_OR_NAME", help="such as optimizers, or mmas (default: all)"
    )
    parser.add_argument("--json", action="store_true", help="print the list as JSON")


def execute(arguments: argparse.Namespace) -> int:
    from ..engine.choices import RUN
    from ..engine.registry import HOOKS, registry

    listing = [_describe(kind, *entry) for kind in HOOKS for entry in registry().entries[kind]]
    for plugin, error in registry().faults.items():
        print(f"The fault of {plugin}:", file=sys.stderr)
        traceback.print_exception(error)
    for kind, name in dict.fromkeys((each["kind"], each["name"]) for each in listing):
        try:
            registry().find(kind, name)
        except InputError as clash:
            warnings.warn(str(clash), PluginWarning, stacklevel=1)
    # The settings of every run belong to no plugin.
    if arguments.only or not arguments.json:
        listing.append(_describe("run", RUN, ""))
    if arguments.only:
        listing = _only(arguments.only, listing)
    if arguments.json:
        print(json.dumps(listing, indent=2))
        return 0
    for kind, group in groupby(listing, itemgetter("kind")):
        print(_plural(kind))
        for component in group:
            package = f" [{component['package']}]" if component["package"] else ""
            print(f"  {component['name']:<17} {component['help']}{package}")
            if component["uses"]:
                print(f"      uses: {', '.join(component['uses'])}")
            for setting in component["settings"]:
                print(f"      {_setting_line(setting)}")
    return 0


def _plural(kind: str) -> str:
    from ..engine.registry import HOOKS

    return HOOKS.get(kind, "runs").removeprefix("cgp_")


def _only(word: str, listing: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Keep the components of that kind, name or package, or else those with such a setting."""

    def names(each: dict[str, Any]) -> list[str]:
        name, package = each["name"], each["package"]
        return [_plural(each["kind"]), each["kind"], name, package, f"{package}:{name}"]

    def settings(each: dict[str, Any]) -> list[dict[str, Any]]:
        return [setting for setting in each["settings"] if setting["name"] == word]

    family = re.sub(r"-\d+$", "-N", word)
    found = [each for each in listing if {word, family}.intersection(names(each))]
    found = found or [each | {"settings": settings(each)} for each in listing if settings(each)]
    if not found:
        known = dict.fromkeys(
            name for each in listing for name in (_plural(each["kind"]), each["name"])
        )
        raise InputError(f"There is no kind, component or setting {word!r}. {suggest(word, known)}")
    return found


def _describe(kind: str, component: Any, package: str) -> dict[str, Any]:
    return {
        "kind": kind,
        "name": component.name,
        "package": package,
        "help": component.help,
        "uses": list(getattr(component, "uses", ())),
        "settings": [
            {key: getattr(setting, key) for key in ("name", "default", "allowed", "help")}
            for setting in getattr(component, "settings", ())
        ],
    }


def _setting_line(setting: dict[str, Any]) -> str:
    default = setting["default"]
    shown = "" if default in (None, ()) else "=" + json.dumps(default).strip('"')
    return f"{setting['name']}{shown}: {setting['help']} ({setting['allowed']})"
