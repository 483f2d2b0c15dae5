"""A formula as the steps of `least_squares.py`."""

from . import least_squares as steps
from .algebra import BRACKET, INDICATOR, ONE, Base, Number, Sum, Term


class FormulaCode:
    """Each step has one of `numbers`. `free` lists the steps whose number is fitted."""

    def __init__(self, formula: Sum, calls: dict[str, int]) -> None:
        self.steps: list[tuple[int, int, int, bool]] = []
        self.numbers: list[float] = []
        self.free: list[tuple[int, bool]] = []
        self.exponents: set[Number] = set()
        self._calls = calls
        self._sum(formula)

    def _add(
        self, operation: int, a: int, b: int, number: Number = ONE, is_logarithmic: bool = False
    ) -> int:
        step, varies = len(self.steps), number.is_free
        if varies:
            self.free.append((step, is_logarithmic))
        varies = varies or (operation > steps.CONSTANT and (self.steps[a][3] or self.steps[b][3]))
        self.steps.append((operation, a, b, varies))
        self.numbers.append(number.value)
        return step

    def _sum(self, terms: Sum) -> int:
        total = self._term(terms[0] if terms else Term((), Number(0.0)))
        for term in terms[1:]:
            total = self._add(steps.ADD, total, self._term(term))
        return total

    def _term(self, term: Term) -> int:
        result, is_steep = -1, False
        for base, exponent in term.factors:
            value = self._base(base)
            if exponent != ONE:
                self.exponents.add(exponent)
                value = self._add(steps.POWER, value, value, exponent)
            is_steep |= exponent.is_free
            result = value if result < 0 else self._add(steps.MULTIPLY, result, value)
        if result < 0:
            return self._add(steps.CONSTANT, 0, 0, term.coefficient)
        if term.coefficient == ONE:
            return result
        # Beside a free exponent, the valley of the error is straight in the logarithm.
        return self._add(steps.SCALE, result, result, term.coefficient, is_steep)

    def _base(self, base: Base) -> int:
        if base.name == INDICATOR:
            return self._add(steps.INDICATE, base.column, 0, Number(float(base.category)))
        if not base.arguments:
            return self._add(steps.READ, base.column, 0)
        sources = list(map(self._sum, base.arguments))
        if base.name == BRACKET:
            return sources[0]
        return self._add(self._calls[base.name], sources[0], sources[-1])
