"""A kernel fitness that runs `program(rows)`, against the built-in regression on the same rows."""

from cgp_plugins import custom_problem, make_toolbox
from cgp_plugins.compiled import kernel

from .data import WINE
from .harness import compare, header, rate


@kernel(fastmath={"reassoc"}, boundscheck=False)
def squared_error(state, program, rng):
    outputs, total = program(state.x), 0.0
    for row in range(len(outputs)):
        total += (outputs[row, 0] - state.y[row]) ** 2
    return total / len(outputs)


def _rate(problem, budget):
    return lambda seed: rate(problem, [seed], {}, max_evaluations=budget, stop_below=0)


def whole_arrays():
    problems = {"koza-3": "koza-3", "pagie-1": "pagie-1"}
    if WINE.exists():
        problems["wine-white"] = WINE
    for name, problem in problems.items():
        x, y = (each.copy() for each in make_toolbox(problem).task.train)
        own = custom_problem(squared_error.bind(x=x, y=y), x.shape[1])
        label = f"Built-in regression on {name}, to a kernel with `program(rows)`"
        compare(label, "at most 3", _rate(problem, 30_000), _rate(own, 30_000), 9)


if __name__ == "__main__":
    header("Evaluations a second", "Built in", "Kernel", "Ratio", "Target")
    whole_arrays()
