import numpy as np
import pytest

from cgp_plugins.api.front import non_dominated


@pytest.mark.parametrize("objectives", [1, 2, 3])
def test_it_keeps_the_first_of_each_point_that_no_other_beats(objectives):
    rows = np.random.default_rng(0).integers(6, size=(200, objectives))
    # The objectives pull against each other, so that the front is large.
    rows[:, 0] -= rows[:, 1:].sum(axis=1)
    points = list(map(tuple, rows.tolist()))
    unbeaten = {
        point
        for point in points
        if not any(other != point and np.less_equal(other, point).all() for other in points)
    }
    kept = non_dominated(range(len(points)), key=points.__getitem__)
    assert kept == [points.index(point) for point in sorted(unbeaten)]


def test_no_items_and_infinite_objectives():
    assert non_dominated([], key=tuple) == []
    assert non_dominated([(2, np.inf), (3, 0), (1, np.inf)], key=tuple) == [(1, np.inf), (3, 0)]
