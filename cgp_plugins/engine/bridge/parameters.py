"""An operator asks for more than its kind usually gets by the name of a parameter."""

from collections.abc import Mapping
from functools import cache
from inspect import Parameter, signature
from typing import Any

from ...kernels.kernel import BoundKernel, Kernel


def parameters_of(operator: Any) -> Mapping[str, Parameter]:
    """Return those of a bound kernel or a callable. A wrapper has its own."""
    if isinstance(operator, BoundKernel):
        return _of_kernel(operator.kernel)
    try:
        return signature(operator, follow_wrapped=False).parameters
    except ValueError:  # Some built-in functions do not say.
        return {}


@cache
def _of_kernel(kernel: Kernel) -> Mapping[str, Parameter]:
    return parameters_of(kernel.function)


def forwards_arguments(function: Any) -> bool:
    """Whether it takes `*args`, as a decorator's wrapper does."""
    return any(each.kind is Parameter.VAR_POSITIONAL for each in parameters_of(function).values())
