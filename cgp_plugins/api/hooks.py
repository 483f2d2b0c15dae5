"""The hooks: one for each kind of component. Each returns a list."""

import pluggy

from ..models.function import Function
from .component import PROJECT, Component
from .loss import Loss

hookspec = pluggy.HookspecMarker(PROJECT)


@hookspec
def cgp_problems() -> list[Component]:
    """`build(**settings)` returns a `Problem`.

    A name such as `parity-N` stands for a family, and `build` gets the number first. One such as
    `*.pla` stands for files, and `build` gets the path first.
    """
    raise NotImplementedError


@hookspec
def cgp_problem_types() -> list[Component]:
    """Subclasses of `Problem` that have `settings`, so that those are listed and suggested.

    `build` is the class, and `settings` are its own.
    """
    raise NotImplementedError


@hookspec
def cgp_functions() -> list[Function]:
    """Functions that the `functions` setting can name."""
    raise NotImplementedError


@hookspec
def cgp_losses() -> list[Loss]:
    """Losses that the `loss` setting can name."""
    raise NotImplementedError


@hookspec
def cgp_representations() -> list[Component]:
    """`build(primitives, **settings)` returns a `Representation`."""
    raise NotImplementedError


@hookspec
def cgp_mutations() -> list[Component]:
    """`build(toolbox, **settings)` returns `mutate(individual)`, or a bound kernel."""
    raise NotImplementedError


@hookspec
def cgp_crossovers() -> list[Component]:
    """`build(toolbox, **settings)` returns `mate(first, second)`, or a bound kernel."""
    raise NotImplementedError


@hookspec
def cgp_reorders() -> list[Component]:
    """`build(toolbox, **settings)` returns what a mutation's does, but it must keep the program."""
    raise NotImplementedError


@hookspec
def cgp_replacements() -> list[Component]:
    """`build(toolbox, **settings)` returns `replace(population)`, a bound kernel or a `Scheme`."""
    raise NotImplementedError


@hookspec
def cgp_constructors() -> list[Component]:
    """`build(toolbox, **settings)` returns `construct()`, a bound kernel or a `Constructor`."""
    raise NotImplementedError


@hookspec
def cgp_selections() -> list[Component]:
    """`build(toolbox, **settings)` returns `select(individuals, k)`, or a bound kernel."""
    raise NotImplementedError


@hookspec
def cgp_optimizers() -> list[Component]:
    """`build(toolbox, **settings)` returns a `Search`, or an `Optimizer`."""
    raise NotImplementedError


@hookspec
def cgp_exports() -> list[Component]:
    """`build(model)` returns the model in some format: as text, as its lines, or as bytes."""
    raise NotImplementedError
