"""Make docs/reference.md from the public docstrings: python -m tests.reference_page"""

import inspect
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/reference.md"
_OPENING = """\
# Reference of names

These are all the public names, with the first paragraph of each one's docstring.
`help(name)` shows the rest.
"""
_MODULES = {
    "cgp_plugins": "What a script needs.",
    "cgp_plugins.api": "What a plugin is written against. It has the classes above too.",
    "cgp_plugins.compiled": "What a plugin's kernels are written against.",
    "cgp_plugins.testing": "What a plugin's tests need.",
}
# These objects have no docstring of their own.
_DESCRIBED = {
    "DISCARD": "What a scheme's kernel returns in place of a victim, to discard the child.",
    "hookimpl": "The decorator that marks a plugin's hook.",
    "popcount": "Count the bits that are set in a word.",
    "scalar": "Stands for the plugin's function in a template that `elementwise.filled_in` fills.",
}


def _names_in(module):
    own = (name for name, value in vars(module).items() if not inspect.ismodule(value))
    defined = (n for n in own if getattr(vars(module)[n], "__module__", "") == module.__name__)
    constants = (name for name in vars(module) if name.isupper())
    return sorted(n for n in getattr(module, "__all__", {*defined, *constants}) if n[0] != "_")


def _row(name, value):
    summary = " ".join((_DESCRIBED.get(name) or inspect.getdoc(value)).split("\n\n")[0].split())
    if inspect.ismodule(value):
        summary += " It has " + ", ".join(f"`{each}`" for each in _names_in(value)) + "."
    elif inspect.isfunction(value):
        parameters = inspect.signature(value).parameters.values()
        positional = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
        if len(positional) < len(parameters):
            positional.append("...")
        name += f"({', '.join(positional)})"
    return f"| `{name}` | {summary.replace('|', '&#124;')} |"


def text():
    lines, listed = [_OPENING], []
    for path, purpose in _MODULES.items():
        module = import_module(path)
        lines += [f"## `{path}`\n\n{purpose}\n\n| Name | What it is |\n|---|---|"]
        estimators = ["CGPClassifier", "CGPRegressor"] if path == "cgp_plugins" else []
        for name in sorted([*module.__all__, *estimators], key=str.lower):
            if not any(getattr(module, name) is each for each in listed):
                listed.append(getattr(module, name))
                lines.append(_row(name, listed[-1]))
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(text(), "utf-8")
