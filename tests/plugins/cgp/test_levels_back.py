import numpy as np
import pytest

import cgp_plugins
from cgp_plugins import ContractError, InputError, evolve, make_toolbox
from tests.reference import active_nodes, wrong_bits

NAMES = ["and", "or", "xor", "nand"]
OPERATORS = [
    {"mutation": "single"},
    {"mutation": "probabilistic", "rate": 0.2},
    {"mutation": "semantic"},
    *({"crossover": name} for name in ("subgraph", "discrete", "uniform")),
]


def toolbox_with(**settings):
    return make_toolbox("adder-2", "mu-plus-lambda", nodes=30, functions=NAMES, **settings)


@pytest.mark.parametrize("levels_back", [1, 4])
@pytest.mark.parametrize("operator", OPERATORS, ids=str)
def test_no_operator_reaches_further_back(operator, levels_back):
    toolbox = toolbox_with(levels_back=levels_back, **operator)
    members = toolbox.population(n=2)
    for _ in range(60):
        if "crossover" in operator:
            members = [toolbox.mate(*members)[0], toolbox.individual()]
        else:
            toolbox.mutate(members[0])
        # The reference has no source for a gene that is out of reach.
        child, layout = members[0], {"levels_back": levels_back}
        assert toolbox.evaluate(child) == (wrong_bits(child, "adder-2", **layout),)
        active = active_nodes(list(child), NAMES, 4, 3, **layout)
        assert set(np.flatnonzero(cgp_plugins.active_nodes(child))) == active
    result = evolve(toolbox, seed=0, max_evaluations=3000)
    assert result.train_fitness == wrong_bits(result.best, "adder-2", **layout)


def test_semantic_mutation_still_aims():
    def solved(mutation):
        toolbox = make_toolbox("multiplier-2", levels_back=10, mutation=mutation)
        return sum(evolve(toolbox, seed=seed, max_evaluations=1000).solved for seed in range(10))

    assert solved("semantic") >= solved("single") + 5


def test_a_node_may_read_any_input_and_an_output_any_node():
    choices = make_toolbox("pagie-1", nodes=5, levels_back=2).representation.choices
    assert choices.tolist() == [14, 2, 2, 14, 3, 3, *[14, 4, 4] * 3, 7]


def test_a_reach_as_long_as_the_genome_changes_nothing():
    first, second = (evolve(toolbox_with(levels_back=each), seed=0) for each in (None, 1000))
    assert first.best == second.best


def test_a_gene_out_of_reach_is_refused():
    toolbox = toolbox_with(levels_back=2)
    individual = toolbox.individual()
    individual[3 * 20 + 1] = 4 + 2
    with pytest.raises(ContractError, match="invalid genome"):
        toolbox.evaluate(individual)


@pytest.mark.parametrize("levels_back", [3, 7, 50])
def test_a_start_is_laid_out_within_reach(levels_back):
    toolbox, x = make_toolbox("koza-3", levels_back=levels_back), np.linspace(-1, 1, 9)
    result = evolve(toolbox, start="sin(x) + cos(tanh(x))", max_evaluations=1)
    assert result.model.predict(x[:, None]) == pytest.approx(np.sin(x) + np.cos(np.tanh(x)))


def test_a_start_from_another_reach_keeps_its_program_or_is_refused():
    toolboxes = [toolbox_with(levels_back=each) for each in (5, 6, None)]
    rows = toolboxes[0].task.train.x
    for seed in range(8):
        earlier = evolve(toolboxes[0], seed=seed, max_evaluations=1500)
        for toolbox in toolboxes:
            again = evolve(toolbox, start=earlier.model, max_evaluations=1)
            assert (again.model.program(rows) == earlier.model.program(rows)).all()
    for ours, theirs in (toolboxes[::2], toolboxes[::-2]):
        with pytest.raises(InputError, match="levels_back=5"):
            ours.evaluate(max(theirs.population(n=9), key=lambda each: each.size))
    with pytest.raises(InputError, match="Set levels_back=3"):
        evolve(make_toolbox("koza-3", levels_back=2), start="sin(x) + cos(tanh(x))")


@pytest.mark.parametrize("optimizer", ["mmas", "drift-ants"])
def test_a_colony_refuses_it(optimizer):
    with pytest.raises(InputError, match=r"An ant may choose .* levels_back"):
        make_toolbox("koza-3", optimizer, levels_back=5)
