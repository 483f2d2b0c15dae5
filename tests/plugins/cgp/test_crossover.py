import numpy as np
import pytest
from deap import algorithms, tools
from scipy.stats import binomtest

from cgp_plugins import InputError, active_nodes, evolve, make_toolbox
from cgp_plugins.testing import check_component
from tests.reference import wrong_bits

NAMES = ["subgraph", "discrete", "uniform"]


def families(name):
    """Yield a child, the parent that it was, and the other."""
    toolbox = make_toolbox("adder-2", "mu-plus-lambda", nodes=40, crossover=name)
    for _ in range(150):
        parents = toolbox.population(n=2)
        first, second = toolbox.mate(*map(toolbox.clone, parents))
        if all(parent.size for parent in parents):
            yield first, *parents
            yield second, *parents[::-1]
        elif name != "uniform":
            assert [first, second] == parents


def active(individual):
    return np.flatnonzero(active_nodes(individual))


def test_uniform_takes_each_gene_from_either_parent_equally():
    taken = []
    for child, own, other in families("uniform"):
        assert ((child.genes == own.genes) | (child.genes == other.genes)).all()
        taken += list((child.genes == other.genes)[own.genes != other.genes])
    assert binomtest(int(sum(taken)), len(taken)).pvalue > 1e-3


def test_discrete_exchanges_the_functions_of_active_nodes_in_order():
    taken, extended = [], 0
    for child, own, other in families("discrete"):
        mine, theirs = 3 * active(own), 3 * active(other)
        last = min(len(mine), len(theirs)) - 1
        changed = np.flatnonzero(child.genes != own.genes)
        assert {*changed} <= {*mine}
        for gene, partner in zip(mine[:last], theirs, strict=False):
            assert child[gene] in (own[gene], other[partner])
            taken += [child[gene] == other[partner]] * (own[gene] != other[partner])
        beyond = np.intersect1d(changed, mine[last:])
        assert len(beyond) <= 1
        assert {*child.genes[beyond]} <= {*other.genes[theirs[last:]]}
        extended += any(beyond > mine[last])
    assert extended
    assert binomtest(sum(taken), len(taken)).pvalue > 1e-3


def is_joined_at(cut, child, own, other):
    front, back = active(own)[active(own) <= cut], active(other)[active(other) > cut]
    rest, alive = 3 * (cut + 1), {*front, *back}
    rewired = rest + np.flatnonzero(child.genes[rest:] != other.genes[rest:])
    joint = 3 * back[0] + 1 if len(front) and len(back) else None
    return (
        child[:rest] == own[:rest]
        and (joint is None or child[joint] == 4 + front[-1])
        and {*active(child)} <= alive
        # Only a connection to a node that is now inactive is redrawn.
        and all(other[gene] - 4 not in {*range(-4, 0), *alive} for gene in {*rewired} - {joint})
        and all(gene >= 120 or (gene % 3 and gene // 3 in back) for gene in rewired)
    )


def test_subgraph_joins_an_active_front_to_an_active_back():
    for child, own, other in families("subgraph"):
        ends = np.array([active(parent)[[0, -1]] for parent in (own, other)])
        cuts = range(ends[:, 0].min(), ends[:, 1].min() + 1)
        assert any(is_joined_at(cut, child, own, other) for cut in cuts)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "optimizer", ["mu-plus-lambda", "mu-comma-lambda", "steady-state", "nsga2"]
)
def test_each_runs_compiled_under_each_optimizer(optimizer, name):
    result, plain = (
        evolve(make_toolbox("adder-2", optimizer, crossover=each), seed=0, max_evaluations=2000)
        for each in (name, None)
    )
    assert result.engine == "compiled"
    assert result.population != plain.population
    assert result.train_fitness == wrong_bits(result.best, "adder-2")


@pytest.mark.parametrize("name", NAMES)
def test_each_keeps_the_contract_and_works_in_ea_simple(name):
    check_component("crossover", name, optimizer="mu-plus-lambda")
    toolbox = make_toolbox("adder-2", "mu-plus-lambda", crossover=name)
    toolbox.register("select", tools.selTournament, tournsize=4)
    statistics = tools.Statistics(lambda member: member.fitness.values[0])
    statistics.register("min", min)
    _, log = algorithms.eaSimple(
        toolbox.population(n=30), toolbox, 0.5, 0.5, 40, statistics, verbose=False
    )
    assert log[-1]["min"] < log[0]["min"]


def test_a_strategy_crosses_only_when_asked_and_then_mutates_too():
    def calls(**settings):
        toolbox, made = (
            make_toolbox("parity-8", "mu-plus-lambda", representation="tree", **settings),
            [],
        )
        for slot in ("mate", "mutate"):
            operator = getattr(toolbox, slot)
            toolbox.register(slot, lambda *them, o=operator: made.append(len(them)) or o(*them))
        evolve(toolbox, seed=0, max_evaluations=1004)
        return made.count(1), made.count(2)

    with pytest.warns(UserWarning, match="mate has no effect"):
        assert calls() == (1000, 0)
    assert calls(crossover="subtree") == (1000, pytest.approx(900, abs=35))
    assert calls(crossover_rate=0.5) == (1000, pytest.approx(500, abs=55))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"crossover": "uniform"}, "two parents"),
        ({"optimizer": "mu-plus-lambda", "mu": 1, "crossover": "uniform"}, "two parents"),
        ({"optimizer": "mu-plus-lambda", "crossover_rate": 0.5}, "has no crossover"),
        ({"optimizer": "nsga2", "representation": "tree", "crossover": "uniform"}, "not on tree"),
    ],
)
def test_what_does_not_fit_is_refused(settings, reason):
    with pytest.raises(InputError, match=reason):
        evolve(make_toolbox("koza-3", **settings))
