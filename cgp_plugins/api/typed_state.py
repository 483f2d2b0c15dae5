"""The base of the core's states, which declare their fields."""

from ..kernels.state import State


class TypedState(State):
    """A state in which mypy accepts only the fields that its class annotates."""

    # mypy lets any name through these two if they are methods, but not if they are assigned.
    __getattr__ = State.__getattr__
    __setattr__ = State.__setattr__
