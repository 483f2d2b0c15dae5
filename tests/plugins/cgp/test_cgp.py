import numpy as np
import pytest
from scipy.stats import chisquare

import cgp_plugins
from cgp_plugins import ContractError, make_toolbox
from tests.reference import REAL, active_nodes

NAMES = list(REAL)


def changed_genes(toolbox, parent):
    (child,) = toolbox.mutate(toolbox.clone(parent))
    assert child.size == len(active_nodes(list(child), NAMES, 2))
    return np.flatnonzero(child.genes != parent.genes)


def test_random_genes_cover_their_whole_range_and_no_more():
    genes = np.array([list(each) for each in make_toolbox("pagie-1", nodes=3).population(n=500)])
    assert genes.min(axis=0).tolist() == [0] * 10
    assert genes.max(axis=0).tolist() == [13, 1, 1, 13, 2, 2, 13, 3, 3, 4]


@pytest.mark.parametrize("nodes", [1, 61, 62, 63, 300])
def test_size_is_the_number_of_active_nodes(nodes):
    x = np.random.default_rng(0).normal(size=(30, 2))
    toolbox = make_toolbox(cgp_plugins.classification(x, np.arange(30) % 3), nodes=nodes)
    for individual in toolbox.population(n=100):
        assert individual.size == len(active_nodes(list(individual), NAMES, 2, outputs=3))


def test_single_changes_exactly_one_gene_of_an_active_node_or_output_and_any_equally():
    toolbox = make_toolbox("pagie-1", nodes=30)
    parent = max(toolbox.population(n=20), key=lambda individual: individual.size)
    nodes = active_nodes(list(parent), NAMES, 2)
    active = [gene for gene in range(91) if gene // 3 in nodes or gene == 90]
    hits, silent = [], 0
    for _ in range(3000):
        changed = changed_genes(toolbox, parent)
        (hit,) = np.intersect1d(changed, active)
        hits.append(hit)
        silent += len(changed) - 1
    assert chisquare(np.bincount(hits, minlength=91)[active]).pvalue > 1e-3
    # An inactive gene is picked before any active one with the chance 1 / (active + 1).
    assert silent / 3000 == pytest.approx((91 - len(active)) / (len(active) + 1), rel=0.1)


@pytest.mark.parametrize("rate", [0.02, 0.5, 1])
def test_probabilistic_changes_each_gene_at_its_rate(rate):
    toolbox = make_toolbox("pagie-1", nodes=20, mutation="probabilistic", rate=rate)
    parent = toolbox.individual()
    changes = np.concatenate([changed_genes(toolbox, parent) for _ in range(2000)])
    deviation = np.sqrt(2000 * rate * (1 - rate))
    assert np.abs(np.bincount(changes, minlength=61) - 2000 * rate).max() <= 4.5 * deviation


def test_each_kind_of_gene_may_have_a_rate_of_its_own():
    rates = {"function_rate": 0.3, "connection_rate": 0, "output_rate": 0.8}
    toolbox = make_toolbox("pagie-1", nodes=10, constants=2, mutation="probabilistic", **rates)
    parent = toolbox.individual()
    changes = sum(
        toolbox.mutate(toolbox.clone(parent))[0].genes != parent.genes for _ in range(2000)
    )
    expected = np.array([*[0.3, 0, 0] * 10, 0.8, 0.03, 0.03])
    assert (abs(changes - 2000 * expected) <= 4.5 * np.sqrt(2000 * expected * (1 - expected))).all()
    with pytest.raises(cgp_plugins.InputError, match="No gene would ever change"):
        make_toolbox("pagie-1", mutation="probabilistic", **dict.fromkeys(rates, 0))


def test_genes_with_one_possible_value_do_not_stall_a_mutation():
    toolbox = make_toolbox("koza-3", nodes=1, functions="sin")
    parent = toolbox.individual()
    assert toolbox.mutate(toolbox.clone(parent))[0][3] == 1 - parent[3]


@pytest.mark.parametrize("genes", [[0, 0, 1, 1], [14, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0], []])
def test_an_invalid_genome_never_reaches_compiled_code(genes):
    toolbox = make_toolbox("koza-3", nodes=1)
    for operator in (toolbox.evaluate, toolbox.mutate, str):
        with pytest.raises(ContractError, match="genome"):
            operator(cgp_plugins.Individual(toolbox.representation, genes))


def test_a_child_has_the_same_active_genes_if_only_an_idle_node_changed():
    cgp = make_toolbox("parity-2", nodes=2, functions="and,xor").representation
    cgp.prepare()
    parent = cgp_plugins.Individual(cgp, [0, 0, 1, 0, 0, 1, 2])
    assert cgp.has_same_active_genes(parent, cgp_plugins.Individual(cgp, [0, 0, 1, 1, 0, 1, 2]))
    assert not cgp.has_same_active_genes(parent, cgp_plugins.Individual(cgp, [1, 0, 1, 0, 0, 1, 2]))
