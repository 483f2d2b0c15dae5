"""Models, individuals and results pickle in a form that outlives the layout of the package."""

import copy
import io
import pickle

import cloudpickle
import numpy as np
import pytest
from deap import base, creator

import cgp_plugins
from cgp_plugins import Component, Function, InputError, evolve, make_toolbox


class Chain(cgp_plugins.Representation):
    """Each gene applies a function to the latest value and the first input."""

    name = "chain"

    def __init__(self, primitives):
        super().__init__(primitives, capacity=3, max_steps=3)
        self.note = "mine"

    def random_genes(self):
        return [0, 1, 2]

    def translate(self, genes):
        last = self.primitives.inputs - 1
        return [(gene, last + at, 0) for at, gene in enumerate(genes)], [last + len(genes)]


class Reader(pickle.Unpickler):
    """It notes the modules of ours that a pickle names."""

    def find_class(self, module, name):
        if module.startswith("cgp_plugins"):
            self.modules.add(module)
        return super().find_class(module, name)


def through_a_pickle(thing, dumps=pickle.dumps):
    reader = Reader(io.BytesIO(dumps(thing)))
    reader.modules = set()
    loaded = reader.load()
    assert reader.modules == {"cgp_plugins"}
    return loaded


@pytest.mark.parametrize(
    ("problem", "optimizer", "settings", "start"),
    [
        ("pagie-1", "nsga2", {"constants": 2, "levels_back": 9}, None),
        ("koza-3", "standard", {}, "1.23456789 * x + 0.5"),
        ("parity-4", "steady-state", {"representation": "tree"}, None),
        ("pagie-1", "formula-search", {}, None),
        ("adder-2", "circuit-search", {"xor": False}, None),
    ],
)
def test_a_result_comes_back_whole_and_is_a_start(problem, optimizer, settings, start):
    toolbox = make_toolbox(problem, optimizer, **settings)
    result = evolve(toolbox, seed=0, max_evaluations=600, start=start)
    loaded = through_a_pickle(result)
    assert loaded == result
    assert list(map(str, loaded.population)) == list(map(str, result.population))
    assert [each.values for each in loaded.front] == [each.values for each in result.front]
    assert len({id(each.representation) for each in [loaded.best, *loaded.population]}) == 1
    again = evolve(toolbox, start=loaded.best, max_evaluations=1)
    assert again.train_fitness == pytest.approx(result.train_fitness)


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_attributes_survive_even_in_a_circle(protocol):
    one, other = make_toolbox("koza-3").population(2)
    one.mate, other.mate = other, one
    one.fitness.crowding_dist = 2.5
    one.representation.label = "first try"
    loaded = through_a_pickle(one, lambda thing: pickle.dumps(thing, protocol))
    assert loaded.mate == other
    assert loaded.mate.mate is loaded
    assert (loaded.fitness.crowding_dist, loaded.representation.label) == (2.5, "first try")


def test_classes_from_creator_survive():
    creator.create("PickledFitness", base.Fitness, weights=(2.0,))
    creator.create("PickledIndividual", cgp_plugins.Individual, fitness=creator.PickledFitness)
    plain = make_toolbox("koza-3").individual()
    own = creator.PickledIndividual(plain.representation, plain.genes)
    plain.fitness = creator.PickledFitness((3.0,))
    own.fitness.values = (4.0,)
    loaded = through_a_pickle([plain, own])
    assert [each.fitness.wvalues for each in loaded] == [(6.0,), (8.0,)]
    assert (type(loaded[1]).__name__, str(loaded[1])) == ("PickledIndividual", str(own))


def test_a_scripts_function_comes_along_even_under_a_built_in_name():
    cgp_plugins.register("function", Function("sin", lambda x: x / 2))
    toolbox = make_toolbox("koza-3", functions="script:sin,add")
    model = evolve(toolbox, seed=0, max_evaluations=200).model
    assert "sin" in str(model)
    rows = np.linspace(-1, 1, 5)[:, np.newaxis]
    loaded = through_a_pickle(model, cloudpickle.dumps)
    assert loaded.predict(rows).tolist() == model.predict(rows).tolist()


def test_an_outside_representation_keeps_its_class_and_attributes():
    cgp_plugins.register("representation", Component("chain", Chain))
    individual = make_toolbox("koza-3", "random", representation="chain").individual()
    loaded = through_a_pickle(individual)
    assert (type(loaded.representation), loaded.representation.note) == (Chain, "mine")
    assert str(loaded.model) == str(individual.model)


def test_copies_are_equal():
    result = evolve(make_toolbox("koza-3"), seed=0, max_evaluations=50)
    assert copy.deepcopy(result) == result
    assert copy.copy(result.best).representation is result.best.representation


def test_a_newer_form_and_a_missing_plugin_are_named():
    with pytest.raises(InputError, match="Upgrade cgp-plugins"):
        cgp_plugins.from_stored("model", 99, {})
    with pytest.raises(InputError, match="'cube' of 'gone', which is not loaded"):
        cgp_plugins.from_stored(
            "function", 1, {"package": "gone", "name": "cube", "protected": True}
        )
