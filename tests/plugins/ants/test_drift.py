import numpy as np
import pytest

from cgp_plugins import make_toolbox
from tests.plugins.ants.test_systems import pheromone, tell

# ln(x + y), with an inactive node after it.
GENES = [0, 0, 1, 2, 2, 0, 1, 3, 3, 3]


def colony(**settings):
    return make_toolbox("pagie-1", "drift-ants", nodes=3, functions="add,sin,ln", **settings)


def test_an_ant_changes_exactly_one_gene_that_the_leader_reads():
    toolbox = colony()
    tell(toolbox, [(GENES, 1)])
    changed = np.array([toolbox.construct().genes != GENES for _ in range(500)])
    assert (changed[:, [0, 1, 2, 3, 4, 9]].sum(axis=1) == 1).all()
    assert changed.any(axis=0).all()


def test_an_ant_wins_a_tie_and_a_worse_one_does_not():
    toolbox, other = colony(), [1, 1, 1, 1, 1, 1, 1, 1, 1, 0]
    tell(toolbox, [(GENES, 1)])
    tell(toolbox, [(other, 2)])
    assert list(toolbox.optimizer.archive[0]) == GENES
    tell(toolbox, [(other, 1)])
    assert list(toolbox.optimizer.archive[0]) == other


@pytest.mark.parametrize(("trust", "expected"), [(0, [1, 1, 1]), (2, [2.5, 1, 2.5])])
def test_an_improvement_lays_trails_to_its_functions_in_every_node(trust, expected):
    toolbox = colony(trust=trust, rho=0.5)
    tell(toolbox, [(GENES, 1)])
    assert [pheromone(toolbox, gene) for gene in (0, 3, 6)] == [expected] * 3
