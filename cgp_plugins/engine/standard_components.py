"""The functions and the exports that belong to no one subject."""

from ..api.component import Component, hookimpl
from ..models.exports.c import to_c
from ..models.exports.deap import to_deap
from ..models.exports.dot import to_dot
from ..models.exports.python import to_python
from ..models.exports.sympy import to_sympy
from ..models.function import Function
from ..models.gates import FURTHER_GATES, GATES
from ..models.printing.latex import to_latex
from ..models.real_functions import FURTHER_FUNCTIONS, REAL_FUNCTIONS


@hookimpl
def cgp_functions() -> list[Function]:
    return [*REAL_FUNCTIONS, *FURTHER_FUNCTIONS, *GATES, *FURTHER_GATES]


@hookimpl
def cgp_exports() -> list[Component]:
    return [
        Component("python", to_python, "a module that needs only NumPy"),
        Component("sympy", to_sympy, "a module that builds SymPy objects"),
        Component("latex", to_latex, "an align block for amsmath"),
        Component("c", to_c, "a C99 function"),
        Component("dot", to_dot, "the graph of the active nodes, for Graphviz"),
        Component("deap", to_deap, "text for DEAP's PrimitiveTree.from_string"),
    ]
