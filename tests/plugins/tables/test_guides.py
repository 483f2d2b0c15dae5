"""A guide's derivatives, beside differences of the loss as NumPy computes it."""

import numpy as np
import pytest
from scipy.special import softmax

import cgp_plugins
from cgp_plugins import make_toolbox

RNG = np.random.default_rng(0)
ROWS = 64
# The one input tells which row a sample has in each place.
X = np.arange(ROWS, dtype=float)[:, np.newaxis]
Y, WEIGHTS = RNG.normal(size=(ROWS, 2)) * [1, 3], RNG.uniform(0.5, 2, ROWS)


def derivatives(problem, outputs, **settings):
    toolbox = make_toolbox(problem, test_size=0, scaling="none", **settings)
    guide = toolbox.task.guide(toolbox.representation.primitives)
    order = guide.x[0, 0].astype(int)
    given = np.array(outputs[order].T, np.float32, order="C")
    first, second = np.zeros((2, *given.shape), np.float32)
    guide.derivatives.items[0].call(given, first, second)
    return first.T[np.argsort(order)], second.T[np.argsort(order)]


def by_differences(loss, outputs, step=1e-4):
    """Return the derivatives of the mean loss, as the guide scales them."""
    first, second = np.zeros((2, *outputs.shape))
    for place in np.ndindex(outputs.shape):
        nudge = np.zeros_like(outputs)
        nudge[place] = step
        above, here, below = loss(outputs + nudge), loss(outputs), loss(outputs - nudge)
        first[place], second[place] = (
            (above - below) / 2 / step,
            (above - 2 * here + below) / step**2,
        )
    return first * ROWS / here, second * ROWS / here


def test_the_weighted_squared_error_of_two_targets():
    outputs = RNG.normal(size=Y.shape)
    found = derivatives(cgp_plugins.regression(X, Y, weights=WEIGHTS), outputs)
    expected = by_differences(lambda out: WEIGHTS @ ((out - Y) ** 2).sum(axis=1), outputs)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


def test_a_blend_passes_its_weights_on():
    outputs, y = RNG.normal(size=(ROWS, 2)) + Y[:, :1], Y[:, 0]

    def residual(out):
        return np.linalg.lstsq(np.column_stack([out, np.ones(ROWS)]), y)[1][0]

    first, _ = derivatives(cgp_plugins.regression(X, y), outputs, terms=2)
    np.testing.assert_allclose(first, by_differences(residual, outputs)[0], rtol=1e-3, atol=1e-3)


def test_log_loss():
    labels, outputs = np.arange(ROWS) % 3, RNG.normal(size=(ROWS, 3))
    found = derivatives(cgp_plugins.classification(X, labels), outputs, loss="log-loss")
    expected = by_differences(
        lambda out: -np.log(softmax(out, axis=1)[range(ROWS), labels]).mean(), outputs
    )
    np.testing.assert_allclose(found, expected, rtol=0.01, atol=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_correlation_pulls_towards_the_right_class_even_where_labels_are_swapped(sign):
    labels = np.arange(ROWS) % 2
    outputs = sign * (np.eye(2)[labels] + RNG.normal(size=(ROWS, 2)))
    first, second = derivatives(cgp_plugins.classification(X, labels), outputs)
    assert (sign * first[range(ROWS), labels] <= 0).all()
    assert (sign * first[range(ROWS), 1 - labels] >= 0).all()
    assert np.median(second) > 0
