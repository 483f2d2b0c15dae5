import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn import metrics
from sklearn.linear_model import LinearRegression

import cgp_plugins
from cgp_plugins import InputError, Loss, classification, evolve, make_toolbox, regression
from cgp_plugins.testing import check_component

RNG = np.random.default_rng(0)
X, WEIGHTS = RNG.uniform(-2, 2, (700, 3)), RNG.exponential(size=700) * (RNG.random(700) > 0.1)
Y = np.column_stack([X[:, 0] * X[:, 1], np.sin(X[:, 2])]) + RNG.normal(size=(700, 2))
CLASSES = np.digitize(Y[:, 0], [-1, 1])
PLAIN = {"test_size": 0, "scaling": "none", "functions": "add,sub,mul,sin", "nodes": 30}
weighted = pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])


def shifted_pinball(predicted, observed):
    return np.where(observed > predicted, 0.9, -0.1) * (observed - predicted) - 2


def huber(observed, predicted, sample_weight):
    spread = (observed if sample_weight is None else observed[sample_weight > 0]).std(axis=0)
    losses = special.huber(spread, predicted - observed).reshape(len(observed), -1)
    return np.average(losses.mean(axis=1), weights=sample_weight)


def check(toolbox, expected_of):
    """The report, and the search's own float32, against another library's figure."""
    result = evolve(toolbox, seed=1, max_evaluations=2000, stop_below=0)
    assert result.engine == "compiled"
    assert result.train_fitness == pytest.approx(expected_of(result.model), rel=1e-9)
    # Evolution may gain the 0.1% from rounding that the manual allows it. Chance gains far less.
    assert toolbox.evaluate(result.best)[0] == pytest.approx(result.train_fitness, rel=1e-3)
    task, gaps = toolbox.task, []
    for each in toolbox.population(n=21):
        exact = task.fitness(toolbox.representation.program(each.genes), task.train)
        gaps.append(abs(toolbox.evaluate(each)[0] / exact - 1) if 0 < abs(exact) < np.inf else 0)
    assert np.median(gaps) < 1e-5
    return result


@weighted
@pytest.mark.parametrize("y", [Y[:, 0], Y], ids=["one", "two"])
@pytest.mark.parametrize(
    ("loss", "reference"),
    [("mse", metrics.mean_squared_error), ("mae", metrics.mean_absolute_error), ("huber", huber)],
)
def test_regression(loss, reference, y, weights):
    toolbox = make_toolbox(regression(X, y, weights=weights), loss=loss, **PLAIN)
    result = check(toolbox, lambda model: reference(y, model.predict(X), sample_weight=weights))
    errors = np.array(toolbox.case_errors(result.best))
    assert toolbox.task.train.mean(errors) == pytest.approx(result.train_fitness)


def test_a_plugins_loss_may_be_negative_and_no_shortcut_then_changes_the_run():
    cgp_plugins.register("loss", Loss("pinball", shifted_pinball))
    toolbox = make_toolbox(regression(X, Y[:, 0]), loss="pinball", **PLAIN)
    result = check(
        toolbox, lambda model: metrics.mean_pinball_loss(Y[:, 0], model.predict(X), alpha=0.9) - 2
    )
    slow = evolve(toolbox, seed=1, max_evaluations=2000, stop_below=0, engine="python")
    assert slow.best == result.best


@weighted
def test_each_target_has_its_own_least_squares_blend(weights):
    toolbox = make_toolbox(regression(X, Y, weights=weights), terms=2, **PLAIN)
    result = check(
        toolbox,
        lambda model: metrics.mean_squared_error(Y, model.predict(X), sample_weight=weights),
    )
    outputs = result.best.program(X)
    for target, terms in enumerate(np.split(outputs, 2, axis=1)):
        line = LinearRegression().fit(terms, Y[:, target], weights)
        np.testing.assert_allclose(
            result.model.predict(X)[:, target], line.predict(terms), atol=1e-6
        )


@weighted
def test_classification(weights):
    problem, options = classification(X, CLASSES, weights=weights), {"sample_weight": weights}
    check(
        make_toolbox(problem, **PLAIN),
        lambda model: 1 - metrics.matthews_corrcoef(CLASSES, model.predict(X), **options),
    )
    check(
        make_toolbox(problem, loss="log-loss", **PLAIN),
        lambda model: metrics.log_loss(CLASSES, special.softmax(model.scores(X), 1), **options),
    )


@pytest.mark.parametrize("name", ["huber", "log-loss"])
def test_the_contract_checks_cover_losses(name):
    check_component("loss", name)


def test_weights_and_several_targets_from_a_file(tmp_path, cli):
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(u=Y[:, 0], v=Y[:, 1], w=WEIGHTS)
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    flags = ["--target", "u,v", "--weights", "w", "--max-evaluations", "500", "--out"]
    assert cli("run", path, *flags, tmp_path)[0] == 0
    problem = regression(frame[["a", "b", "c"]], frame[["u", "v"]], weights=WEIGHTS)
    expected = evolve(make_toolbox(problem), seed=0, max_evaluations=500).expression
    assert str(cgp_plugins.load_model(tmp_path)) == expected
    assert cli("predict", tmp_path, path)[1].startswith("u,v\n")


@pytest.mark.parametrize("problem", [regression(X * 7 + 3, Y[:, 0]), "koza-3"])
def test_scalings(problem):
    minmax, standard, raw = (
        make_toolbox(problem, scaling=each).task for each in ("minmax", "standard", "none")
    )
    x, y = raw.train
    assert {(each.offset, each.scale) for each in (*raw.inputs, *raw.targets)} == {(0, 1)}
    np.testing.assert_allclose(minmax.train.x, (x - x.min(0)) / np.ptp(x, axis=0))
    np.testing.assert_allclose(standard.train.x, (x - x.mean(0)) / x.std(0))
    np.testing.assert_allclose(standard.train.y, (y - y.mean()) / y.std())


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1, 1], "negative in data row 2"),
        ([1, 1, None], "missing in data row 3"),
        ([0, 0, 0], "all zero"),
        ([1, 1], "one value for each"),
        ([1, np.inf, 1], "infinite"),
    ],
)
def test_bad_weights(weights, message):
    with pytest.raises(InputError, match=message):
        regression([1, 2, 3], [1, 2, 4], weights=weights)


@pytest.mark.parametrize(
    ("problem", "settings", "message"),
    [
        ("koza-3", {"loss": "log-loss"}, "is for classification"),
        (classification(X, CLASSES), {"loss": "mae"}, "is for regression"),
        ("parity-3", {"loss": "mse"}, "is for regression"),
        ("koza-3", {"loss": "huber", "linear_scaling": True}, "least squares"),
        ("koza-3", {"loss": "hubert"}, "Did you mean 'huber'"),
    ],
)
def test_a_loss_that_does_not_fit(problem, settings, message):
    with pytest.raises(InputError, match=message):
        make_toolbox(problem, **settings)
