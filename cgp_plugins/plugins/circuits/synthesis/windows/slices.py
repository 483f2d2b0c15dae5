"""Cut a large netlist into slices that can be shrunk at the same time, and join them again.

A slice is a run of gates in their order, so no two depend on each other both ways.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import typeof
from numpy.typing import NDArray

from cgp_plugins.compiled import CompiledKernel, Kernel, State, Stream, kernel

from ..annealing import Genes
from .network import Network, Part, cut_out, from_genes, spliced, tidied, to_genes
from .schedule import lateness_of, times_of
from .shrinking import Slice


def tidy(network: Network, has_xor: bool, rng: Stream) -> Network:
    return _call(_tidied, network, network, has_xor, rng)


def depth_of(network: Network) -> int:
    return _call(_depth_of, 0, network)


def schedule(network: Network, deadline: int) -> NDArray[np.int64]:
    return _call(_times_of, np.zeros(0, np.int64), network, deadline)


def cut_slice(
    network: Network, start: int, end: int, times: NDArray[np.int64]
) -> tuple[Part, Slice]:
    is_inside = np.zeros(len(network.gates), bool)
    is_inside[start:end] = True
    part = _call(_cut_out, Part(network, times, times), network, is_inside)
    return part, Slice(to_genes(part.network), times[part.leaves], times[part.roots])


def with_slice(network: Network, part: Part, genes: Genes) -> Network:
    """The other slices keep their nodes until the netlist is tidied."""
    new = from_genes(genes, len(part.leaves), len(part.roots))
    return _call(_spliced, network, network, part.leaves, part.roots, new)


def _call(function: Kernel, like_result: Any, *arguments: Any) -> Any:
    return _compiled(function, typeof(like_result)(*map(typeof, arguments)))(*arguments)


@cache
def _compiled(function: Kernel, signature: Any) -> Callable[..., Any]:
    return CompiledKernel(function.bind(), signature).call


@kernel(boundscheck=False)
def _tidied(state: State, network: Network, has_xor: bool, rng: Stream) -> Network:
    return tidied(network, has_xor, rng)


@kernel(boundscheck=False)
def _depth_of(state: State, network: Network) -> int:
    zeros = np.zeros(max(network.first, len(network.outputs)), np.int64)
    return lateness_of(network, zeros, zeros[: len(network.outputs)])


@kernel(boundscheck=False)
def _times_of(state: State, network: Network, deadline: int) -> NDArray[np.int64]:
    zeros = np.zeros(max(network.first, len(network.outputs)), np.int64)
    return times_of(network, zeros, zeros[: len(network.outputs)], deadline)


@kernel(boundscheck=False)
def _cut_out(state: State, network: Network, is_inside: Any) -> Part:
    return cut_out(network, is_inside)


@kernel(boundscheck=False)
def _spliced(state: State, network: Network, leaves: Any, roots: Any, new: Network) -> Network:
    return spliced(network, leaves, roots, new)
