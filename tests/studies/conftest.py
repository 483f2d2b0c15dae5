import json
import random

import pytest

import cgp_plugins


@pytest.fixture
def study():
    return {
        "problems": ["koza-3", "parity-3"],
        "runs": 3,
        "max_evaluations": 300,
        "variants": {"plain": {"grid": {"nodes": [10, 20]}}},
    }


@pytest.fixture
def lines():
    return lambda path: [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def outcomes():
    """All of a study's table that a seed decides."""
    return lambda runs: runs.drop(columns="seconds").to_json()


@pytest.fixture
def offer():
    """Register a mutation in Python that first calls `hook(toolbox, **settings)`."""

    def offer(name, hook, **declared):
        def build(toolbox, **settings):
            def mutate(individual):
                hook(toolbox, **settings)
                gene = random.randrange(len(individual))
                individual[gene] = random.randrange(toolbox.representation.choices[gene])
                return (individual,)

            return mutate

        cgp_plugins.register("mutation", cgp_plugins.Component(name, build, **declared))

    return offer
