"""Evolve a controller for a pole on a cart, with a fitness in Python and then as a kernel."""

import math

import numpy as np

import cgp_plugins
from cgp_plugins.compiled import inline, kernel

STEPS = 500
STARTS = np.random.default_rng(0).uniform(-0.2, 0.2, (8, 4))


@inline
def advance(row, pushes_right):
    """Move the cart for 20 ms, and say whether the pole is still up."""
    position, speed, angle, turning = row[0], row[1], row[2], row[3]
    sin, cos = math.sin(angle), math.cos(angle)
    drive = ((10.0 if pushes_right else -10.0) + 0.05 * turning**2 * sin) / 1.1
    tipping = (9.8 * sin - cos * drive) / (0.5 * (4 / 3 - 0.1 * cos**2 / 1.1))
    row[0], row[1] = position + 0.02 * speed, speed + 0.02 * (drive - 0.05 * tipping * cos / 1.1)
    row[2], row[3] = angle + 0.02 * turning, turning + 0.02 * tipping
    return abs(row[0]) < 2.4 and abs(row[2]) < 0.4


def steps_short(program):
    """By how many steps an episode falls short, on average."""
    missed = 0
    for row in STARTS.copy():
        steps = 0
        while steps < STEPS and advance(row, program(row)[0] > 0):
            steps += 1
        missed += STEPS - steps
    return missed / len(STARTS)


@kernel
def compiled_steps_short(state, program, rng):
    missed = 0
    for row in state.starts.copy():
        steps = 0
        while steps < STEPS and advance(row, program(row)[0] > 0):
            steps += 1
        missed += STEPS - steps
    return missed / len(state.starts)


def cart_pole(fitness):
    inputs = ["position", "speed", "angle", "turning"]
    return cgp_plugins.custom_problem(fitness, inputs, outputs=["push"], stop_below=0.1)


if __name__ == "__main__":
    for fitness in (steps_short, compiled_steps_short.bind(starts=STARTS)):
        toolbox = cgp_plugins.make_toolbox(cart_pole(fitness), nodes=30, functions="add,sub,mul")
        result = cgp_plugins.evolve(toolbox, seed=1)
        print(result.expression)
        print(f"{result.evaluations} evaluations in {result.seconds:.3f} s, {result.engine} engine")
        cgp_plugins.save_model(result.model, "controller.json")
        stored = cgp_plugins.load_model("controller.json")
        print(f"The stored model is {steps_short(stored.program):g} steps short.")
