"""How well a model does, in the terms that its user knows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.api import Model, Rows, Task

from .matthews import mcc

# The class number of a row on which a score is undefined.
NO_LABEL = -1


def judged_rows(model: Model, rows: Rows, target: int = 0) -> Rows:
    """A target's formula has rows of its own, but a label needs the scores of all classes."""
    return rows.judging(model.program, target if model.classes is None else None)


@np.errstate(all="ignore")
def answers(
    model: Model, task: Task, rows: Rows, target: int = 0
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return what is predicted and what is observed: in a target's units, or as class numbers."""
    rows = judged_rows(model, rows, target)
    outputs = model.program(rows.x)
    if model.classes is not None:
        winners = outputs.argmax(axis=1)
        winners = winners if model.classes == task.targets[0].labels else 1 - winners
        return np.where(np.isfinite(outputs).all(axis=1), winners, NO_LABEL), rows.y
    scale, offset = model.targets[target].scale, model.targets[target].offset
    observed = rows.y.reshape(outputs.shape)
    return outputs[:, target] * scale + offset, observed[:, target] * scale + offset


def _error_and_spread(model: Model, task: Task, all_rows: Rows, target: int) -> tuple[float, float]:
    rows = judged_rows(model, all_rows, target)
    predicted, observed = answers(model, task, rows, target)
    squared = rows.mean((predicted - observed) ** 2)
    spread = rows.mean((observed - rows.mean(observed)) ** 2)
    return np.inf if np.isnan(squared) else squared, spread


@np.errstate(all="ignore")
def figures(model: Model, task: Task) -> dict[str, float]:
    """Several targets give the mean of their R^2, and the root of their mean squared error."""
    found = {}
    for name, all_rows in (("train", task.train), ("test", task.test)):
        if all_rows is None:
            continue
        if model.classes is None:
            squared, spread = np.transpose(
                [_error_and_spread(model, task, all_rows, at) for at in range(len(model.targets))]
            )
            found[f"{name}_r2"] = float(np.mean(1 - squared / spread)) if spread.all() else np.nan
            found[f"{name}_rmse"] = float(np.sqrt(squared.mean()))
        else:
            rows = judged_rows(model, all_rows)
            predicted, observed = answers(model, task, rows)
            # No label counts as a further class, which is always wrong.
            counts = (
                np.bincount(each - NO_LABEL, rows.weights, task.outputs + 1)
                for each in (predicted, observed)
            )
            found[f"{name}_accuracy"] = share = float(rows.mean(predicted == observed))
            found[f"{name}_mcc"] = mcc(share * len(observed), *counts)
    return dict(sorted(found.items(), key=lambda item: item[0].partition("_")[2]))


@np.errstate(all="ignore")
def notes(model: Model, task: Task) -> list[str]:
    """Say which rows the figures leave out, and on which the model has no answer."""
    lines = []
    judged = [len(judged_rows(model, task.train, at).x) for at in range(len(model.targets))]
    if min(judged) < len(task.train.x):
        counts = " and ".join(f"{count:,}" for count in judged)
        lines.append(
            "Each formula is fitted and judged on the rows that have its inputs. For the "
            f"choice, these are {counts} of the training rows."
        )
    if task.test is not None:
        lines += _test_gap_notes(model, task.test)
        outputs = model.program(task.test.judging(model.program).x)
        if undefined := (~np.isfinite(outputs)).any(axis=1).sum():
            lines.append(
                f"The choice is undefined on {undefined:,} of the test rows, "
                "and that counts against its test figures."
            )
    return lines


def _test_gap_notes(model: Model, test: Rows) -> list[str]:
    if not model.program.is_formula:
        return []
    complete = int(test.complete_for(model.program).sum())
    if complete == len(test.x):
        return []
    if not complete:
        return [
            "No test row has all the choice's inputs. Its test figures take the training rows' "
            "median for each gap, and say little."
        ]
    return [
        "Each formula is tested on the rows that have its inputs, so their test figures may not "
        f"compare. For the choice, these are {complete:,} of the {len(test.x):,} test rows."
    ]
