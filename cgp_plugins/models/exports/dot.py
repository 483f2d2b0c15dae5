"""The graph of the active nodes, for Graphviz."""

import textwrap
from collections.abc import Iterator

from ..function import PARAMETERS
from ..model import Model
from ..printing.names import quote
from ..printing.printer import Term, number_text
from ..printing.text import TextPrinter
from ..program import Constant

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
# Graphviz refuses a string of over 16,384 bytes, and a character can take five.
_LONGEST_LABEL = 2_000
_LONGEST_LINE = 100


def to_dot(model: Model) -> Iterator[str]:
    program = model.program
    text = TextPrinter(model)
    title = "model" if model.name is None else f'"{_fitted(model.name)}"'
    yield f"digraph {title} {{\n    rankdir=LR;"
    if notes := model.time_notes:
        yield f'    label="{_fitted("; ".join(notes))}";'
    for at in program.inputs_read:
        yield _node(f"v{at}", text.seen(text.input(at), model.inputs[at]).text, "box")
    for node, (function, arguments) in enumerate(program.steps, program.inputs):
        label = number_text(function.value) if isinstance(function, Constant) else function.name
        yield _node(f"v{node}", label, "ellipse")
        for source, parameter in zip(arguments, PARAMETERS, strict=False):
            yield _edge(f"v{source}", f"v{node}", parameter if len(arguments) > 1 else "")
    if model.classes is None:
        for index, (source, target) in enumerate(zip(program.outputs, model.targets, strict=True)):
            label = quote(target.name)
            if target.offset or target.scale != 1:
                label += f" =\n{text.unscaled(Term('a'), target).text}"
            yield _node(f"y{index}", label, "box")
            yield _edge(f"v{source}", f"y{index}", "")
    else:
        yield _node("y0", f"{quote(model.targets[0].name)} = argmax", "box")
        for source, name in zip(program.outputs, model.classes, strict=True):
            yield _edge(f"v{source}", "y0", quote(str(name)))
    yield "}"


def _node(name: str, label: str, shape: str) -> str:
    return f'    {name} [label="{_fitted(label)}", shape={shape}];'


def _edge(source: str, target: str, label: str) -> str:
    return f'    {source} -> {target} [label="{_fitted(label)}"];'


def _fitted(label: str) -> str:
    if len(label) > _LONGEST_LABEL:
        # The name is at the start, and the scaling at the end.
        label = f"{label[: _LONGEST_LABEL // 2]}\n...\n{label[-_LONGEST_LABEL // 2 :]}"
    lines = (textwrap.fill(line, _LONGEST_LINE) for line in label.split("\n"))
    return "\n".join(lines).translate(_ESCAPES)
