"""Boolean GP as a DEAP user writes it, with the operators of Fieldsend and Moraglio's paper."""

import itertools
import random
from typing import NamedTuple

from deap import base, gp

from cgp_plugins import ea_steady_state, make_replacement

MAX_NODES, INITIAL_DEPTH, POINT_RATE = 10_000, 10, 0.05


class Errors(base.Fitness):
    weights = (-1.0,)


class Tree(gp.PrimitiveTree):
    def __init__(self, content):
        super().__init__(content)
        self.fitness = Errors()


def _parity(row):
    return sum(row) % 2 == 0


def _majority(row):
    return 2 * sum(row) > len(row)


def _comparator(row):
    return row[: len(row) // 2] == row[len(row) // 2 :]


def _multiplexer(row):
    lines = 2 ** (len(row).bit_length() - 1)
    return row[sum(bit << place for place, bit in enumerate(row[lines:]))]


FAMILIES = {
    "parity": _parity,
    "majority": _majority,
    "comparator": _comparator,
    "multiplexer": _multiplexer,
}


def _gate(table):
    """Bit a + 2b of the table is its result. It works on all the bits of two integers at once."""
    none, only_a, only_b, both = (-(table >> place & 1) for place in range(4))
    return lambda a, b: none & ~a & ~b | only_a & a & ~b | only_b & ~a & b | both & a & b


class Circuit:
    def __init__(self, name):
        family, size = name.split("-")
        inputs = int(size) + (int(size).bit_length() - 1 if family == "multiplexer" else 0)
        self.rows = list(itertools.product((0, 1), repeat=inputs))
        self.wanted = [int(FAMILIES[family](row)) for row in self.rows]
        self.pset = gp.PrimitiveSet("MAIN", inputs)
        for table in range(16):
            self.pset.addPrimitive(_gate(table), 2, f"gate{table}")
        self.gates, self.leaves = self.pset.primitives[object], self.pset.terminals[object]
        columns = [*zip(*self.rows, strict=True), self.wanted]
        *packed, self._packed_wanted = (int("".join(map(str, each)), 2) for each in columns)
        self._packed = dict(zip(self.pset.arguments, packed, strict=True))

    def errors_by_row(self, tree):
        """The usual way, as in DEAP's own examples."""
        function = gp.compile(tree, self.pset)
        return [function(*row) & 1 != bit for row, bit in zip(self.rows, self.wanted, strict=True)]

    def errors_at_once(self, tree):
        """The same, much sooner, and for trees that are too deep for `gp.compile`."""
        stack, context = [], self.pset.context
        for node in reversed(tree):
            if node.arity:
                stack.append(context[node.name](stack.pop(), stack.pop()))
            else:
                stack.append(self._packed[node.name])
        wrong = (stack[0] ^ self._packed_wanted) % 2 ** len(self.rows)
        return [bit == "1" for bit in f"{wrong:0{len(self.rows)}b}"]

    def grown(self, level=1):
        if level > 1 and (level == INITIAL_DEPTH or random.random() < 0.5):
            return [random.choice(self.leaves)]
        return [random.choice(self.gates), *self.grown(level + 1), *self.grown(level + 1)]

    def population(self, size):
        return [Tree(self.grown()) for _ in range(size)]

    def point_mutation(self, tree):
        places = [place for place in range(len(tree)) if random.random() < POINT_RATE]
        for place in places or [random.randrange(len(tree))]:
            peers = self.gates if tree[place].arity else self.leaves
            tree[place] = random.choice([peer for peer in peers if peer is not tree[place]])
        return (tree,)

    def toolbox(self, scheme):
        toolbox = base.Toolbox()
        toolbox.register("clone", Tree)
        toolbox.register("mate", subtree_crossover)
        toolbox.register("mutate", self.point_mutation)
        toolbox.register("select", binary_tournament)
        toolbox.register("case_errors", self.errors_at_once)
        toolbox.register("replace", make_replacement(scheme))
        return toolbox


def subtree_crossover(child, donor):
    """Unlike `gp.cxOnePoint`, it may cut at the root."""
    while True:
        cut, graft = (tree.searchSubtree(random.randrange(len(tree))) for tree in (child, donor))
        nodes = [*child[: cut.start], *donor[graft], *child[cut.stop :]]
        if len(nodes) <= MAX_NODES:
            return Tree(nodes), donor


def binary_tournament(pool, k):
    """Unlike `tools.selTournament`, it has two different contestants."""
    return [max(random.sample(pool, 2), key=lambda each: each.fitness.wvalues) for _ in range(k)]


class Outcome(NamedTuple):
    evaluations: int
    solved: bool


def is_solution(tree):
    return tree.fitness.values == (0,)


def run_cell(cell, seed, cap):
    """Make one run of a cell of `published.tree_cells`."""
    random.seed(seed)
    circuit, size = Circuit(cell.problem), int(cell.settings["population"])
    toolbox = circuit.toolbox(cell.settings["replacement"])
    population, logbook = ea_steady_state(
        circuit.population(size), toolbox, 0.9, cap // size - 1, until=is_solution
    )
    return Outcome(sum(logbook.select("nevals")), any(map(is_solution, population)))
