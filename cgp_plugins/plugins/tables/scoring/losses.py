"""The built-in losses, and how any loss is compiled."""

from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from cgp_plugins.api import ContractError, Loss
from cgp_plugins.compiled import BoundKernel, CompiledKernel, elementwise, inline, maths

from .interpreter import METRIC

# As in scikit-learn, a certain mistake has a finite cost.
_LEAST_PROBABILITY = 1e-15


def squared(predicted: Any, observed: Any) -> Any:
    return (predicted - observed) * (predicted - observed)


def absolute(predicted: Any, observed: Any) -> Any:
    return np.abs(predicted - observed)


def huber(predicted: Any, observed: Any) -> Any:
    miss = np.abs(predicted - observed)
    inner = np.minimum(miss, np.float32(1))
    return inner * (miss - np.float32(0.5) * inner)


def log_loss(probability: Any) -> Any:
    return -np.log(np.maximum(probability, _LEAST_PROBABILITY))


def fast_log_loss(probability: Any) -> Any:
    return -maths.ln(max(probability, np.float32(_LEAST_PROBABILITY)))


MSE = Loss("mse", squared, help="the squared error")
MAE = Loss("mae", absolute, help="the absolute error")
HUBER = Loss("huber", huber, help="half the squared error up to the target's spread, then linear")
LOG_LOSS = Loss(
    "log-loss",
    log_loss,
    task="classification",
    fast=fast_log_loss,
    help="-ln of the right class's probability",
)
LOSSES = (MSE, MAE, HUBER, LOG_LOSS)


def loss_metric(template: Any, loss: Loss, probed: Any, **fields: Any) -> BoundKernel:
    """Compile a loss into a metric. `probed` are its values for a wide range of answers."""
    body = elementwise.filled_in(template, loss.fast or loss.exact, "reassoc", "contract")
    # Only without negative terms is the sum so far a lower bound.
    bound = body.bind(total=0.0, can_be_negative=bool((probed < 0).any()), **fields)
    try:
        CompiledKernel(bound, METRIC)
    except NumbaError as error:
        raise ContractError(
            f"numba cannot compile the loss {loss.name!r}. Give it a `fast` form that is "
            f"written with arithmetic, `math` and NumPy's element-wise functions.\n{error}"
        ) from error
    return bound


@inline
def add_block(state: Any, block_total: Any, start: int, rows: int) -> Any:
    """Return what the metric of a loss does."""
    state.total = (state.total if start else 0.0) + block_total
    if not np.isfinite(state.total):
        return np.inf
    is_open = state.can_be_negative and start + rows < state.rows
    return -np.inf if is_open else state.total / state.rows
