import pytest

import cgp_plugins
from cgp_plugins.testing import check_component


def test_contract():
    check_component("constructor", "ranked")


def test_the_best_deposit_by_their_ranks():
    settings = {"nodes": 1, "functions": "+,-,*", "ranks": 3, "rho": 0.5, "tau0": 0.1}
    toolbox = cgp_plugins.make_toolbox("koza-3", "colony", constructor="ranked", **settings)
    ants = [cgp_plugins.Individual(toolbox.representation, [f, 0, 0, 1]) for f in range(3)]
    for ant, fitness in zip(ants, (3, 1, 7), strict=True):
        ant.fitness.values = (fitness,)
    toolbox.update(ants)
    # The best deposits (2 + 3) / 2, the second 1 / 4, and the third nothing.
    weights = [0.05 + 0.25, 0.05 + 2.5, 0.05]
    drawn = [toolbox.construct()[0] for _ in range(10_000)]
    shares = [drawn.count(function) / len(drawn) for function in range(3)]
    assert shares == pytest.approx([each / sum(weights) for each in weights], abs=0.015)
