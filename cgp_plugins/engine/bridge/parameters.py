"""An operator asks for more than its kind usually gets by the name of a parameter."""

from collections.abc import Mapping
from inspect import Parameter, signature
from typing import Any

from ...kernels.kernel import BoundKernel


def parameters_of(operator: Any) -> Mapping[str, Parameter]:
    """Return those of a bound kernel or a callable. A wrapper has its own."""
    function = operator.kernel.function if isinstance(operator, BoundKernel) else operator
    try:
        return signature(function, follow_wrapped=False).parameters
    except ValueError:  # Some built-in functions do not say.
        return {}


def forwards_arguments(function: Any) -> bool:
    """Whether it takes `*args`, as a decorator's wrapper does."""
    return any(each.kind is Parameter.VAR_POSITIONAL for each in parameters_of(function).values())
