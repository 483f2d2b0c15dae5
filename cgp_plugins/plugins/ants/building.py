"""How an ant builds a whole genome, with a plugin's heuristic or without."""

from collections.abc import Callable

from numba.core.types import float64, int64

from cgp_plugins.api import ContractError
from cgp_plugins.compiled import (
    BoundKernel,
    Callback,
    CompiledKernel,
    Genome,
    Scratch,
    State,
    Stream,
    call_python,
    genomes,
    kernel,
    signatures,
    uniform,
)

from .colony_state import ColonyState
from .draw import draw
from .trails import write_key

# (the genome so far, the first gene of the choice that has just been written) -> from 0 to 1
HEURISTIC = float64(signatures.GENOME, int64)
Heuristic = BoundKernel | Callable[[Genome, int], float]
# A heuristic may refuse every choice, as one that wants no inputs does in the first node.
_MOST_REFUSALS = 1000


@kernel(boundscheck=False)
def build_whole(colony: ColonyState, genome: Genome, rng: Stream) -> None:
    genome.length = len(genome.genes)
    for row in range(len(colony.trails.base)):
        write_key(colony.trails, row, draw(colony.trails, row, rng), genome.genes)


def with_heuristic(colony: ColonyState, heuristic: Heuristic) -> BoundKernel:
    genome = Genome(len(colony.leader.genes))
    genome.length = len(genome.genes)
    if isinstance(heuristic, BoundKernel):
        bound = heuristic
    else:
        # A callback would take None for 0.
        weigh = Callback(lambda gene: float(heuristic(genome, gene)))
        bound = _in_python.bind(Scratch(weigh=weigh))
    return _build.bind(colony=colony, heuristic=CompiledKernel(bound, HEURISTIC), genome=genome)


@kernel(boundscheck=False)
def _build(state: State, genome: Genome, rng: Stream) -> None:
    """Keeping a draw with the heuristic as its chance multiplies each weight by that."""
    trails, own = state.colony.trails, state.genome
    for row in range(len(trails.base)):
        for _ in range(_MOST_REFUSALS):
            write_key(trails, row, draw(trails, row, rng), own.genes)
            weight = state.heuristic(own, trails.gene[row])
            if not 0 <= weight <= 1:
                raise ContractError("a heuristic must return a number from 0 to 1")
            if weight == 1 or uniform(rng) < weight:
                break
    genomes.load(genome, own.genes, own.length)


@kernel
def _in_python(state: State, genome: Genome, gene: int) -> float:
    return call_python(state.weigh, gene)
