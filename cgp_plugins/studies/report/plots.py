"""Draw panels side by side, as an image that a page can hold."""

import base64
import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from .curves import Panel

COLOURS = [mpl.colors.to_hex(colour) for colour in mpl.colormaps["tab10"](range(10))]
_COLUMNS, _WIDTH, _HEIGHT = 3, 3.9, 2.9
# An axis that spans so large a factor is logarithmic.
_WIDE = 20
_STYLE: Any = {
    "text.parse_math": False,  # A $ in a name is a dollar.
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
}


def figures(panels: list[Panel], families: dict[str, str]) -> Iterator[str]:
    """Yield HTML. Lines that are too many for the colours are parted, first by their `families`."""
    names = list(dict.fromkeys(name for panel in panels for name in panel.lines))
    # Colours stay the same from one plot to the next, though a plot may lack a variant.
    palette = list(families) if len(families) <= len(COLOURS) and {*names} <= {*families} else None
    for group in _parted(names, families):
        for start in range(0, len(group), len(COLOURS)):
            shown = group[start : start + len(COLOURS)]
            colours = {name: COLOURS[(palette or shown).index(name)] for name in shown}
            yield _figure([each for each in panels if each.lines.keys() & colours], colours)


def _parted(names: list[str], families: dict[str, str]) -> list[list[str]]:
    if len(names) <= len(COLOURS):
        return [names]
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(families.get(name, ""), []).append(name)
    # Variants outside any grid are baselines, which stand beside each family if there is room.
    baselines = groups.pop("", [])
    if groups and all(len(group + baselines) <= len(COLOURS) for group in groups.values()):
        return [group + baselines for group in groups.values()]
    return [*groups.values(), baselines]


def _figure(panels: list[Panel], colours: dict[str, str]) -> str:
    rows = math.ceil(len(panels) / _COLUMNS)
    with _styled():
        figure = Figure((_COLUMNS * _WIDTH, rows * _HEIGHT))
        for place, panel in enumerate(panels):
            row, column = divmod(place, _COLUMNS)
            # Fixed margins, since fitting them takes longer than all the rest.
            box = (
                (column + 0.19) / _COLUMNS,
                (rows - row - 0.82) / rows,
                0.75 / _COLUMNS,
                0.7 / rows,
            )
            _draw(figure.add_axes(box), panel, colours)
        return _as_html(figure, colours, f"{panels[0].y_label} against {panels[0].x_label}")


def stacked_bars(table: pd.DataFrame, x_label: str) -> str:
    """The first column names the bars, and three others count for, neither and against."""
    names, *parts = table.columns
    colours = dict(zip(parts, (COLOURS[0], "#d0d0d0", COLOURS[1]), strict=True))
    with _styled():
        figure = Figure((_COLUMNS * _WIDTH, 0.6 + 0.24 * len(table)), layout="constrained")
        axes, counts = figure.add_subplot(), table[parts].to_numpy()
        for part, count, end in zip(parts, counts.T, counts.cumsum(axis=1).T, strict=True):
            axes.barh(table[names], count, left=end - count, color=colours[part])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel=x_label, ylim=(len(table) - 0.5, -0.5))
        axes.grid(False)
        return _as_html(figure, colours, f"{x_label} for each {names}")


@contextmanager
def _styled() -> Iterator[None]:
    with mpl.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser has its own fonts.
        yield


def _as_html(figure: Figure, colours: dict[str, str], summary: str) -> str:
    image, unsaid = io.BytesIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(image, format="svg", metadata=unsaid)
    legend = " ".join(
        f'<span><i style="background:{colour}"></i>{escape(name)}</span>'
        for name, colour in colours.items()
    )
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    summary = escape(summary)
    return f'<figure><figcaption>{legend}</figcaption><img alt="{summary}" src="{source}"></figure>'


def _draw(axes: Any, panel: Panel, colours: dict[str, str]) -> None:
    lines = {name: line for name, line in panel.lines.items() if name in colours}
    style = {"drawstyle": "steps-post"} if panel.is_steps else {}
    xs, ys = (np.concatenate(side) for side in zip(*lines.values(), strict=True))
    if are_names := xs.dtype.kind == "U":  # They have no order, so no line joins them.
        style = {"linestyle": ""}
        axes.margins(x=0.15)
    for name, (x, y) in lines.items():
        marker = "o" if panel.x_label != "evaluations" or x[0] == x[-1] else ""
        axes.plot(x, y, color=colours[name], marker=marker, markersize=4, linewidth=1.4, **style)
    if not (are_names or panel.is_linear):
        _scale(axes.xaxis, axes.set_xscale, xs)
    if panel.is_steps:
        axes.set_ylim(-0.03, 1.03)
    elif panel.is_linear:
        axes.set_ylim(bottom=0)
    else:
        _scale(axes.yaxis, axes.set_yscale, ys)
    axes.set_title(panel.title[:45], y=1, fontweight="bold")
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)


def _scale(axis: Any, set_scale: Any, values: Any) -> None:
    finite = values[np.isfinite(values)]
    if len(finite) and finite.min() > 0 and finite.max() >= _WIDE * finite.min():
        set_scale("log")
        axis.set_major_locator(LogLocator(numticks=7))
    else:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=3))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(_tick))


def _tick(value: float, position: int) -> str:
    return EngFormatter(sep="")(value) if 1_000 <= value < 1e12 else f"{value:.6g}"
