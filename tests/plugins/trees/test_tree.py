import numpy as np
import pytest

from cgp_plugins import ContractError, Individual, make_toolbox
from tests.reference import REAL, run_tree, wrong_bits


def trees(problem="parity-4", **settings):
    return make_toolbox(problem, representation="tree", **settings)


def depth(genes):
    depths = []
    for gene in reversed(genes):
        depths.append(1 + max(depths.pop(), depths.pop()) if gene < 16 else 1)
    return depths[0]


def subtrees(genes):
    for start in range(len(genes)):
        missing = 1 + np.cumsum([1 if gene < 16 else -1 for gene in genes[start:]])
        yield start, start + 1 + int(np.argmax(missing == 0))


def test_new_trees_have_a_gate_at_the_root_and_at_most_ten_levels():
    population = trees().population(n=4000)
    assert all(tree[0] < 16 for tree in population)
    assert max(depth(list(tree)) for tree in population) == 10
    assert np.mean([len(tree) == 3 for tree in population]) == pytest.approx(1 / 4, abs=0.025)


def test_no_tree_outgrows_its_limit():
    toolbox = trees(max_nodes=8)
    population = toolbox.population(n=400)
    for pair in zip(population[:100], population[100:200], strict=True):
        toolbox.mate(*pair)
    assert max(tree.size for tree in population) == 7


def test_crossover_makes_every_graft_and_nothing_else():
    toolbox = trees()
    parents = [0, 16, 1, 17, 18], [2, 3, 19, 16, 17]
    made = [
        toolbox.mate(*(Individual(toolbox.representation, p) for p in parents)) for _ in range(500)
    ]
    for child, (own, other) in enumerate([parents, parents[::-1]]):
        possible = {
            (*own[:cut], *other[start:end], *own[rest:])
            for cut, rest in subtrees(own)
            for start, end in subtrees(other)
        }
        assert {tuple(children[child]) for children in made} == possible


def test_point_mutation_keeps_the_shape_and_changes_at_least_one_node():
    toolbox = trees(mutation="point")
    parent = Individual(toolbox.representation, [0, 16] * 10 + [17])
    children = np.array([list(toolbox.mutate(toolbox.clone(parent))[0]) for _ in range(4000)])
    changes = (children != parent.genes).sum(axis=1)
    assert ((children < 16) == (parent.genes < 16)).all()
    assert changes.min() == 1
    assert changes.mean() == pytest.approx(21 * 0.05 + 0.95**21, rel=0.04)


def test_a_mutation_with_nothing_to_change_returns():
    toolbox = trees("parity-1", functions="nand", mutation="point")
    assert list(toolbox.mutate(Individual(toolbox.representation, [0, 1, 1]))[0]) == [0, 1, 1]


@pytest.mark.parametrize("genes", [[4, 16] * 4999 + [17], [4] * 4999 + [16, 17] * 2500], ids=len)
def test_the_deepest_trees_evaluate_and_print(genes):
    toolbox = trees("parity-2")
    tree = Individual(toolbox.representation, genes)
    assert toolbox.evaluate(tree) == (wrong_bits(tree, "parity-2"),)
    assert str(tree).count("xor(") == 4999


def test_trees_also_take_real_functions():
    toolbox = trees("pagie-1", functions="add,sub,mul,tanh,negate")
    names, x = ["add", "sub", "mul", "tanh", "negate"], toolbox.task.train.x[:5]
    for tree in toolbox.population(n=50):
        toolbox.mutate(tree)
        expected = [run_tree(list(tree), names, row, REAL) for row in x]
        np.testing.assert_allclose(tree.program(x), expected, atol=1e-9)


@pytest.mark.parametrize("genes", [[0, 16], [16, 17], [0, 16, 20], [-1], [0, 16] * 5001])
def test_an_invalid_tree_is_an_error(genes):
    toolbox = trees()
    with pytest.raises(ContractError, match="genome"):
        toolbox.evaluate(Individual(toolbox.representation, genes))
