"""Share out the slack of a netlist's paths, so that a part can be changed by itself.

Each node gets a *time*, which is later than those of its sources. A part whose roots keep to their
times, with its leaves arriving at theirs, cannot make the netlist too deep or close a cycle.
"""

import numpy as np
from numpy.typing import NDArray

from cgp_plugins.compiled import inline

from .network import Network

Levels = NDArray[np.int64]
_NEVER = 2**30


@inline
def levels_of(network: Network, arrivals: Levels) -> Levels:
    """`arrivals` are the levels of the inputs."""
    gates, levels = network.gates, np.zeros(len(network.gates), np.int64)
    for node in range(1, network.first):
        levels[node] = arrivals[node - 1]
    for node in range(network.first, len(gates)):
        levels[node] = 1 + max(levels[gates[node, 0] >> 1], levels[gates[node, 1] >> 1])
    return levels


@inline
def lateness_of(network: Network, arrivals: Levels, required: Levels) -> int:
    levels, lateness = levels_of(network, arrivals), -_NEVER
    for output in range(len(required)):
        lateness = max(lateness, levels[network.outputs[output] >> 1] - required[output])
    return lateness


@inline
def times_of(network: Network, arrivals: Levels, required: Levels, slack: int) -> Levels:
    """A node has the share of its paths' slack that its level is of their length."""
    times = levels_of(network, arrivals)
    deadlines, latest = _deadlines_at_outputs(network, required, slack), 0
    for output in range(len(required)):
        latest = max(latest, required[output] + slack)
    for node in range(len(times) - 1, network.first - 1, -1):
        for source in (network.gates[node, 0] >> 1, network.gates[node, 1] >> 1):
            deadlines[source] = min(deadlines[source], deadlines[node] - 1)
        times[node] = latest * times[node] // (times[node] + latest - deadlines[node])
    return times


@inline
def _deadlines_at_outputs(network: Network, required: Levels, slack: int) -> Levels:
    deadlines = np.full(len(network.gates), _NEVER)
    for output in range(len(required)):
        node = network.outputs[output] >> 1
        deadlines[node] = min(deadlines[node], required[output] + slack)
    return deadlines


@inline
def window_bounds(
    network: Network, is_inside: NDArray[np.bool_], arrivals: Levels, required: Levels, slack: int
) -> tuple[Levels, Levels]:
    """Return when each node arrives, and by when the outside needs it.

    Only a leaf that depends on the window is held to its time. The window has all other slack.
    """
    gates, first, nodes = network.gates, network.first, len(network.gates)
    levels, times = levels_of(network, arrivals), times_of(network, arrivals, required, slack)
    deadlines = _deadlines_at_outputs(network, required, slack)
    is_downstream, is_held = is_inside.copy(), np.zeros(nodes, np.bool_)
    for node in range(first, nodes):
        for source in (gates[node, 0] >> 1, gates[node, 1] >> 1):
            is_downstream[node] |= is_downstream[source]
            if is_inside[node] and is_downstream[source] and not is_inside[source]:
                is_held[source], levels[source] = True, times[source]
    for node in range(nodes - 1, first - 1, -1):
        if not is_inside[node]:
            deadline = min(deadlines[node], times[node]) if is_held[node] else deadlines[node]
            for source in (gates[node, 0] >> 1, gates[node, 1] >> 1):
                deadlines[source] = min(deadlines[source], deadline - 1)
    return levels, deadlines
