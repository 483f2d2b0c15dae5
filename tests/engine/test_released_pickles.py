"""DEAP's and scikit-learn's users pickle their work, and did so with the first release."""

import pickle
from copy import copy

import pytest
from sklearn.base import clone

from cgp_plugins import CGPRegressor, evolve, make_toolbox

# What its objects held, as read from pickles that it wrote.
TREE = "_scratch primitives capacity max_steps"
CGP = f"{TREE} nodes constants terminals first_constant"
RESULT = (
    "best model train_fitness test_fitness size solved stopped_by evaluations "
    "evaluations_to_best offspring generations seconds engine python_slots logbook"
)
ESTIMATOR = "optimizer nodes functions settings max_evaluations max_seconds random_state"


def with_only(names, thing):
    thing = copy(thing)
    for name in vars(thing).keys() - names.split():
        del vars(thing)[name]
    return thing


def through_a_released_pickle(thing):
    # This protocol spells out each module's name on a line.
    return pickle.loads(pickle.dumps(thing, 2).replace(b"kernels.lazy\n", b"contracts.lazy\n"))


@pytest.mark.parametrize(
    ("problem", "settings", "held"),
    [
        ("pagie-1", {"constants": 2}, CGP),
        ("parity-4", {"optimizer": "steady-state", "representation": "tree"}, TREE),
    ],
)
def test_a_result_and_its_individual_mean_the_same_and_are_starts(problem, settings, held):
    toolbox = make_toolbox(problem, **settings)
    result = evolve(toolbox, seed=0, max_evaluations=500)
    text, summary = str(result.best), result.summary()
    result.best.representation = with_only(held, toolbox.representation)
    loaded = through_a_released_pickle(with_only(RESULT, result))
    assert (str(loaded.best), loaded.summary()) == (text, summary)
    for start in (loaded, loaded.best):
        assert evolve(toolbox, start=start, max_evaluations=1).train_fitness == result.train_fitness


def test_an_estimator_can_be_cloned():
    estimator = CGPRegressor("standard", nodes=7)
    loaded = through_a_released_pickle(with_only(ESTIMATOR, estimator))
    assert clone(loaded).get_params() == estimator.get_params()
