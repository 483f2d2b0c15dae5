"""One picture of a fit: error against size, the formula beside the rows, and what it misses."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from numpy.typing import NDArray

from cgp_plugins.api import Model, Rows, Task

from .accuracy import NO_LABEL, answers, judged_rows

_MOST_POINTS, _MOST_LABELS, _MOST_NUMBERED = 2_000, 20, 10
_STYLE: Any = {"text.parse_math": False}  # A column's name stays text.

Front = Sequence[Mapping[str, float]]


class _Points(NamedTuple):
    """Training or test rows, in the table's units."""

    name: str
    x: NDArray[Any]
    """The one input, or if there are several, the prediction."""
    observed: NDArray[Any]
    predicted: NDArray[Any]
    sigma: NDArray[Any] | None
    discounted: dict[int, int]
    """From a point's place here to its row number."""


def drawn(model: Model, task: Task, front: Front, choice: int, details: Mapping[str, Any]) -> bytes:
    """Return a PNG file. `front` has each member's figures and size."""
    file = io.BytesIO()
    # Saving reads the settings too, since that is when the ticks are made.
    with matplotlib.style.context(["default", _STYLE]):
        figure_of(model, task, front, choice, details).savefig(file, format="png")
    return file.getvalue()


@np.errstate(all="ignore")
def figure_of(
    model: Model, task: Task, front: Front, choice: int, details: Mapping[str, Any]
) -> Figure:
    count = 2 if model.classes is None else 1
    if len(front) > 1:
        count += 1
    figure = Figure((4.5 * count, 4.2), dpi=120, layout="constrained")
    panels = list(figure.subplots(1, count, squeeze=False)[0])
    if len(front) > 1:
        _errors_by_size(panels.pop(0), model, task, front, choice)
    if model.classes is None:
        _fit_and_residuals(panels[0], panels[1], model, task, details)
    else:
        _confusion(panels[0], model, task)
    return figure


def _parts(task: Task) -> dict[str, Rows]:
    return {"train": task.train} if task.test is None else {"train": task.train, "test": task.test}


def _errors_by_size(axes: Any, model: Model, task: Task, front: Front, choice: int) -> None:
    has_classes = model.classes is not None
    sizes, all_errors = [each["size"] for each in front], []
    for name in _parts(task):
        errors = [
            1 - each[f"{name}_accuracy"] if has_classes else each[f"{name}_rmse"] for each in front
        ]
        axes.plot(sizes, errors, "o-", label=name, markersize=4)
        all_errors += errors
    if (
        not has_classes
        and 0 < min(all_errors) < max(filter(np.isfinite, all_errors), default=0) / 30
    ):
        _make_logarithmic(axes, "y")
    axes.axvline(sizes[choice], color="grey", linestyle=":", label="the choice")
    measure = "share of wrong labels" if has_classes else "root mean squared error"
    axes.set(xlabel="size", ylabel=measure)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()


def _fit_and_residuals(
    fit: Any, residuals: Any, model: Model, task: Task, details: Mapping[str, Any]
) -> None:
    along, target = _only_input(model), task.targets[0].name[:40]
    parts = [
        _points(name, rows, model, task, details.get("discounted_rows", ()))
        for name, rows in _parts(task).items()
    ]
    x = np.concatenate([each.x for each in parts])
    observed = np.concatenate([each.observed for each in parts])
    is_relative = details.get("errors", "").startswith("relative")
    for points in parts:
        misses = points.observed - points.predicted
        _scatter(fit, points, points.observed)
        _scatter(residuals, points, points.observed / points.predicted if is_relative else misses)
    residuals.axhline(1 if is_relative else 0, color="grey", linewidth=0.8)
    if is_relative:
        _make_logarithmic(residuals, "y")
        if observed.min() > 0:
            _make_logarithmic(fit, "y")
        # An input that hardly varies, or passes through 0, is easier to read on a plain axis.
        if np.nanmin(x) > 0 and (along is None or np.nanmax(x) > 10 * np.nanmin(x)):
            _make_logarithmic(fit, "x")
            _make_logarithmic(residuals, "x")
    across = f"predicted {target}" if along is None else model.inputs[along].name[:40]
    fit.set(xlabel=across, ylabel=f"observed {target}")
    residuals.set(xlabel=across, ylabel=f"observed {'/' if is_relative else '-'} predicted")
    _draw_formula(fit, model, along, x)
    fit.legend()


