"""How late a circuit's outputs are, now and if an offer were taken.

A node's *soft* level is its level, and a little more where two paths of nearly one length meet. So
it falls with the number of long paths, which leads the search where the depth alone is flat.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Scratch, inline

from .circuit import WIRE, Circuit
from .resubstitution import Offers

NO_FLOOR = -(2**40)


class Timing(Scratch):
    """Each output is `required` by some level, and an input may arrive after level 0.

    `lateness` is the most by which an output misses its level, and never under `floor`.
    """

    levels: NDArray[np.int64]
    soft: NDArray[np.float64]
    required: NDArray[np.int64]
    floor: int
    lateness: int
    soft_lateness: float

    def __init__(self, circuit: Circuit) -> None:
        super().__init__(
            levels=np.zeros(len(circuit.left), np.int64),
            soft=np.zeros(len(circuit.left)),
            required=np.zeros(len(circuit.outputs), np.int64),
            floor=NO_FLOOR,
            lateness=0,
            soft_lateness=0.0,
        )


@inline
def _soft_max(a: float, b: float) -> float:
    """Nearly log4(4^a + 4^b), which would overflow and be slow."""
    nearness = max(1.0 - abs(a - b) * (1 / 6), 0.0)
    cube = nearness * nearness * nearness
    return max(a, b) + 0.5 * cube * cube


@inline
def _time_gate(timing: Timing, node: Any, left: Any, right: Any) -> None:
    a, b = left >> 1, right >> 1
    timing.levels[node] = 1 + max(timing.levels[a], timing.levels[b])
    timing.soft[node] = 1 + _soft_max(timing.soft[a], timing.soft[b])


@inline
def _time_from(timing: Timing, circuit: Circuit, gates: NDArray[np.uint32]) -> None:
    for gate in gates:
        _time_gate(timing, gate, circuit.left[gate], circuit.right[gate])
    lateness, soft = timing.floor, float(timing.floor)
    for output in range(circuit.output_count):
        node = circuit.outputs[output] >> 1
        lateness = max(lateness, timing.levels[node] - timing.required[output])
        soft = _soft_max(soft, timing.soft[node] - timing.required[output])
    timing.lateness, timing.soft_lateness = lateness, soft


@inline
def time_all(timing: Timing, circuit: Circuit) -> None:
    _time_from(timing, circuit, circuit.order[: circuit.count])


@inline
def time_offer(timing: Timing, circuit: Circuit, offers: Offers, node: int) -> None:
    if offers.kind == WIRE:
        timing.levels[node] = timing.levels[offers.left >> 1]
        timing.soft[node] = timing.soft[offers.left >> 1]
    else:
        for source in (offers.left >> 1, offers.right >> 1):
            if source >= circuit.room:
                _time_gate(timing, source, circuit.left[source], circuit.right[source])
        _time_gate(timing, node, offers.left, offers.right)
    _time_from(timing, circuit, offers.downstream[: offers.downstream_count])


@inline
def forget_offer(timing: Timing, circuit: Circuit, offers: Offers, node: int) -> None:
    _time_gate(timing, node, circuit.left[node], circuit.right[node])
    _time_from(timing, circuit, offers.downstream[: offers.downstream_count])
