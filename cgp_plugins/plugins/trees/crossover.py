"""Subtree crossover (Fieldsend and Moraglio, section 2.1)."""

from cgp_plugins.api import Component, Toolbox, require
from cgp_plugins.compiled import BoundKernel, Genome, State, Stream, below, kernel, low_level

from .genome import Tree
from .nodes import depth_left, depths, subtree_end


@kernel(boundscheck=False)
def _subtree(tree: State, child: Genome, donor: Genome, rng: Stream) -> None:
    while True:
        cut, graft = below(rng, child.length), below(rng, donor.length)
        rest = subtree_end(tree, child, cut)
        grafted, kept = subtree_end(tree, donor, graft) - graft, child.length - rest
        if cut + grafted + kept > len(child.genes):
            continue
        if not tree.limits_depth:
            break
        if depths(tree, donor, graft, graft + grafted)[1] <= depth_left(tree, child, cut):
            break
    low_level.copy(child.genes[rest:], child.genes[cut + grafted :], kept)
    low_level.copy(donor.genes[graft:], child.genes[cut:], grafted)
    child.length = cut + grafted + kept


def subtree(toolbox: Toolbox) -> BoundKernel:
    return _subtree.bind(require(toolbox, Tree, "Subtree crossover").state)


SUBTREE_CROSSOVER = Component(
    "subtree", subtree, "put a subtree of the other parent in place of one"
)
