"""Print each function as the operations that it performs, so that another tool can run it."""

from collections.abc import Sequence

from ..cells.text import column_names
from ..function import PARAMETERS, Function
from .printer import Printable, Printer, Term, call
from .trace import Traced, trace


class CodePrinter(Printer):
    """`helpers` maps the head of each function of several operations to its body."""

    def __init__(self, model: Printable) -> None:
        self.is_circuit = model.program.value_type is bool
        self.helpers: dict[str, str] = {}
        functions = dict.fromkeys(step.function for step in model.program.steps)
        self._bodies = {each: trace(each) for each in functions if isinstance(each, Function)}
        # Two packages may each have a function of one name.
        distinct = column_names(function.name for function in self._bodies)
        self._names = {
            function: name.replace(".", "_")
            for function, name in zip(self._bodies, distinct, strict=True)
        }
        super().__init__(model)

    def input(self, at: int) -> Term:
        return Term(f"inputs[{at}]")

    def helper_name(self, name: str) -> str | None:
        """Return None to have the function's body written out wherever it is used."""
        return f"f_{name}"

    def parameter(self, name: str) -> str:
        return name

    def applied(self, function: Function, arguments: list[Term]) -> Term:
        body = self._bodies[function]
        name = self.helper_name(self._names[function])
        parameters = PARAMETERS[: function.arity]
        if name is None or _is_one_operation(body, parameters):
            return self._spelled(body, arguments)
        head = f"{name}({', '.join(map(self.parameter, parameters))})"
        if head not in self.helpers:
            self.helpers[head] = self._spelled(body, list(map(Term, parameters))).text
        return call(name, arguments)

    def _spelled(self, body: Traced | float, arguments: list[Term]) -> Term:
        if not isinstance(body, Traced):
            return self.number(body)
        if body.name in PARAMETERS:
            return arguments[PARAMETERS.index(body.name)]
        return self.operate(body.name, *(self._spelled(each, arguments) for each in body.operands))


def _is_one_operation(body: Traced | float, parameters: Sequence[str]) -> bool:
    operands = body.operands if isinstance(body, Traced) else ()
    return [getattr(each, "name", None) for each in operands] == list(parameters)
