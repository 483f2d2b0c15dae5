"""A form as the user wrote it: a program whose last inputs are its constants."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Builder, Program


def genes_of(constants: Any) -> NDArray[np.int32]:
    return np.array(constants, float).view(np.int32)


def with_constants(form: Program, constants: Any) -> Program:
    """Return the formula of the table's inputs alone."""
    inputs = form.inputs - len(constants)
    built = Builder(inputs)
    places = [*range(inputs), *(built.constant(float(each)) for each in constants)]
    for function, sources in form.steps:
        places.append(built.apply(function, *(places[source] for source in sources)))
    return replace(built.program([places[form.outputs[0]]]), is_formula=True)