def _only_input(model: Model) -> int | None:
    """Return the place of the numbers that the first target is a curve over, if there are such."""
    program = model.program
    read = [0] if program.inputs == 1 else program.giving(program.outputs[:1]).inputs_read
    return read[0] if len(read) == 1 and model.inputs[read[0]].categories is None else None


def _points(name: str, rows: Rows, model: Model, task: Task, discounted: Sequence[int]) -> _Points:
    """Of a large table, take the first rows, which are in random order, and the discounted ones."""
    rows = judged_rows(model, rows)
    places = np.zeros(len(rows.x), int) if rows.places is None else rows.places
    is_shown = np.isin(places, discounted)
    is_shown[:_MOST_POINTS] = True
    rows, places = rows.part(is_shown), places[is_shown]
    predicted, observed = answers(model, task, rows)
    x = predicted
    if (along := _only_input(model)) is not None:
        x = rows.x[:, along] * model.inputs[along].scale + model.inputs[along].offset
    marked = {int(at): int(places[at]) for at in np.flatnonzero(np.isin(places, discounted))}
    return _Points(name, x, observed, predicted, rows.sigma, marked)


def _scatter(axes: Any, points: _Points, y: NDArray[Any]) -> None:
    size = 7 if len(y) < 100 else 4
    axes.errorbar(
        points.x, y, points.sigma, fmt=".", label=points.name, alpha=0.7, ms=size, elinewidth=0.6
    )
    if marked := list(points.discounted):
        is_new = "discounted" not in axes.get_legend_handles_labels()[1]
        label = "discounted" if is_new else None
        axes.plot(points.x[marked], y[marked], "o", color="red", fillstyle="none", label=label)
    for at in marked[:_MOST_NUMBERED]:
        number, place = str(points.discounted[at]), (points.x[at], y[at])
        axes.annotate(number, place, (6, -3), textcoords="offset points", color="red")


def _draw_formula(axes: Any, model: Model, along: int | None, x: NDArray[Any]) -> None:
    """The rows set the limits, so a pole shows as a curve that leaves the picture."""
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    style = {"color": "black", "linewidth": 0.9, "label": "formula"}
    if along is None:
        axes.plot(axes.get_xlim(), axes.get_xlim(), **style)
        return
    spaced = np.geomspace if axes.get_xscale() == "log" else np.linspace
    grid, column, target = spaced(x.min(), x.max(), 4_000), model.inputs[along], model.targets[0]
    inputs = np.zeros((len(grid), len(model.inputs)))
    inputs[:, along] = (grid - column.offset) / column.scale
    axes.plot(grid, model.program(inputs)[:, 0] * target.scale + target.offset, **style)


def _make_logarithmic(axes: Any, side: str) -> None:
    """matplotlib's own labels for such an axis are TeX, which is turned off here."""
    axes.set(**{f"{side}scale": "log"})
    axis, (low, high) = (
        (axes.xaxis, axes.get_xlim()) if side == "x" else (axes.yaxis, axes.get_ylim())
    )
    if high < 10 * low:
        axis.set_major_locator(MaxNLocator(6, steps=(1, 2, 5, 10)))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter("{x:.10g}" if high < 1.001 * low else "{x:g}")
    axis.set_minor_locator(NullLocator())


def _confusion(axes: Any, model: Model, task: Task) -> None:
    counts = np.zeros((task.outputs, task.outputs), int)
    predicted, observed = answers(model, task, task.train if task.test is None else task.test)
    np.add.at(counts, (predicted, observed), predicted != NO_LABEL)
    axes.figure.colorbar(
        axes.imshow(counts, cmap="Blues", origin="lower"),
        label="training rows" if task.test is None else "test rows",
    )
    if task.outputs <= _MOST_LABELS:
        labels = [str(label)[:15] for label in task.targets[0].labels or ()]
        axes.set_xticks(range(len(labels)), labels, rotation=30)
        axes.set_yticks(range(len(labels)), labels)
    target = task.targets[0].name[:40]
    axes.set(xlabel=f"observed {target}", ylabel=f"predicted {target}")
