"""What a plugin is written against."""

from ..errors import ContractError, DataWarning, InputError, suggest
from ..kernels.lazy import Lazy, lazy
from ..kernels.stream import current_random
from ..models import cells as cell_rules
from ..models.affine import Affine, Builder
from ..models.column import Column
from ..models.function import Function, Gate
from ..models.model import Model, numbered
from ..models.program import Constant, Program
from ..models.real_functions import unprotected
from .code import Primitives
from .component import Component, hookimpl
from .exact_representation import ExactRepresentation
from .front import non_dominated
from .individual import Individual, clone
from .loss import Loss
from .optimizer import Optimizer, Toolbox, require
from .parallel import in_parallel
from .pickled import Pickled
from .problem import Goal, Problem, Task
from .representation import Representation
from .rows import Rows, split_rows
from .setting import Setting

__all__ = [
    "Affine",
    "Builder",
    "Column",
    "Component",
    "Constant",
    "ContractError",
    "DataWarning",
    "ExactRepresentation",
    "Function",
    "Gate",
    "Goal",
    "Individual",
    "InputError",
    "Lazy",
    "Loss",
    "Model",
    "Optimizer",
    "Pickled",
    "Primitives",
    "Problem",
    "Program",
    "Representation",
    "Rows",
    "Setting",
    "Task",
    "Toolbox",
    "cell_rules",
    "clone",
    "current_random",
    "hookimpl",
    "in_parallel",
    "lazy",
    "non_dominated",
    "numbered",
    "require",
    "split_rows",
    "suggest",
    "unprotected",
]
