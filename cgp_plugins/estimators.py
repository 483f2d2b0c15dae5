"""scikit-learn estimators, which run any optimizer."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from deap import tools
from numpy.typing import NDArray
from scipy import optimize, special

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError('The estimators need scikit-learn: pip install ".[sklearn]"') from error

from . import classification, migrations, regression
from .api.problem import Problem
from .engine.choices import declared_settings
from .engine.evolution import evolve
from .engine.registry import OUR_PACKAGE, find_component
from .engine.search.result import Member, Result
from .engine.toolbox import Recipe
from .errors import InputError
from .models.cells.text import Conventions, column_names
from .models.cells.weights import read_weights, weights_column
from .models.column import Column
from .models.model import Model, numbered
from .models.program import Constant, Program, Step

_DEFAULT_OPTIMIZER = "formula-search"
# The budget of an optimizer that has none of its own.
DEFAULT_EVALUATIONS = 100_000
# A genome has to hold a score for each class.
_CLASSIFIER_SETTINGS = {"nodes": 200, "constants": 8}
_MOST_REPEATED = 20_000
_LARGEST_SCORE = 1e100


class _Estimator(BaseEstimator):  # type: ignore[misc]
    _default_evaluations: ClassVar[int | None] = None
    """The budget of the default optimizer, if it is not that optimizer's own."""

    def __init__(
        self,
        optimizer: str | None = None,
        *,
        nodes: int | None = None,
        functions: str | None = None,
        settings: dict[str, Any] | None = None,
        max_evaluations: int | None = None,
        max_seconds: float | None = None,
        stop_below: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.optimizer = optimizer
        self.nodes = nodes
        self.functions = functions
        self.settings = settings
        self.max_evaluations = max_evaluations
        self.max_seconds = max_seconds
        self.stop_below = stop_below
        self.random_state = random_state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrations.estimator_state(state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.max_seconds is not None
        return tags

    def _checked(self, *arrays: Any, **options: Any) -> Any:
        return validate_data(self, *arrays, dtype=float, ensure_all_finite="allow-nan", **options)

    def _frame(self, x: NDArray[Any]) -> pd.DataFrame:
        return pd.DataFrame(x, columns=getattr(self, "feature_names_in_", None))

    def _ordered(self, x: NDArray[Any], y: NDArray[Any], weights: Any) -> tuple[Any, Any, Any]:
        """Make a fit independent of the rows' order, and a row of weight 2 the same as two."""
        rows = np.arange(len(x))
        if weights is not None:
            weights = np.full(len(x), weights) if isinstance(weights, Real) else weights
            weights = read_weights(weights_column(weights, len(x)), "sample_weight", Conventions())
            if not (weights % 1).any() and weights.sum() <= _MOST_REPEATED:
                rows, weights = rows.repeat(weights.astype(int)), None
            else:
                rows = rows[weights > 0]
        hashes = pd.util.hash_pandas_object(pd.DataFrame(np.column_stack([x, y])), index=False)
        rows = rows[np.argsort(hashes.to_numpy()[rows], kind="stable")]
        return x[rows], y[rows], None if weights is None else weights[rows]

    def _settings(self, problem: Problem, optimizer: str) -> dict[str, Any]:
        named = {"nodes": self.nodes, "functions": self.functions}
        given = {key: value for key, value in named.items() if value is not None}
        return given | (self.settings or {})

    def _recipe(self, problem: Problem) -> Recipe:
        optimizer = self.optimizer or f"{OUR_PACKAGE}:{_DEFAULT_OPTIMIZER}"
        try:
            return Recipe(problem, optimizer, self._settings(problem, optimizer))
        except InputError as error:
            if self.optimizer:
                raise
            raise InputError(
                f"{error} The default optimizer is {_DEFAULT_OPTIMIZER}. For CGP, give "
                "optimizer='standard'."
            ) from None

    def _search(self, problem: Problem) -> Result:
        toolbox = self._recipe(problem).toolbox(data_seed=0, test_size=0)
        max_evaluations, stop_below = self.max_evaluations, self.stop_below
        if max_evaluations is None and self.max_seconds is None:
            max_evaluations = toolbox.optimizer.max_evaluations or DEFAULT_EVALUATIONS
            if self.optimizer is None:
                max_evaluations = self._default_evaluations or max_evaluations
        if stop_below and toolbox.task.targets[0].labels is None:  # It may not be z-scored.
            stop_below *= toolbox.task.train.y.var(axis=0).mean()
        result = evolve(
            toolbox,
            seed=check_random_state(self.random_state).randint(2**31),
            max_evaluations=max_evaluations,
            max_seconds=self.max_seconds,
            stop_below=stop_below,
        )
        # Cross-validation would score a fit that was cut short.
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        if result.stopped_by in ("workers", "checkpoint"):
            raise RuntimeError(
                f"The search lost its {result.stopped_by} after {result.evaluations:,} "
                "evaluations, so there is no fit. Fit again."
            )
        return result

    def _fitted(self, model: Model, front: list[Member], logbook: Any) -> Self:
        self.model_, self.expression_ = model, str(model)
        self.front_, self.logbook_ = front, logbook
        return self

    def _rows(self, x: Any) -> NDArray[Any]:
        check_is_fitted(self, "model_")
        return self._checked(x, reset=False)

    def _outputs(self, x: NDArray[Any]) -> NDArray[np.float64]:
        """scikit-learn wants numbers, so a row without an answer gets a simpler model's."""
        outputs = self.model_.scores(x)
        for model in self._fallbacks():
            if not (lacking := np.isnan(outputs).any(axis=1)).any():
                break
            simpler = model.scores(x[lacking])
            if model.classes is None:  # Scores belong together, but each target stands alone.
                simpler = np.where(np.isnan(outputs[lacking]), simpler, outputs[lacking])
            outputs[lacking] = simpler
        return outputs

    def _fallbacks(self) -> Iterator[Model]:
        """Yield the smaller models of the front, and at last the model with its gaps filled."""
        models = [member.model for member in self.front_]
        smaller = models[: models.index(self.model_)] if self.model_ in models else []
        yield from (model for model in reversed(smaller) if model.classes == self.model_.classes)
        filled = tuple(replace(column, is_strict=False) for column in self.model_.inputs)
        yield replace(self.model_, inputs=filled)


class CGPRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Evolve a formula. After `fit` it has `model_`, `expression_` and `front_`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803 (their name)
        x, y = self._checked(X, y, y_numeric=True, multi_output=True, ensure_min_samples=2)
        x, y, weights = self._ordered(x, y.reshape(len(y), -1).astype(float), sample_weight)
        varies = (y != y[0]).any(axis=0)
        if not varies.any():
            count, names = self.n_features_in_, getattr(self, "feature_names_in_", ())
            inputs = tuple(map(Column, column_names(names))) or numbered("x", count)
            model = _with_constants(Model(Program(count, (), ()), inputs, ()), y[0], varies)
            return self._fitted(model, [], tools.Logbook())
        result = self._search(regression(self._frame(x), y[:, varies], weights=weights))
        if varies.all():
            return self._fitted(result.model, result.front, result.logbook)
        front = [
            replace(each, model=_with_constants(each.model, y[0], varies)) for each in result.front
        ]
        return self._fitted(_with_constants(result.model, y[0], varies), front, result.logbook)

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        outputs = self._outputs(self._rows(X))
        return self.model_.unscaled(outputs)


def _with_constants(model: Model, first_row: NDArray[Any], varies: NDArray[Any]) -> Model:
    """Add the targets that were not searched for."""
    program, found = model.program, zip(model.program.outputs, model.targets, strict=True)
    steps, outputs, targets = list(program.steps), [], []
    for plain, value, is_found in zip(numbered("y", len(varies)), first_row, varies, strict=True):
        if is_found:
            output, target = next(found)
        else:
            output, target = program.inputs + len(steps), plain
            steps.append(Step(Constant(float(value)), ()))
        outputs.append(output)
        targets.append(replace(target, name=plain.name))
    return Model(
        replace(program, steps=tuple(steps), outputs=tuple(outputs)), model.inputs, tuple(targets)
    )


class CGPClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Evolve a score for each class. After `fit` it has `model_`, `expression_` and `front_`."""

    _default_evaluations = 5_000

    def _settings(self, problem: Problem, optimizer: str) -> dict[str, Any]:
        """Add those of `_CLASSIFIER_SETTINGS` that the run takes, and its optimizer leaves open."""
        given = super()._settings(problem, optimizer)
        open_keys = declared_settings(problem, optimizer, given.get("representation"))
        open_keys -= find_component("optimizer", optimizer).defaults.keys()
        return {key: each for key, each in _CLASSIFIER_SETTINGS.items() if key in open_keys} | given

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        x, y = self._checked(X, y, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        x, codes, weights = self._ordered(x, codes, sample_weight)
        if (codes == codes[0]).all():
            raise InputError("y has only one class, so there is nothing to learn.")
        result = self._search(classification(self._frame(x), codes, weights=weights))
        self._fitted(result.model, result.front, result.logbook)
        scores = self._scores(x)
        spread = np.median((scores.max(axis=1) - np.median(scores, axis=1)).clip(1e-100, 1e100))

        def log_loss(log_scale: float) -> float:
            logs = special.log_softmax(scores * (np.exp(log_scale) / spread), axis=1)
            return -np.average(logs[np.arange(len(codes)), codes], weights=weights)

        # MCC leaves the scale of the scores open, so one factor makes probabilities of them.
        best = optimize.minimize_scalar(log_loss, bounds=(-8, 3), method="bounded")
        self.scale_ = float(np.exp(best.x) / spread)
        return self

    def _scores(self, x: NDArray[Any]) -> NDArray[np.float64]:
        """Return finite scores in the order of `classes_`. One with no weight never wins."""
        scores = np.full((len(x), len(self.classes_)), -2 * _LARGEST_SCORE)
        own = np.nan_to_num(self._outputs(x), nan=np.inf).clip(-_LARGEST_SCORE, _LARGEST_SCORE)
        order = np.array(self.model_.classes)
        # The model breaks a tie by its own order, in which two labels may be swapped.
        is_tied = (own == own.max(axis=1, keepdims=True)).sum(axis=1) > 1
        winners = own.argmax(axis=1)[is_tied]
        own[is_tied, winners] += 1e-9 * (1 + np.abs(own[is_tied, winners]))
        scores[:, order] = own
        return scores

    def decision_function(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """Return each class's score, or with two classes by how much the second leads."""
        scores = self._scores(self._rows(X)) * self.scale_
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        return special.softmax(self._scores(self._rows(X)) * self.scale_, axis=1)

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        codes = self._scores(self._rows(X)).argmax(axis=1)
        return self.classes_[codes]
