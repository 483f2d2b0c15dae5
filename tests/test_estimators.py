import subprocess
import sys

import pytest
from sklearn.datasets import load_iris, make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from cgp_plugins import CGPClassifier, CGPRegressor
from cgp_plugins.registry import registry

X, Y = make_friedman1(300, noise=0.1, random_state=0)


@pytest.mark.filterwarnings(
    "ignore::cgp_plugins.DataWarning", "ignore::sklearn.exceptions.SkipTestWarning"
)
@pytest.mark.parametrize("estimator", [CGPRegressor, CGPClassifier])
def test_scikit_learns_checks(estimator):
    check_estimator(estimator(max_evaluations=10_000))


def test_in_a_pipeline_in_a_grid_search_it_beats_a_line():
    pipeline = make_pipeline(StandardScaler(), CGPRegressor(max_evaluations=10_000, random_state=0))
    search = GridSearchCV(pipeline, {"cgpregressor__nodes": [1, 100]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"cgpregressor__nodes": 100}
    assert search.best_score_ > cross_val_score(LinearRegression(), X, Y, cv=3).mean() + 0.1


def test_the_classifier_uses_the_frames_names_and_labels():
    iris = load_iris(as_frame=True)
    labels = iris.target_names[iris.target]
    classifier = CGPClassifier(max_seconds=1, max_evaluations=20_000, random_state=0)
    assert classifier.fit(iris.data, labels).score(iris.data, labels) > 0.9
    assert "petal" in classifier.expression_


@pytest.mark.parametrize(
    "optimizer",
    [each.name for each in registry().components("optimizer") if each.name != "steady-state"],
)
def test_any_optimizer_that_does_regression(optimizer):
    assert CGPRegressor(optimizer, max_evaluations=300, random_state=0).fit(X, Y).score(X, Y) > 0.3


def test_trees_take_the_defaults_that_fit_them():
    regressor = CGPRegressor(
        settings={"representation": "tree"}, max_evaluations=500, random_state=0
    )
    assert regressor.fit(X, Y).score(X, Y) > 0


def test_the_rest_works_without_scikit_learn():
    script = "import sys; sys.modules['sklearn'] = None\n"
    script += "from cgp_plugins import *\nfrom cgp_plugins import CGPRegressor"
    errors = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "line 3" in errors
    assert "The estimators need scikit-learn" in errors


@pytest.mark.parametrize(("settings", "terms"), [({}, 12), ({"linear_scaling": True}, 1)])
def test_linear_scaling_replaces_the_default_terms(settings, terms):
    def fitted(settings):
        return CGPRegressor(settings=settings, max_evaluations=200, random_state=0).fit(X, Y).model_

    assert fitted(settings) == fitted({"terms": terms})
