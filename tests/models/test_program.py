import numpy as np
import pytest

from cgp_plugins import make_toolbox
from cgp_plugins.models.program import Program
from cgp_plugins.plugins.tables import recent_values
from cgp_plugins.plugins.tables.recent_values import RecentValues


@pytest.mark.parametrize("limit", [0, recent_values.MAX_BYTES])
def test_reusing_values_changes_none(limit):
    toolbox = make_toolbox("pagie-1", nodes=20, constants=2, terms=3)
    recent = RecentValues(limit)
    individual, task = toolbox.individual(), toolbox.task
    for step in range(200):
        x = task.test.x if step % 50 == 49 else task.train.x
        (outputs,) = recent.blocks(toolbox.mutate(individual)[0].program, x)
        np.testing.assert_allclose(outputs, individual.program(x), rtol=1e-9)


def test_many_outputs_come_in_bounded_blocks():
    blocks = Program(1, (), (0,) * 1000).blocks(np.zeros((20_000, 1)))
    sizes = [block.nbytes for block in blocks]
    assert sum(sizes) == 20_000 * 8000
    assert max(sizes) <= 32 * 2**20
