"""scikit-learn estimators, with defaults that are chosen for accuracy."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError('The estimators need scikit-learn: pip install ".[sklearn]"') from error

from .choices import declared_settings
from .contracts.problem import Problem
from .errors import InputError
from .problems.tables.table import classification, regression
from .search.driver import evolve
from .toolbox import make_toolbox

DEFAULT_EVALUATIONS = 100_000


class _Estimator(BaseEstimator):  # type: ignore[misc]
    _defaults: ClassVar[dict[str, Any]]

    def __init__(
        self,
        optimizer: str = "standard",
        *,
        nodes: int | None = None,
        functions: str | None = None,
        settings: dict[str, Any] | None = None,
        max_evaluations: int | None = None,
        max_seconds: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.optimizer, self.nodes, self.functions = optimizer, nodes, functions
        self.settings, self.random_state = settings, random_state
        self.max_evaluations, self.max_seconds = max_evaluations, max_seconds

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.max_seconds is not None
        return tags

    def _checked(self, *arrays: Any, **options: Any) -> Any:
        return validate_data(self, *arrays, dtype=float, ensure_all_finite="allow-nan", **options)

    def _frame(self, x: NDArray[Any]) -> pd.DataFrame:
        return pd.DataFrame(x, columns=getattr(self, "feature_names_in_", None))

    def _search(self, problem: Problem) -> Self:
        named: dict[str, Any] = {"nodes": self.nodes, "functions": self.functions}
        given = {key: value for key, value in named.items() if value is not None}
        given |= self.settings or {}
        declared = declared_settings(self.optimizer, given.get("representation"))
        defaults = {key: value for key, value in self._defaults.items() if key in declared}
        if "linear_scaling" in given:
            defaults.pop("terms", None)  # Any number of terms would overrule it.
        if "terms" in defaults and "constants" not in declared:
            defaults["terms"] = 1  # Only CGP is sure to have room for several outputs.
        toolbox = make_toolbox(problem, self.optimizer, test_size=0, **defaults | given)
        is_unlimited = self.max_evaluations is None and self.max_seconds is None
        result = evolve(
            toolbox,
            seed=check_random_state(self.random_state).randint(2**31),
            max_evaluations=DEFAULT_EVALUATIONS if is_unlimited else self.max_evaluations,
            max_seconds=self.max_seconds,
        )
        self.model_, self.expression_, self.logbook_ = (
            result.model,
            result.expression,
            result.logbook,
        )
        return self

    def _answers(self, x: Any) -> NDArray[Any]:
        check_is_fitted(self, "model_")
        return self.model_.predict(self._checked(x, reset=False))


class CGPRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Evolve a formula. After `fit` it has `model_`, `expression_` and `logbook_`."""

    _defaults: ClassVar[dict[str, Any]] = {
        "nodes": 100,
        "constants": 8,
        "terms": 12,
        "functions": "add,sub,mul,tanh,sin,cos,relu,abs",
    }

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803 (scikit-learn's name)
        x, y = self._checked(X, y, y_numeric=True, ensure_min_samples=2)
        return self._search(regression(self._frame(x), y))

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        return self._answers(X)


class CGPClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Evolve a score for each class. After `fit` it has `model_`, `expression_` and `logbook_`."""

    _defaults: ClassVar[dict[str, Any]] = {"nodes": 200, "constants": 8}

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        x, y = self._checked(X, y, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class, so there is nothing to learn.")
        return self._search(classification(self._frame(x), codes))

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        codes = self._answers(X)
        return self.classes_[codes]
