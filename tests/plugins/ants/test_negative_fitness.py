"""A fitness may be negative, as a reward with its sign turned is."""

import numpy as np
import pytest

from cgp_plugins import evolve, make_toolbox


@pytest.mark.parametrize("offset", [-5, -1e6])
@pytest.mark.parametrize("colony", ["as", "aslbt", "acs", "mmas", "drift-ants"])
def test_ants_go_where_a_negative_fitness_is_lower(colony, offset):
    def mean_size(sign):
        toolbox = make_toolbox("koza-3", colony, nodes=10, ants=8)
        toolbox.register("evaluate", lambda each: (offset + sign * each.size / 3,))
        ants = evolve(toolbox, seed=1, max_generations=150).population
        return np.mean([each.size for each in ants])

    assert mean_size(-1) > mean_size(1) + 2
