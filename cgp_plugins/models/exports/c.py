"""A C99 function."""

from collections.abc import Iterator

from ..column import Column
from ..model import Model
from ..printing.code import CodePrinter
from ..printing.printer import Term

_ARGMAX = """\
    int best = 0;
    // The first of the largest scores wins, and a NaN counts as the largest.
    for (int i = 1; i < (int)(sizeof scores / sizeof *scores) && !isnan(scores[best]); i++)
        if (!(scores[i] <= scores[best]))
            best = i;
    outputs[0] = best;"""


class _C(CodePrinter):
    language = "c"

    @property
    def value_type(self) -> str:
        return "int" if self.is_circuit else "double"

    def parameter(self, name: str) -> str:
        return f"{self.value_type} {name}"

    def seen(self, raw: Term, column: Column) -> Term:
        if column.fills_gaps:
            raw = self.operate("where", Term(f"isnan({raw.text})"), self.number(column.fill), raw)
        term = super().seen(raw, column)
        return self.operate("not_equal", term, Term("0")) if self.is_circuit else term


def to_c(model: Model) -> Iterator[str]:
    code = _C(model)
    yield "// An evolved model. Pass NAN for a missing input, and the index for a category."
    # A name ends in a quote, so neither a backslash nor a trigraph can continue its comment.
    if model.name:
        yield f"// The module {model.name!a}"
    for index, column in enumerate(model.inputs):
        yield f"// inputs[{index}]: {column.name!a}"
        yield from _listed(column.categories)
        if column.origin:
            yield f"//     in {column.unit} since {column.origin}"
    for index, target in enumerate(model.targets):
        yield f"// outputs[{index}]: {target.name!a}"
    yield from _listed(model.classes)
    yield "\n#include <math.h>\n"
    for head, body in code.helpers.items():
        yield f"static {code.value_type} {head} {{ return {body}; }}\n"
    yield "void model(const double *inputs, double *outputs)\n{"
    yield from (f"    const {code.parameter(name)} = {text};" for name, text in code.parts.items())
    if model.classes is None:
        yield from (f"    outputs[{index}] = {text};" for index, text in enumerate(code.results))
    else:
        yield "    const double scores[] = {"
        yield from (f"        {text}," for text in code.results)
        yield "    };"
        yield _ARGMAX
    if model.is_strict:
        yield from _without_invented_answers(model)
    yield "}"


def _without_invented_answers(model: Model) -> Iterator[str]:
    unfilled = [at for at in model.program.inputs_read if not model.inputs[at].fills_gaps]
    lacks_input = [f"isnan(inputs[{at}])" for at in unfilled]
    if model.classes is None:
        values = [(at, f"outputs[{at}]") for at in range(len(model.targets))]
    else:
        values = [(0, f"scores[{at}]") for at in range(len(model.classes))]
    yield "    // There is no answer where an input is missing, or the model is undefined."
    yield f"    const int lacks_input = {' || '.join(lacks_input) or 0};"
    for output, value in values:
        yield f"    if (lacks_input || !isfinite({value})) outputs[{output}] = NAN;"


def _listed(categories: tuple[str | float, ...] | None) -> Iterator[str]:
    return (f"//     {index} is {each!a}" for index, each in enumerate(categories or ()))
