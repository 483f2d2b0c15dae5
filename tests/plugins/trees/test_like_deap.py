"""The shapes that our operators make, against those of DEAP's own."""

import random
from collections import Counter
from functools import partial

import pytest
from deap import gp
from scipy.stats import chi2_contingency

from cgp_plugins import Individual, make_toolbox
from cgp_plugins.kernels.stream import seeded

ARITIES = {"add": 2, "mul": 2, "sin": 1, "if": 3}
DRAWS = 3000
PSET = gp.PrimitiveSet("main", 2)
for _name, _arity in ARITIES.items():
    PSET.addPrimitive(max, _arity, _name)
PSET.addEphemeralConstant("any_number", random.random)
# add(sin(x), mul(y, add(x, y)))
PARENT = [0, 2, 4, 1, 5, 0, 4, 5]


@pytest.fixture(autouse=True)
def _seed():
    with seeded(0):
        random.seed(0)
        yield


def trees(**settings):
    settings = {"max_nodes": 10_000, "constants": 1, "functions": list(ARITIES)} | settings
    return make_toolbox("pagie-1", representation="tree", **settings)


def in_deap(genes):
    nodes = [PSET.mapping[name] for name in (*ARITIES, "ARG0", "ARG1")]
    return gp.PrimitiveTree(
        nodes[gene] if gene < len(nodes) else PSET.mapping["any_number"]() for gene in genes
    )


def assert_alike(ours, theirs):
    measures = [
        lambda tree: tree.height,
        lambda tree: len(tree) if len(tree) < 16 else 16 * len(tree).bit_length(),
        lambda tree: tree[-1].name,
    ]
    for measure in measures:
        counts = [Counter(map(measure, side)) for side in (ours, theirs)]
        common = [key for key, count in (counts[0] + counts[1]).items() if count >= 10]
        assert chi2_contingency([[side[key] for key in common] for side in counts]).pvalue > 1e-3


def mutants(toolbox, genes):
    parent = Individual(toolbox.representation, genes)
    return [toolbox.mutate(toolbox.clone(parent))[0] for _ in range(DRAWS)]


@pytest.mark.parametrize(("least", "most"), [(2, 5), (0, 2)])
def test_ramped_half_and_half(least, most):
    toolbox = trees(initial="ramped", min_initial_depth=least, max_initial_depth=most)
    theirs = [gp.PrimitiveTree(gp.genHalfAndHalf(PSET, least, most)) for _ in range(DRAWS)]
    assert_alike(list(map(in_deap, toolbox.population(n=DRAWS))), theirs)


def test_subtree_mutation():
    expr = partial(gp.genHalfAndHalf, min_=0, max_=3)
    theirs = [gp.mutUniform(in_deap(PARENT), expr, PSET)[0] for _ in range(DRAWS)]
    assert_alike(list(map(in_deap, mutants(trees(mutation="subtree"), PARENT))), theirs)


def test_hoist_lifts_each_subtree_below_each_function():
    tree, expected = in_deap(PARENT), Counter()
    functions = [tree.searchSubtree(at) for at, node in enumerate(tree) if node.arity]
    for outer in functions:
        below = range(outer.start + 1, outer.stop)
        for inner in map(tree.searchSubtree, below):
            child = (*PARENT[: outer.start], *PARENT[inner], *PARENT[outer.stop :])
            expected[child] += 1 / len(functions) / len(below)
    toolbox = trees(mutation="hoist")
    made = Counter(map(tuple, mutants(toolbox, PARENT)))
    assert {child: count / DRAWS for child, count in made.items()} == pytest.approx(
        dict(expected), abs=0.03
    )
    assert list(toolbox.mutate(Individual(toolbox.representation, [4]))[0]) == [4]


@pytest.mark.parametrize("initial", ["grow", "ramped"])
@pytest.mark.parametrize(("max_depth", "max_nodes"), [(1, 100), (4, 1000), (5, 12)])
def test_the_limits_are_reached_and_kept(initial, max_depth, max_nodes):
    toolbox = trees(initial=initial, max_depth=max_depth, max_nodes=max_nodes, mutation="mixed")
    population = toolbox.population(n=200)
    seen = list(map(in_deap, population))
    for first, second in zip(population[:100] * 4, population[100:] * 4, strict=True):
        seen += map(in_deap, toolbox.mate(first, second))
        seen += map(in_deap, toolbox.mutate(first))
    assert max(tree.height for tree in seen) == max_depth
    assert max(map(len, seen)) <= max_nodes
