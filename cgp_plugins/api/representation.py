"""A representation: how to make genomes, and what program each one means."""

from collections.abc import Callable, Sequence
from threading import RLock
from typing import Any, SupportsIndex, cast

import numpy as np
from numba.core.types import void
from numpy.typing import ArrayLike, NDArray

from ..errors import ContractError, InputError
from ..kernels.arrays import copy
from ..kernels.callback import Callback, call_python
from ..kernels.kernel import BoundKernel, CompiledKernel, kernel
from ..kernels.lazy import Lazy, lazy
from ..kernels.state import Scratch, State
from ..kernels.stream import Stream, current_stream
from ..models.affine import Affine
from ..models.model import Model, plain_model
from ..models.program import Constant, Program
from . import signatures
from .code import MAX_AFFINES, Affines, Code, Primitives
from .genome import Genome
from .individual import Individual
from .members import Members
from .problem import Task
from .validation import admit, decode_checked


class Representation(Lazy):
    """A kind of genome: how to make one at random, and what program it means.

    Genomes have at most `capacity` genes, and decode to at most `max_steps` steps. A subclass
    defines `random_genes` and `translate` in plain Python, or `create` and `decode` as kernels.
    """

    name = "unnamed"
    constants = 0
    max_arity = 2
    """The most arguments that it can give a function. A subclass may raise this to 3."""
    complete: Callable[[Program], Program] | None = None
    """Adds the steps of linear scaling to an individual's `program`, for a user's `evaluate`."""
    affines: tuple[Affine, ...] = ()
    """Those that starts have brought. They are only added to, so a gene keeps its meaning."""
    is_exact = False
    """Whether its programs are scored in float64 alone, without its kernels."""
    checks_own_code = False
    """Whether `decode` refuses every invalid genome itself, which spares checking its code."""
    columns: tuple[Any, ...] = ()
    """The inputs and the targets of its task."""
    weights: tuple[float, ...] = (-1.0,)
    """Those of a new individual's fitness, one for each objective of its task."""
    _needs_rows = False

    def __init__(self, primitives: Primitives, capacity: int, max_steps: int) -> None:
        self.primitives, self.capacity, self.max_steps = primitives, capacity, max_steps

    @property
    def arguments(self) -> dict[str, Any] | None:
        """The keywords that make it again, if its class is an installed component's `build`.

        Pickles then hold those and the component's name, in place of its class and attributes.
        """
        return None

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # Older protocols skip `__new__`, which makes the cache that a pickle leaves out.
        return super().__reduce_ex__(max(int(protocol), 2))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_scratch"}

    # A subclass defines either these two, in plain Python,

    def random_genes(self) -> ArrayLike:
        raise NotImplementedError

    def translate(self, genes: list[int]) -> tuple[Sequence[Sequence[int]], Sequence[int]]:
        """Return the steps, each as (function, left, right), and the value of each output.

        A function of three arguments has its third after those.
        """
        raise NotImplementedError

    # or these two, and then its runs can be compiled.

    def create(self) -> BoundKernel:
        """Return a kernel of (genome, rng) that sets the genes and the length at random."""
        return _do_nothing.bind()

    def decode(self) -> BoundKernel:
        """Return a kernel of (genome, code) that writes the genome's program."""
        genes = np.zeros(self.capacity, np.int32)

        def write(length: int) -> None:
            self.kernels.code.write(*self.translate(genes[:length].tolist()))

        return _translate.bind(genes=genes, write=Callback(write))

    @property
    def has_kernels(self) -> bool:
        return type(self).decode is not Representation.decode

    def mark_active(self) -> BoundKernel:
        """Return a kernel of (genome) that fills `genome.active`. By default every gene is."""
        return _leave_all_active.bind()

    def is_valid(self) -> BoundKernel:
        """Return a kernel of (genome) that checks all its genes, the inactive ones too."""
        return _accept_all.bind()

    # A representation that can start from a model or a formula defines the first of these.

    def genes_for(self, program: Program) -> ArrayLike:
        """Return genes that compute a program of its own functions, constants and affines."""
        raise InputError(f"The representation {self.name} can start only from its own individuals.")

    def can_evolve(self, constant: float) -> bool:
        """Whether a gene of one of its `constants` holds that number exactly."""
        return False

    def function_number(self, function: Any) -> int:
        functions = self.primitives.functions
        if isinstance(function, Constant):
            function = Affine(0, function.value)
        if not isinstance(function, Affine):
            return functions.index(function)
        if function not in self.affines:
            self.set_affines((*self.affines, function))
        return len(functions) + self.affines.index(function)

    def set_affines(self, affines: tuple[Affine, ...]) -> None:
        if len(affines) > MAX_AFFINES:
            raise InputError(f"A toolbox's starts may bring {MAX_AFFINES:,} numbers in all.")
        self.affines = affines
        self.affine_table.set(affines)

    @property
    def numbers(self) -> NDArray[np.float64]:
        """Constants that its code computes as steps, as the affines from `MAX_AFFINES` on."""
        return np.empty(0)

    @lazy
    def affine_table(self) -> Affines:
        table = Affines(self.numbers)
        table.set(self.affines)
        return table

    @lazy
    def kernels(self) -> State:
        """The compiled kernels, with the genome and the code on which calls from Python work."""
        return Scratch(
            create=CompiledKernel(self.create(), signatures.CREATE),
            decode=CompiledKernel(self.decode(), signatures.DECODE),
            mark_active=CompiledKernel(self.mark_active(), signatures.MARK_ACTIVE),
            is_valid=CompiledKernel(self.is_valid(), signatures.IS_VALID),
            checks_own_code=self.checks_own_code,
            genome=Genome(self.capacity),
            code=Code(self.primitives, self.max_steps, self.constants, self.affine_table),
        )

    @lazy
    def lock(self) -> RLock:
        """Held while that genome and code are in use, since a `map` may evaluate in threads."""
        return RLock()

    def prepare(self) -> None:
        """Compile now, and not on first use."""
        _ = self._reader

    def individual(self) -> Individual:
        """Return a random individual."""
        if self.has_kernels:
            return self.made_by(self.kernels.create, current_stream())
        return Individual(self, self.random_genes())

    def made_by(self, create: CompiledKernel, rng: Stream) -> Individual:
        genome = self.kernels.genome
        create.call(genome, rng)
        return Individual(self, genome.genes[: genome.length])

    def individuals(self, table: Members) -> list[Individual]:
        made = [Individual(self, table.genes[at, : table.lengths[at]]) for at in range(table.count)]
        for row, individual in enumerate(made):
            individual.fitness.values = table.objectives_in(row)
        return made

    def genes_of(self, individual: Individual) -> NDArray[np.int32]:
        """Return an individual's genes, unless they would mean another program here."""
        theirs = cast(Representation, individual.representation)
        if theirs is not self and not self.reads_as(theirs):
            names, own_names = theirs._layout[0], self._layout[0]
            is_same = names == own_names[: len(names)]
            is_same &= theirs.affines == self.affines[: len(theirs.affines)]
            if not is_same or theirs._text(individual.genes) != self._text(individual.genes):
                raise InputError(
                    "This individual is from a toolbox with other functions, inputs or starts, "
                    "and its genes would mean something else here. It has "
                    f"{theirs.summary}, and this toolbox has {self.summary}. Make both with the "
                    "same settings."
                )
        return as_genes(individual.genes)

    def reads_as(self, other: "Representation") -> bool:
        """Whether every genome of the other means the same here."""
        return other._layout == self._layout and other.affines == self.affines[: len(other.affines)]

    @lazy
    def _layout(self) -> tuple[Any, ...]:
        # By name, since a function that was pickled is a copy.
        inputs, outputs, functions = self.primitives
        names = [(each.name, getattr(each.exact, "__module__", None)) for each in functions]
        terminals = self.primitives.constants
        return names, inputs, outputs, self.constants, self.name, self.capacity, terminals

    @property
    def summary(self) -> str:
        """What its genes' meaning depends on, for the error that refuses a foreign individual."""
        names, inputs, outputs, constants, *_ = self._layout
        counts = f"{inputs} inputs, {outputs} outputs and {constants} constants"
        return f"the functions {','.join(name for name, _ in names)}, {counts}"

    def _text(self, genes: Any) -> str | None:
        try:
            return str(plain_model(self.program(genes)))
        except ContractError:  # These genes mean nothing here.
            return None

    def program(self, genes: Any) -> Program:
        with self.lock:
            self.read(genes)
            return self.kernels.code.program(self.primitives.functions)

    def serve(self, task: Task) -> None:
        """Keep what it takes to make a model of an individual. The rows stay out of a pickle."""
        self._scratch["task"] = needed = task.for_models()
        self.columns, self._needs_rows = (task.inputs, task.targets), needed is not None
        self.weights = (-1.0,) * task.objectives.total

    def model(self, genes: Any) -> Model:
        if task := self._scratch.get("task"):
            return task.model(self.program(genes))
        if self._needs_rows or not self.columns:
            raise InputError(
                "This individual's model is fitted to its toolbox's rows, which a pickle leaves "
                "out. Save models, or pass it to evolve as `start`, with max_evaluations=1."
            )
        return Model(self.program(genes), *self.columns)

    def size(self, genes: Any) -> int:
        with self.lock:
            self.read(genes)
            return self.kernels.code.size

    def active_genes(self, genes: Any) -> NDArray[np.bool_]:
        """Say for each gene whether the program depends on it."""
        with self.lock:
            self.read(genes)
            self.kernels.mark_active.call(self.kernels.genome)
            return self.kernels.genome.active[: len(genes)] != 0

    def active_nodes(self, genes: Any) -> NDArray[np.bool_]:
        """Say the same for each node. By default a node is one gene."""
        return self.active_genes(genes)

    def has_same_active_genes(self, parent: Individual, child: Individual) -> bool:
        """Whether a child may keep its parent's fitness, under an optimizer with `skip`."""
        if len(parent) != len(child):
            return False
        return not (self.active_genes(parent.genes) & (parent.genes != child.genes)).any()

    def read(self, genes: Any) -> None:
        """Load an array of genes into `kernels.genome`, and decode it into `kernels.code`."""
        self._reader.call(as_genes(genes))

    @lazy
    def _reader(self) -> CompiledKernel:
        return CompiledKernel(_read.bind(self.kernels), void(signatures.GENES))


def active_nodes(individual: Individual) -> NDArray[np.bool_]:
    """Say for each node of an individual, in order, whether an output depends on it."""
    if not isinstance(individual, Individual):
        raise InputError(
            f"active_nodes takes an individual, such as result.best, not {individual!r:.60}."
        )
    return individual.representation.active_nodes(individual.genes)


def as_genes(genes: Any) -> NDArray[np.int32]:
    return np.ascontiguousarray(genes, np.int32).ravel()


@kernel(boundscheck=False)
def _read(kernels: State, genes: NDArray[np.int32]) -> None:
    admit(kernels, kernels.genome, genes)
    decode_checked(kernels, kernels.genome)


@kernel(boundscheck=False)
def _translate(state: State, genome: Genome, code: Code) -> None:
    copy(genome.genes, state.genes, genome.length)
    call_python(state.write, genome.length)


@kernel
def _do_nothing(state: State, genome: Genome, other: Any) -> None:
    pass


@kernel
def _leave_all_active(state: State, genome: Genome) -> None:
    pass


@kernel
def _accept_all(state: State, genome: Genome) -> bool:
    return True
