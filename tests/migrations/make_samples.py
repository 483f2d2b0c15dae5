"""Store samples with an installed release: `python make_samples.py FOLDER`, run outside the source.

`samples/e8f7567` and `samples/23894d7` were made so, by those commits.
"""

import gzip
import inspect
import json
import os
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import cgp_plugins as cgp

STEPS = np.arange(40)
TABLE = pd.DataFrame({"a": 1 + STEPS % 7 / 4, "b": STEPS % 5 / 2 - 1.25, "k": ["u", "v"] * 20})
NUMBERS = TABLE.assign(y=3 * TABLE.b / TABLE.a + (TABLE.k == "u"))
CLASSES = TABLE.assign(y=np.where(TABLE.a + TABLE.b > 1.4, "high", "low"))
X = TABLE[["a", "b"]]
BITS = (np.arange(16)[:, np.newaxis] >> np.arange(4)) & 1

# The problem, the optimizer, the settings and the budget.
RESULTS = {
    "constants": (NUMBERS, "standard", {"nodes": 20, "constants": 2}, 500),
    "classes": (CLASSES, "standard", {"nodes": 20}, 300),
    "tree": ("parity-4", "steady-state", {"representation": "tree", "population": 8}, 200),
    "circuit": ("multiplier-2", "standard", {"nodes": 20}, 300),
}
LATER_RESULTS = {
    "front": (NUMBERS, "nsga2", {"nodes": 12, "levels_back": 4, "population": 8}, 200),
    "terms": (NUMBERS, "standard", {"nodes": 20, "terms": 2}, 200),
    "started": (NUMBERS, "standard", {"nodes": 20}, 50),
    "own-evaluate": (NUMBERS, "standard", {"nodes": 20, "linear_scaling": True}, 50),
    "formula": (NUMBERS, "formula-search", {}, 5000),
    "netlist": ("multiplier-2", "circuit-search", {}, 2000),
}
# Circuits' fitness is a count, and so the same on every machine.
SMALL = {"nodes": 20}
FEW = {"representation": "cgp", "nodes": 20, "population": 6}
ANTS = {"nodes": 6}
CHECKPOINTS = {
    "strategy": ("multiplier-3", "standard", SMALL, 203),
    "crossover": ("multiplier-3", "mu-plus-lambda", SMALL | {"crossover": "subgraph"}, 203),
    "reorder": ("multiplier-3", "standard", SMALL | {"reorder": True}, 203),
    "probabilistic": ("multiplier-3", "standard", SMALL | {"mutation": "probabilistic"}, 203),
    "semantic": ("multiplier-3", "standard", SMALL | {"mutation": "semantic"}, 23),
    "fuss": ("multiplier-3", "mu-comma-lambda", SMALL | {"selection": "fuss"}, 203),
    "random": ("multiplier-3", "random", SMALL, 203),
    "nsga2": ("multiplier-3", "nsga2", FEW, 203),
    "tree": ("parity-5", "steady-state", {"representation": "tree", "population": 6}, 203),
    **{
        f"scheme-{name}": ("multiplier-3", "steady-state", FEW | {"replacement": name}, 203)
        for name in ("BP", "F", "S", "DP")
    },
    **{
        name: ("parity-5", name, ANTS, 203) for name in ("as", "aslbt", "acs", "mmas", "drift-ants")
    },
    "islands": ("multiplier-3", "standard", SMALL, 2203),
    "formula-search": (NUMBERS.assign(y=np.sin(STEPS)), "formula-search", {}, 3000),
    "circuit-search": ("multiplier-3", "circuit-search", {}, 3000),
}
STUDY = {
    "problems": ["multiplier-2"],
    "runs": 2,
    "max_evaluations": 200,
    "variants": {"small": {"nodes": 10}, "steady": {"optimizer": "steady-state", "population": 6}},
}
TUNING = {"max_evaluations": 100, "batch": 2, "vary": {"nodes": (5, 30)}}


def toolbox_for(problem, optimizer, settings, _budget):
    return cgp.make_toolbox(problem, optimizer, **settings)


def options_for(name):
    return {"seed": 1, "islands": 2} if name == "islands" else {"seed": 1}


def rows_for(model):
    return BITS if model.program.value_type is bool else TABLE


def store(name, thing):
    Path(f"{name}.pickle.gz").write_bytes(gzip.compress(pickle.dumps(thing), mtime=0))


def store_result(name, case):
    toolbox = toolbox_for(*case)
    if name == "own-evaluate":
        toolbox.register("evaluate", lambda individual: (float(individual.size),))
    start = {"start": "2.123456789 * a + b"} if name == "started" else {}
    result = cgp.evolve(toolbox, seed=1, max_evaluations=case[-1], **start)
    store(name, result)
    cgp.save_model(result.model, f"{name}.model.json")
    return {
        "summary": result.summary(),
        "individual": str(result.best),
        "predictions": result.model.predict(rows_for(result.model)).tolist(),
        "front": [member.expression for member in getattr(result, "front", [])],
    }


def store_individuals():
    from cgp_plugins.registry import registry

    functions = [each for each in registry().components("function") if each.value_type is float]
    names = [each.name for each in functions]
    many = cgp.make_toolbox("pagie-1", nodes=10, functions=names).population(30)
    for number, individual in enumerate(many):
        individual.fitness.values, individual.age = (float(number),), number
    store("individuals", many)
    gates = [each for each in registry().components("function") if each.value_type is bool]
    store("functions", functions + gates)
    return list(map(str, many))


def store_estimators():
    small = {"nodes": 10, "max_evaluations": 200, "random_state": 0}
    fitted = {
        "regressor": cgp.CGPRegressor(max_evaluations=2000, random_state=0).fit(X, NUMBERS.y),
        "cgp-regressor": cgp.CGPRegressor(**small).fit(X, NUMBERS.y),
        "classifier": cgp.CGPClassifier(**small).fit(X, CLASSES.y),
    }
    for name, estimator in fitted.items():
        store(name, estimator)
    return {
        name: {"expression": each.expression_, "predictions": each.predict(X).tolist()}
        for name, each in fitted.items()
    }


def store_checkpoint(name, case):
    """Return how the run goes on from it, to twice the budget."""
    path, budget = Path(f"{name}.json"), case[-1]
    cgp.evolve(toolbox_for(*case), max_evaluations=budget, checkpoint=path, **options_for(name))
    Path(f"{name}.checkpoint.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    result = cgp.evolve(
        toolbox_for(*case), max_evaluations=2 * budget, checkpoint=path, **options_for(name)
    )
    path.unlink()
    return outcome_of(result)


def outcome_of(result):
    genes = sum(sum(member) for member in result.population)
    return [result.expression, result.evaluations, result.evaluations_to_best, genes]


def store_folders():
    runs = cgp.run_study(STUDY, "study")
    tuned = cgp.tune("multiplier-2", "standard", "tuning", trials=2, **TUNING)
    for lock in Path().glob("*/.*lock"):
        lock.unlink()
    return {"fitness": runs.train_fitness.tolist(), "tuned": tuned.variant}


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    is_later = "checkpoint" in inspect.signature(cgp.evolve).parameters
    results = RESULTS | LATER_RESULTS if is_later else RESULTS
    answers = {
        "results": {name: store_result(name, case) for name, case in results.items()},
        "individuals": store_individuals(),
        "estimators": store_estimators(),
        "folders": store_folders(),
    }
    if is_later:
        answers["checkpoints"] = {
            name: store_checkpoint(name, case) for name, case in CHECKPOINTS.items()
        }
    Path("answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
