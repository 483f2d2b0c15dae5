from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import cgp_plugins
from cgp_plugins import Component, Individual, InputError, evolve, make_toolbox
from cgp_plugins.testing import check_component
from tests.reference import wrong_bits


@pytest.mark.parametrize("nodes", [1, 7, 200, 3000])
@pytest.mark.parametrize("settings", [{}, {"constants": 3, "functions": "add,if,sin"}], ids=str)
def test_it_never_changes_a_programs_values(settings, nodes):
    toolbox = make_toolbox("pagie-1", nodes=nodes, reorder=True, **settings)
    x = np.random.default_rng(0).normal(size=(20, 2))
    for before in toolbox.population(n=20):
        before.fitness.values = toolbox.evaluate(before)
        (after,) = toolbox.reorder(toolbox.clone(before))
        np.testing.assert_array_equal(after.program(x), before.program(x))
        assert (after.size, after.fitness) == (before.size, before.fitness)
        assert after != before or nodes < 200


def test_a_chain_has_one_order():
    toolbox = make_toolbox("koza-3", nodes=500, reorder=True)
    genes = [*(gene for node in range(500) for gene in (node % 14, node, node)), 500]
    assert list(toolbox.reorder(Individual(toolbox.representation, genes))[0]) == genes


def chances(sources, placed=()):
    """Yield each order of the nodes and its chance, by Goldman and Punch's rule."""
    ready = [at for at, own in sources.items() if at not in placed and {*own} <= {*placed}]
    if not ready:
        yield tuple(at - 2 for at in placed if at >= 2), 1
    for pick in ready:
        for order, chance in chances(sources, (*placed, pick)):
            yield order, chance / len(ready)


def test_each_order_is_as_likely_as_in_the_papers_procedure():
    sources = {0: (), 1: (), 2: (0, 0), 3: (0, 1), 4: (2, 1), 5: (1, 1), 6: (4, 3)}
    expected = Counter()
    for order, chance in chances(sources):
        expected[order] += 8000 * chance
    toolbox = make_toolbox("pagie-1", nodes=5, reorder=True)
    # A node's function names it.
    genes = [*(gene for node in range(5) for gene in (node, *sources[node + 2])), 6]
    shuffled = (toolbox.reorder(Individual(toolbox.representation, genes)) for _ in range(8000))
    found = Counter(tuple(each[0][:15:3]) for each in shuffled)
    assert found.keys() == expected.keys()
    assert chisquare([found[order] for order in expected], list(expected.values())).pvalue > 1e-3


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"optimizer": "mu-comma-lambda", "crossover": "subgraph"},
        {"optimizer": "steady-state", "population": 10},
        {"optimizer": "nsga2", "population": 10},
    ],
    ids=str,
)
def test_each_member_is_rewritten_once_a_generation_and_keeps_a_true_score(settings):
    toolbox, calls = make_toolbox("adder-2", reorder=True, **settings), []
    limits = {"seed": 0, "max_generations": 30}
    compiled, shuffle = evolve(toolbox, **limits), toolbox.reorder
    toolbox.register("reorder", lambda member: calls.append(None) or shuffle(member))
    for engine in ("auto", "python"):
        calls.clear()
        assert evolve(toolbox, engine=engine, **limits).population == compiled.population
        assert len(calls) == 30 * len(compiled.population)
    assert compiled.engine == "compiled"
    for member in compiled.population:
        assert member.fitness.values[0] == wrong_bits(member, "adder-2")


def test_what_a_reorder_in_python_notes_on_a_member_stays():
    toolbox = make_toolbox("pagie-1", reorder=True)

    def counted(member, shuffle=toolbox.reorder):
        member.count = getattr(member, "count", 0) + 1
        return shuffle(member)

    toolbox.register("reorder", counted)
    assert evolve(toolbox, seed=0, max_generations=20).population[0].count == 20


def test_a_python_scheme_still_sees_each_members_cases():
    toolbox = make_toolbox("adder-2", "steady-state", population=10, reorder=True)

    def worst(population):
        for member in population:
            assert np.sum(~member.passed) == member.fitness.values[0]
        return max(range(10), key=lambda at: (population[at].fitness.values, -population[at].birth))

    toolbox.register("replace", worst)
    for engine in ("auto", "python"):
        evolve(
            toolbox,
            seed=0,
            max_evaluations=300,
            engine=engine,
            callback=lambda at: not at.population,
        )


def test_the_contract_check_wants_the_program_kept():
    check_component("reorder", "shuffle")
    cgp_plugins.register("reorder", Component("careless", lambda toolbox: toolbox.mutate))
    with pytest.raises(AssertionError, match="program kept"):
        check_component("reorder", "careless")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"levels_back": 10}, "any distance from its sources, which levels_back forbids"),
        ({"representation": "tree"}, "Reorder works on the cgp representation"),
        ({"optimizer": "mmas"}, "has no parents"),
        ({"optimizer": "random"}, "has no parents"),
        ({"reorder": "shufle"}, "Did you mean"),
    ],
)
def test_what_does_not_fit_is_refused(settings, reason):
    with pytest.raises(InputError, match=reason):
        make_toolbox("koza-3", **{"reorder": "true"} | settings)
