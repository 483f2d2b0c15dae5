"""The colonies beside `standard`. Usage: python -m tests.benchmarks.ant_results"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median

from cgp_plugins import evolve, make_toolbox

from .harness import WINE

DRIFT = {"optimizer": "drift-ants"}
VARIANTS = {
    "`standard`": {},
    "`drift-ants`": DRIFT,
    "`drift-ants`, uniform pheromones (`trust=0`)": DRIFT | {"trust": 0},
    "`drift-ants`, nor distance (`trust=0`, `beta=0`)": DRIFT | {"trust": 0, "beta": 0},
}
PLAIN = {f"`{name}`": {"optimizer": name} for name in ("as", "acs", "mmas", "aslbt")}
PLAIN["`mmas`, `restart_after=50`"] = {"optimizer": "mmas", "restart_after": 50}


def run(problem, settings, seed):
    toolbox = make_toolbox(problem, data_seed=seed, **settings)
    result = evolve(toolbox, seed=seed, max_evaluations=100_000)
    return result.test_fitness, result.evaluations, result.size


if __name__ == "__main__":
    print("| Problem | Variant | Seeds | Test error | To `standard` | Evaluations | Active nodes |")
    print("|---" * 7 + "|")
    with ProcessPoolExecutor() as pool:
        for name, problem, seeds, plain in [
            ("Pagie-1", "pagie-1", 200, PLAIN),
            ("White wine", WINE, 40, {}),
        ]:
            errors = []
            for label, settings in (VARIANTS | plain).items():
                count = 20 if label in plain else seeds
                runs = pool.map(partial(run, problem, settings), range(count))
                error, evaluations, size = map(median, zip(*runs, strict=True))
                errors.append(error)
                figures = f"{error:.3g} | {error / errors[0]:.3g} | {evaluations:,.0f} | {size:.0f}"
                print(f"| {name} | {label} | {count} | {figures} |", flush=True)
