import pytest

import cgp_plugins
from cgp_plugins import evolve, make_toolbox
from cgp_plugins.compiled import kernel, set_gene


@pytest.mark.parametrize("optimizer", ["standard", "mu-plus-lambda"])
def test_semantic_mutation_solves_what_single_mutation_does_not(optimizer):
    def solved(mutation):
        toolbox = make_toolbox("multiplier-3", optimizer, mutation=mutation, nodes=500)
        return sum(evolve(toolbox, seed=seed, max_evaluations=60_000).solved for seed in range(5))

    assert solved("semantic") >= 4 > 1 >= solved("single")


@kernel
def best_output(state, genome, rng):
    nodes = state.nodes
    nodes.fill(genome)
    for source in range(len(nodes.values)):
        if not ((nodes.values[source] ^ nodes.targets[0]) & nodes.care[0]).any():
            set_gene(genome, genome.length - 1, source)


def test_a_plugins_operator_sees_the_values_of_nodes_and_the_targets():
    component = cgp_plugins.Component(
        "mine", lambda box: best_output.bind(nodes=cgp_plugins.NodeValues(box))
    )
    cgp_plugins.register("mutation", component)
    toolbox = make_toolbox("parity-2", mutation="mine", functions="and,xnor,not", nodes=40)
    can_be_solved = []
    for individual in toolbox.population(n=20):
        rewired = (
            cgp_plugins.Individual(toolbox.representation, [*individual[:-1], at])
            for at in range(42)
        )
        can_be_solved.append((0,) in map(toolbox.evaluate, rewired))
        assert (toolbox.evaluate(*toolbox.mutate(individual)) == (0,)) == can_be_solved[-1]
    assert any(can_be_solved)
