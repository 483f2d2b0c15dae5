import subprocess
import sys
from concurrent.futures import BrokenExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, make_friedman1
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss, r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from cgp_plugins import (
    CGPClassifier,
    CGPRegressor,
    Component,
    InputError,
    Optimizer,
    evolve,
    find_component,
    make_toolbox,
    register,
)
from cgp_plugins.engine.registry import registry

X, Y = make_friedman1(300, noise=0.1, random_state=0)
BLEND = {"functions": "add,sub,mul,tanh,sin,cos,relu,abs", "constants": 8, "terms": 12}


@pytest.mark.filterwarnings(
    "ignore::cgp_plugins.DataWarning", "ignore::sklearn.exceptions.SkipTestWarning"
)
@pytest.mark.parametrize("estimator", [CGPRegressor, CGPClassifier])
def test_scikit_learns_checks(estimator):
    check_estimator(estimator(max_evaluations=500))


def test_in_a_pipeline_in_a_grid_search_it_beats_a_line():
    regressor = CGPRegressor("standard", settings=BLEND, max_evaluations=10_000, random_state=0)
    pipeline = make_pipeline(StandardScaler(), regressor)
    search = GridSearchCV(pipeline, {"cgpregressor__nodes": [1, 100]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"cgpregressor__nodes": 100}
    assert search.best_score_ > cross_val_score(LinearRegression(), X, Y, cv=3).mean() + 0.1


def test_the_classifier_uses_the_frames_names_and_labels():
    iris = load_iris(as_frame=True)
    labels = iris.target_names[iris.target]
    classifier = CGPClassifier(random_state=0)
    assert classifier.fit(iris.data, labels).score(iris.data, labels) > 0.9
    assert "petal" in classifier.expression_
    assert classifier.model_.is_formula


@pytest.mark.parametrize(
    "optimizer",
    [each.name for each in registry().components("optimizer") if each.name != "circuit-search"],
)
def test_any_optimizer_that_does_regression(optimizer):
    settings = {} if optimizer == "formula-search" else BLEND
    regressor = CGPRegressor(optimizer, settings=settings, max_evaluations=300, random_state=0)
    assert regressor.fit(X, Y).score(X, Y) > 0.3


@pytest.mark.parametrize("settings", [{"nodes": 50}, {"settings": {"mutation": "single"}}])
def test_a_setting_of_cgp_does_not_change_the_optimizer(settings):
    with pytest.raises(InputError, match=r"is formula-search\. For CGP, give optimizer='standard'"):
        CGPRegressor(**settings).fit(X, Y)


def test_an_optimizer_that_chooses_from_its_front_runs_alike_under_any_name():
    register("optimizer", replace(find_component("optimizer", "formula-search"), name="other"))
    ours, theirs = (
        CGPRegressor(name, max_evaluations=3000, random_state=0).fit(X, Y)
        for name in (None, "other")
    )
    assert len(theirs.front_) > 1
    assert theirs.expression_ == ours.expression_


class Sampler(Optimizer):
    max_evaluations = 200

    def generate(self):
        return self.toolbox.population(n=20)

    def update(self, candidates):
        self.population = candidates

    def choose(self, front):
        return 0


def test_the_model_is_what_the_optimizer_chooses_from_its_front():
    register("optimizer", Component("sampler", Sampler, needs=["objectives"]))
    regressor = CGPRegressor("sampler", random_state=0).fit(X, Y)
    assert regressor.model_ == regressor.front_[0].model != regressor.front_[-1].model


@pytest.mark.parametrize("estimator", [CGPRegressor, CGPClassifier])
def test_an_optimizer_keeps_its_own_defaults_and_budget(estimator):
    register("optimizer", Component("sampler", Sampler, defaults={"nodes": 9}))
    fitted = estimator("sampler", random_state=0).fit(X, Y > 14)
    assert fitted.logbook_[-1]["evaluations"] == 200
    assert fitted.front_[0].individual.representation.nodes == 9


@pytest.mark.parametrize("estimator", [CGPRegressor, CGPClassifier])
def test_the_default_optimizer_is_ours_whatever_else_has_its_name(estimator):
    expected = estimator(max_evaluations=300, random_state=0).fit(X, Y > 14).expression_
    for name in ("standard", "formula-search"):
        register("optimizer", Component(name, Sampler))
    assert estimator(max_evaluations=300, random_state=0).fit(X, Y > 14).expression_ == expected


def test_a_search_that_loses_its_workers_is_no_fit():
    class Abandoned(Sampler):
        def update(self, candidates):
            raise BrokenExecutor("killed")

    register("optimizer", Component("abandoned", Abandoned))
    regressor = CGPRegressor("abandoned")
    with pytest.warns(match="killed"), pytest.raises(RuntimeError, match="lost its workers"):
        regressor.fit(X, Y)
    assert not hasattr(regressor, "model_")


def test_a_search_that_loses_its_checkpoint_is_no_fit(monkeypatch):
    lost = replace(evolve(make_toolbox("koza-3"), max_evaluations=5), stopped_by="checkpoint")
    monkeypatch.setattr("cgp_plugins.estimators.evolve", lambda *_, **__: lost)
    with pytest.raises(RuntimeError, match="lost its checkpoint"):
        CGPRegressor().fit(X, Y)


def test_the_rest_works_without_scikit_learn():
    script = "import sys; sys.modules['sklearn'] = None\n"
    script += "from cgp_plugins import *\nfrom cgp_plugins import CGPRegressor"
    errors = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "line 3" in errors
    assert "The estimators need scikit-learn" in errors


def test_a_constant_target_is_fitted():
    regressor = CGPRegressor().fit(X, [2.5] * len(X))
    assert (regressor.predict(X[:2]).tolist(), regressor.expression_) == ([2.5, 2.5], "y = 2.5")


def test_ctrl_c_stops_cross_validation():
    def interrupt(individual):
        raise KeyboardInterrupt

    register("mutation", Component("interrupt", lambda toolbox: interrupt))
    with pytest.raises(KeyboardInterrupt):
        cross_val_score(CGPRegressor("standard", settings={"mutation": "interrupt"}), X, Y)


def test_several_targets_of_which_one_is_constant():
    targets = np.column_stack([Y, np.full(len(Y), 2.5), X[:, 0]])
    predicted = (
        CGPRegressor("standard", settings=BLEND, max_evaluations=3000, random_state=0)
        .fit(X, targets)
        .predict(X)
    )
    assert (r2_score(targets, predicted, multioutput="raw_values") > 0.7).all()


def test_weights_decide_which_rows_are_fitted():
    is_first = np.arange(len(X)) % 2 == 0
    y = np.where(is_first, X[:, 0], -X[:, 0])
    regressor = CGPRegressor("standard", settings=BLEND, max_evaluations=1000, random_state=0)
    regressor.fit(X, y, np.where(is_first, 0.9, 1e-4))
    assert regressor.score(X[is_first], y[is_first]) > 0.99


def test_scores_and_probabilities_serve_scikit_learns_tools():
    labels, classifier = (
        np.where(np.median(Y) < Y, "high", "low"),
        CGPClassifier(max_evaluations=500, random_state=0),
    )
    assert cross_val_score(classifier, X, labels, cv=2, scoring="roc_auc").min() > 0.7
    assert log_loss(labels, classifier.fit(X, labels).predict_proba(X)) < np.log(2)
    for wrapper in (
        CalibratedClassifierCV(classifier, cv=2),
        AdaBoostClassifier(classifier, n_estimators=3, random_state=0),
    ):
        assert wrapper.fit(X, labels).score(X, labels) > 0.75


def test_by_default_the_regressor_finds_a_formula_and_keeps_its_front():
    regressor = CGPRegressor(random_state=0).fit(X, 3 * X[:, 0] * X[:, 1])
    assert regressor.expression_ == regressor.front_[-1].expression == "y = 3 * x0 * x1"
    assert regressor.front_[0].size == 1


@pytest.mark.parametrize("options", [{}, {"optimizer": "standard", "settings": BLEND}])
def test_stop_below_is_the_share_of_the_variance_that_may_be_left(options):
    regressor = CGPRegressor(**options, stop_below=0.4, random_state=0).fit(X, 100 * Y)
    assert regressor.score(X, 100 * Y) > 0.6
    assert regressor.logbook_[-1]["evaluations"] < 20_000


def test_one_number_as_the_weights_is_every_rows():
    regressor = CGPRegressor(random_state=0).fit(X, 2 * X[:, 0], sample_weight=0.5)
    assert regressor.expression_ == "y = 2 * x0"
