import pytest

import cgp_plugins
from cgp_plugins.testing import check_component


def test_contracts():
    check_component("function", "root")
    check_component("problem", "hypotenuse")


def test_pythagoras():
    toolbox = cgp_plugins.make_toolbox("hypotenuse", functions="add,mul,root", nodes=4)
    genes = [1, 0, 0, 1, 1, 1, 0, 2, 3, 2, 4, 4, 5]
    individual = cgp_plugins.Individual(toolbox.representation, genes)
    assert str(individual) == "y = root(x0 * x0 + x1 * x1)"
    assert toolbox.evaluate(individual) == pytest.approx([0], abs=1e-10)
    assert cgp_plugins.evolve(toolbox, max_evaluations=100).engine == "compiled"
