"""An align block for amsmath."""

from collections.abc import Iterator
from itertools import count

from ..escaping import for_latex_maths
from ..formula import PRODUCT, Term, number_text
from ..model import Model
from .formulas import LaTeXNotation, is_plain_formula, undefined_notice
from .writer import Writer


class _LaTeX(Writer):
    language = "latex"

    def names(self, model: Model) -> Iterator[str]:
        return (f"t_{{{number}}}" for number in count(1))

    def digits(self, magnitude: float) -> Term:
        digits, _, power = number_text(magnitude).partition("e")
        return Term(rf"{digits} \cdot 10^{{{int(power)}}}", PRODUCT) if power else Term(digits)

    def helper_name(self, name: str) -> str | None:
        return None if self.is_circuit else f"f_{{{for_latex_maths(name)}}}"


def to_latex(model: Model) -> Iterator[str]:
    if is_formula := is_plain_formula(model):
        rows, results = [], [term.text for term in LaTeXNotation(model.inputs).terms(model.program)]
        yield from undefined_notice(model, "%")
    else:
        code = _LaTeX(model, [for_latex_maths(column.name) for column in model.inputs])
        rows = [f"{left} &= {right}" for left, right in (code.helpers | code.parts).items()]
        results = code.results
    if model.classes is None:
        lefts = [for_latex_maths(target.name) for target in model.targets]
    else:
        lefts = [f"s({for_latex_maths(str(label))})" for label in model.classes]
    rows += [f"{left} &= {right}" for left, right in zip(lefts, results, strict=True)]
    if model.classes is not None:
        rows.append(
            rf"{for_latex_maths(model.targets[0].name)} &= \operatorname*{{arg\,max}}_k s(k)"
        )
    for column in () if is_formula else model.inputs:
        name = for_latex_maths(column.name)
        for index, category in enumerate(column.categories or ()):
            rows.append(rf"{name} &= {index} \quad \text{{for }} {for_latex_maths(category)}")
        if column.fills_gaps and not code.is_circuit:
            rows.append(rf"{name} &= {code.number(column.fill).text} \quad \text{{if missing}}")
    rows += [f"& {for_latex_maths(note)}" for note in model.time_notes]
    yield r"\begin{align*}"
    yield " \\\\\n".join(rows)
    yield r"\end{align*}"
