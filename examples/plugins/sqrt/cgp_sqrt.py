"""A square root that keeps the sign, and a problem that needs it."""

import numpy as np

from cgp_plugins import Component, Formula, Function, Setting, hookimpl


def root(x):
    return np.sign(x) * np.sqrt(np.abs(x))


def hypotenuse(points):
    return Formula(np.hypot, ["a", "b"], lambda rng: rng.uniform(0, 10, (points, 2)))


@hookimpl
def cgp_functions():
    return [Function("root", root, help="the square root of |x|, with the sign of x")]


@hookimpl
def cgp_problems():
    points = Setting("points", int, 100, "triangles", at_least=5, at_most=1_000_000)
    return [Component("hypotenuse", hypotenuse, "the long side from the others", settings=[points])]
