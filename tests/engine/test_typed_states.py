"""mypy trusts the fields that a state declares, so they have to be those that it has."""

import inspect
from typing import get_args, get_origin

import numpy as np

from cgp_plugins import evolve, make_toolbox
from cgp_plugins.api.typed_state import TypedState
from cgp_plugins.compiled import State


def test_each_state_of_a_run_has_the_fields_that_it_declares(monkeypatch):
    seen = {}

    def noting(self, **fields):
        seen[type(self)] = fields
        State.__init__(self, **fields)

    monkeypatch.setattr(TypedState, "__init__", noting)
    evolve(make_toolbox("koza-3"), seed=1, max_evaluations=10)
    assert {"Genome", "Members", "Population", "Counts", "Code"} <= {each.__name__ for each in seen}
    for cls, fields in seen.items():
        declared = inspect.get_annotations(cls)
        assert declared.keys() == fields.keys(), cls
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                assert value.dtype == item_type(declared[name]), (cls, name)
            elif get_origin(declared[name]) is None:
                assert isinstance(value, declared[name]), (cls, name)


def item_type(annotation):
    """`NDArray[T]` holds T itself or `dtype[T]`, depending on NumPy's version."""
    while arguments := get_args(annotation):
        annotation = arguments[-1]
    return annotation
