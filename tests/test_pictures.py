"""Our figures look the same whatever the user has set for matplotlib, and show no raw TeX."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import RendererAgg

import cgp_plugins
from cgp_plugins.plugins.tables.picture import figure_of
from cgp_plugins.studies.report import plots
from cgp_plugins.studies.report.curves import Panel

USERS_SETTINGS = {
    "text.usetex": True,
    "font.size": 30,
    "font.family": "serif",
    "axes.formatter.use_mathtext": True,
    "axes.prop_cycle": mpl.cycler(color=["red"]),
    "image.cmap": "hot",
    "xtick.color": "green",
    "savefig.dpi": 20,
    "savefig.bbox": "tight",
    "savefig.facecolor": "black",
    "svg.fonttype": "path",
}
TARGET = "$ per $x^2"


def drawing(values):
    """Return a function that draws a fit whose errors fall between two given ones."""
    table = pd.DataFrame({"x": np.linspace(1, 2, len(values)), TARGET: values})
    toolbox = cgp_plugins.make_toolbox(table, objectives="error,size")
    result = cgp_plugins.evolve(toolbox, seed=0, max_evaluations=500)

    def picture(largest, least):
        keys = ("train_rmse", "test_rmse", "train_accuracy", "test_accuracy")
        errors = np.geomspace(largest, least, len(result.front))
        front = [dict.fromkeys(keys, each) | {"size": size} for size, each in enumerate(errors)]
        return toolbox.task.pictures(result.model, front, 0, {})["front.png"]

    return picture


NUMBERS = 1e9 * np.linspace(1, 2, 40) ** 3


@pytest.mark.parametrize("values", [NUMBERS, ["a"] * 20 + ["b"] * 20], ids=["numbers", "classes"])
def test_the_picture_of_a_fit_ignores_the_users_settings(values):
    picture = drawing(values)
    usual = picture(0.9, 0.01)
    with mpl.rc_context(USERS_SETTINGS):
        assert picture(0.9, 0.01) == usual
        assert mpl.rcParams["font.size"] == 30


@pytest.mark.parametrize("errors", [(0.07, 0.002), (1e3, 1e-9)])
def test_the_picture_of_a_fit_shows_no_tex(errors, monkeypatch):
    texts = []
    monkeypatch.setattr(
        RendererAgg, "draw_text", lambda self, gc, x, y, text, *rest, **more: texts.append(text)
    )
    drawing(NUMBERS)(*errors)
    marked = {text for text in texts if "$" in text or "\\" in text}
    assert marked == {f"observed {TARGET}"}


def test_the_plots_of_a_report_ignore_the_users_settings():
    line = np.array([10.0, 1e5]), np.array([0.07, 0.002])
    panel = Panel(TARGET, "evaluations", "error", {"plain": line})
    counts = pd.DataFrame({"scheme": ["B"], "for": [3], "neither": [1], "against": [2]})

    def page():
        return [*plots.figures([panel], {"plain": ""}), plots.stacked_bars(counts, "problems")]

    usual = page()
    with mpl.rc_context(USERS_SETTINGS):
        assert page() == usual


def test_the_picture_shows_the_curve_relative_residuals_and_discounted_rows():
    x = np.geomspace(1, 1000, 20)
    table = pd.DataFrame({"x": x, "y": np.where(np.arange(20) == 2, 30, 3) * x})
    toolbox = cgp_plugins.make_toolbox(table, "formula-search", form="3*x")
    model = cgp_plugins.evolve(toolbox, seed=0).model
    details = {"errors": "relative", "discounted_rows": [3]}
    fit, residuals = figure_of(model, toolbox.task, [{}], 0, details).axes
    assert {fit.get_xscale(), fit.get_yscale(), residuals.get_yscale()} == {"log"}
    curve = next(line for line in fit.lines if line.get_label() == "formula")
    assert curve.get_ydata() == pytest.approx(3 * curve.get_xdata())
    marked = next(line for line in residuals.lines if line.get_label() == "discounted")
    assert marked.get_xydata().ravel() == pytest.approx([x[2], 10])
