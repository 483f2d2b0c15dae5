"""List the installed components and their settings."""

import argparse
import json
import sys
import traceback
import warnings
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..errors import InputError, PluginWarning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the list as JSON")


def execute(arguments: argparse.Namespace) -> int:
    from ..choices import RUN
    from ..registry import HOOKS, registry

    listing = [_describe(kind, *entry) for kind in HOOKS for entry in registry().entries[kind]]
    for plugin, error in registry().faults.items():
        print(f"The fault of {plugin}:", file=sys.stderr)
        traceback.print_exception(error)
    for kind, name in dict.fromkeys((each["kind"], each["name"]) for each in listing):
        try:
            registry().find(kind, name)
        except InputError as clash:
            warnings.warn(str(clash), PluginWarning, stacklevel=1)
    if arguments.json:
        print(json.dumps(listing, indent=2))
        return 0
    for kind, group in groupby([*listing, _describe("run", RUN, "")], itemgetter("kind")):
        print(f"{kind}s")
        for component in group:
            package = f" [{component['package']}]" if component["package"] else ""
            print(f"  {component['name']:<17} {component['help']}{package}")
            if component["uses"]:
                print(f"      uses: {', '.join(component['uses'])}")
            for setting in component["settings"]:
                print(f"      {_setting_line(setting)}")
    return 0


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
