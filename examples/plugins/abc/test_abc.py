import cgp_plugins
from cgp_plugins.testing import check_component


def test_contract():
    check_component("optimizer", "abc", limit=10)


def test_it_evolves_a_half_adder():
    assert cgp_plugins.evolve(cgp_plugins.make_toolbox("adder-1", "abc"), seed=0).solved
