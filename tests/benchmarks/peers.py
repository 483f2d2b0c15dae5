"""Other systems, each used in its ordinary way."""

import itertools
import random
import time

from deap import algorithms, base, gp, tools

from ..reference import GATES


class Lowest(base.Fitness):
    weights = (-1.0,)


class Tree(gp.PrimitiveTree):
    def __init__(self, nodes):
        super().__init__(nodes)
        self.fitness = Lowest()


def deap_parity():
    """Evaluations a second of DEAP's own tree GP on parity-6, with the 16 gates."""
    random.seed(0)
    primitives = gp.PrimitiveSet("main", 6)
    for name, gate in GATES.items():
        table = [[gate(a, b) for b in (0, 1)] for a in (0, 1)]
        primitives.addPrimitive(lambda a, b, table=table: table[a][b], 2, name=f"gate_{name}")
    rows = [(row, 1 - sum(row) % 2) for row in itertools.product((0, 1), repeat=6)]

    def evaluate(tree):
        circuit = gp.compile(tree, primitives)
        return (sum(circuit(*row) != answer for row, answer in rows),)

    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutNodeReplacement, pset=primitives)
    toolbox.decorate("mate", gp.staticLimit(lambda tree: tree.height, 17))
    population = [Tree(gp.genHalfAndHalf(primitives, 1, 4)) for _ in range(100)]
    start = time.process_time()
    _, logbook = algorithms.eaSimple(population, toolbox, 0.9, 0.1, 50, verbose=False)
    return sum(logbook.select("nevals")) / (time.process_time() - start)
