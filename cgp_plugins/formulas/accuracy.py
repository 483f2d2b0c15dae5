"""How well a model does, in the terms that its user knows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contracts.problem import Rows, Task
from ..errors import InputError
from ..problems.real.classification import mcc
from ..programs.model import Model


@np.errstate(all="ignore")
def answers(model: Model, task: Task, rows: Rows) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return what is predicted and what is observed: in the targets' units, or as class numbers."""
    rows = rows.judging(model.program)
    outputs = model.program(rows.x)
    if model.classes is not None:
        winners = outputs.argmax(axis=1)
        return winners if model.classes == task.targets[0].labels else 1 - winners, rows.y
    scale, offset = np.transpose([(target.scale, target.offset) for target in model.targets])
    return outputs * scale + offset, rows.y.reshape(outputs.shape) * scale + offset


@np.errstate(all="ignore")
def accuracy(model: Model, task: Task) -> dict[str, float]:
    """Several targets give the mean of their R^2, and the root of their mean squared error."""
    if model.program.value_type is bool or not len(task.train.x):
        raise InputError("fit is for a table of numbers. Use run, or for a circuit, synthesize.")
    figures = {}
    for name, all_rows in (("train", task.train), ("test", task.test)):
        if all_rows is None:
            continue
        rows = all_rows.judging(model.program)
        predicted, observed = answers(model, task, rows)
        if model.classes is None:
            squared = rows.mean((predicted - observed) ** 2)
            spread = rows.mean((observed - rows.mean(observed)) ** 2)
            figures[f"{name}_r2"] = float(np.mean(1 - squared / spread)) if spread.all() else np.nan
            figures[f"{name}_rmse"] = float(np.sqrt(squared.mean()))
        else:
            counts = (
                np.bincount(each, rows.weights, task.outputs) for each in (predicted, observed)
            )
            figures[f"{name}_accuracy"] = share = float(rows.mean(predicted == observed))
            figures[f"{name}_mcc"] = mcc(share * len(observed), *counts)
    return dict(sorted(figures.items(), key=lambda item: item[0].partition("_")[2]))
