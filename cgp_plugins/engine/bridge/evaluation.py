"""The adapter of a task's own fitness."""

from typing import Any

import numpy as np
from numba.core.types import float64, void
from numpy.typing import NDArray

from ...api import signatures
from ...api.code import depth_of
from ...api.genome import Genome
from ...api.individual import Individual
from ...api.members import Members
from ...api.optimizer import Toolbox
from ...api.problem import Task
from ...api.signatures import UNSCORED
from ...api.validation import admit, decode_checked
from ...kernels.intrinsics import popcount
from ...kernels.kernel import BoundKernel, CompiledKernel, inline, kernel
from ...kernels.lazy import lazy
from ...kernels.state import State
from ...kernels.stream import STREAM, Stream, current_stream, random_word
from ..custom.problem import CustomTask, calls_python
from .deap_operators import Adapter
from .size_limit import TOO_LARGE_IN_A_CASE, is_too_large, limited, objectives_over_limit


class Evaluate(Adapter):
    """Return an individual's objectives on the training rows, as a tuple."""

    def __init__(self, toolbox: Toolbox) -> None:
        super().__init__(toolbox, None)
        self.task: Task = toolbox.task
        self.has_kernel = self.representation.has_kernels and not calls_python(self.task)
        self.max_size = toolbox.max_size
        self.calls = 0

    @lazy
    def _interpreter(self) -> BoundKernel:
        representation = self.representation
        return self.task.interpreter(representation.primitives, representation.kernels.code)

    @lazy
    def compiled(self) -> CompiledKernel:
        kernels, measures = self.representation.kernels, self.task.objectives.measures
        bound = _evaluate.bind(
            kernels=kernels,
            score=CompiledKernel(self._interpreter, signatures.SCORE),
            is_depth=np.array([name == "depth" for name in measures], bool),
            depths=np.zeros(kernels.code.inputs + len(kernels.code.function), np.int64),
        )
        evaluate = CompiledKernel(bound, signatures.EVALUATE)
        return limited(evaluate, self.representation, self.max_size)

    @lazy
    def _scores(self) -> Members:
        others = self.task.objectives.own + len(self.task.objectives.measures) - 1
        return Members(1, 0, other_objectives=others)

    @lazy
    def _call(self) -> Any:
        return self._through(_evaluate_genes, float64(signatures.GENES), scores=self._scores)

    @lazy
    def _draw_noise(self) -> Any:
        return CompiledKernel(_noise_kernel.bind(self.representation.kernels), void(STREAM)).call

    def __call__(self, individual: Individual) -> tuple[float, ...]:
        self.calls += 1
        if self.representation.is_exact:
            if is_too_large(individual, self.max_size):
                return objectives_over_limit(individual.size, self.task.objectives.total)
            return self._exactly(self.representation.genes_of(individual))
        with self.representation.lock:
            if self.task.is_noisy:
                self._draw_noise(current_stream())
            fitness = self._call(self.representation.genes_of(individual))
            others = self._scores.other_objectives
            return (fitness, *others[0].tolist()) if others.size else (fitness,)

    def _exactly(self, genes: NDArray[np.int32]) -> tuple[float, ...]:
        program = self.representation.program(genes)
        measures = {"size": self.representation.size(genes), "depth": program.depth}
        others = (float(measures[name]) for name in self.task.objectives.measures)
        fitness = self.task.fitness(program, self.task.train)
        return self.task.in_search(fitness, measures["size"]), *others

    def case_errors(self, individual: Individual) -> tuple[float, ...]:
        """Return the error on each training row in float64, as DEAP's lexicase takes them."""
        errors = self._errors_of(individual)
        if is_too_large(individual, self.max_size):
            return (TOO_LARGE_IN_A_CASE * individual.size,) * len(errors)
        return tuple(errors.tolist())

    def _errors_of(self, individual: Individual) -> NDArray[np.float64]:
        if isinstance(self.task, CustomTask) and self.task.case_count:
            with self.representation.lock:
                self(individual)
                return self._interpreter.state.results.copy()
        program = self.representation.program(self.representation.genes_of(individual))
        return self.task.case_errors(program)


@inline
def draw_noise(kernels: State, rng: Stream) -> None:
    kernels.code.noise.word = random_word(rng)


_noise_kernel = kernel(draw_noise)


@kernel(boundscheck=False)
def _evaluate(state: State, genome: Genome, members: Members, row: int, cutoff: float) -> None:
    code, at, errors = state.kernels.code, np.uint64(row), 0
    decode_checked(state.kernels, genome)
    members.size[at] = code.size if genome.needs_size else -1
    first = members.other_objectives.shape[1] - len(state.is_depth)
    for measure in range(len(state.is_depth) if first >= 0 else 0):
        value = depth_of(code, state.depths) if state.is_depth[measure] else code.size
        members.other_objectives[at, first + measure] = value
    if cutoff > UNSCORED or len(members.cases):
        members.fitness[at] = state.score(
            code, cutoff if cutoff > UNSCORED else np.inf, members, row
        )
    for word in range(len(members.cases)):
        errors += popcount(members.cases[word] ^ members.passed[at, word])
    members.errors[at] = errors


@kernel(boundscheck=False)
def _evaluate_genes(state: State, genes: NDArray[np.int32]) -> float:
    admit(state.kernels, state.kernels.genome, genes)
    state.operator(state.kernels.genome, state.scores, 0, np.inf)
    return state.scores.fitness[0]
