"""One picture of a fit: error against size, and predicted against observed."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from cgp_plugins.api import Model, Task

from .accuracy import NO_LABEL, answers

_MOST_POINTS, _MOST_LABELS = 2_000, 20
_STYLE: Any = {"text.parse_math": False}  # A column's name stays text.


Front = Sequence[Mapping[str, float]]


def drawn(model: Model, task: Task, front: Front, choice: int) -> bytes:
    """Return a PNG file. `front` has each member's figures and size."""
    file = io.BytesIO()
    # Saving reads the settings too, since that is when the ticks are made.
    with matplotlib.style.context(["default", _STYLE]):
        _figure(model, task, front, choice).savefig(file, format="png")
    return file.getvalue()


def _figure(model: Model, task: Task, members: Front, choice: int) -> Figure:
    figure = Figure((10, 4.2), dpi=120, layout="constrained")
    front, fit = figure.subplots(1, 2)
    has_classes = model.classes is not None
    sizes = [each["size"] for each in members]
    target = task.targets[0].name[:40]
    for name, rows in (("train", task.train), ("test", task.test)):
        if rows is None:
            continue
        errors = [
            1 - each[f"{name}_accuracy"] if has_classes else each[f"{name}_rmse"]
            for each in members
        ]
        front.plot(sizes, errors, "o-", label=name, markersize=4)
        if not has_classes:
            predicted, observed = answers(model, task, rows.part(slice(_MOST_POINTS)))
            fit.plot(observed, predicted, ".", label=name, alpha=0.6, markersize=4)
            if 0 < min(errors) < max(filter(np.isfinite, errors), default=0) / 30:
                _make_logarithmic(front)
    front.axvline(sizes[choice], color="grey", linestyle=":", label="the choice")
    front.set(
        xlabel="size", ylabel="share of wrong labels" if has_classes else "root mean squared error"
    )
    front.xaxis.set_major_locator(MaxNLocator(integer=True))
    front.legend()
    if has_classes:
        _confusion(fit, model, task)
    else:
        low = float(np.mean(fit.get_xlim()))
        fit.axline((low, low), slope=1, color="grey", linewidth=0.8)
        fit.legend()
    fit.set(xlabel=f"observed {target}", ylabel=f"predicted {target}")
    return figure


def _make_logarithmic(axes: Any) -> None:
    """matplotlib's own labels for such an axis are TeX, which is turned off here."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1_000 * low else (1,)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())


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
