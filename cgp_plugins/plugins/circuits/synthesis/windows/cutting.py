"""Grow a window: many gates that read few other nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import Stream, below, inline, uniform

from .network import Network, gate_count

_NOBODY = -1
_NOISES = (1.5, 6.0, 20.0)


@inline
def grow_window(
    network: Network, most_leaves: int, most_gates: int, rng: Stream
) -> NDArray[np.bool_]:
    """From a random gate, keep taking the neighbour that brings the fewest new leaves.

    Each neighbour has a random handicap. Light ones give dense windows, and heavy ones varied.
    """
    noise = _NOISES[below(rng, len(_NOISES))]
    gates, first, nodes = network.gates, network.first, len(network.gates)
    starts, readers = _readers_of(network)
    is_inside, is_seen, is_listed = np.zeros((3, nodes), np.bool_)
    border, handicaps = np.zeros(nodes, np.int64), np.zeros(nodes)
    border[0], listed, leaves, size = first + below(rng, gate_count(network)), 1, 0, 0
    is_listed[border[0]] = True
    while size < most_gates:
        best, least, more = _NOBODY, np.inf, 0
        for place in range(listed):
            node = border[place]
            new = 2 - is_seen[gates[node, 0] >> 1] - is_seen[gates[node, 1] >> 1] - is_seen[node]
            if new + handicaps[node] < least and leaves + new <= most_leaves:
                best, least, more = place, new + handicaps[node], new
        if best == _NOBODY:
            break
        node, listed, leaves, size = border[best], listed - 1, leaves + more, size + 1
        border[best], is_inside[node] = border[listed], True
        before = listed
        for near in (node, np.int64(gates[node, 0] >> 1), np.int64(gates[node, 1] >> 1)):
            if is_seen[near] and near != node:
                continue
            is_seen[near] = True
            if near >= first:
                listed = _list(near, border, listed, is_listed)
            for reader in readers[starts[near] : starts[near + 1]]:
                is_covered = is_seen[gates[reader, 0] >> 1] and is_seen[gates[reader, 1] >> 1]
                if near == node or is_covered:
                    listed = _list(reader, border, listed, is_listed)
        for place in range(before, listed):
            handicaps[border[place]] = noise * uniform(rng)
    return is_inside


@inline
def _readers_of(network: Network) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The gates that read node n are those from `starts[n]` to `starts[n + 1]` of the second."""
    gates = network.gates
    starts, readers = np.zeros(len(gates) + 1, np.int64), np.zeros(2 * len(gates), np.int64)
    for node in range(network.first, len(gates)):
        starts[gates[node, 0] >> 1] += 1
        starts[gates[node, 1] >> 1] += 1
    for node in range(len(gates)):
        starts[node + 1] += starts[node]
    for node in range(network.first, len(gates)):
        for source in (gates[node, 0] >> 1, gates[node, 1] >> 1):
            starts[source] -= 1
            readers[starts[source]] = node
    return starts, readers


@inline
def _list(node: Any, border: Any, listed: int, is_listed: Any) -> int:
    if is_listed[node]:
        return listed
    border[listed], is_listed[node] = node, True
    return listed + 1
