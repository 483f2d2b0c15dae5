import pickle
import random

import numpy as np
import pytest
from deap import base, creator, tools

import cgp_plugins
from cgp_plugins import ContractError, InputError, evolve, make_toolbox

BOTH = {"objectives": "error,size", "nodes": 30}


def non_dominated(points):
    return {
        point
        for point in points
        if not any(np.less_equal(other, point).all() for other in points if other != point)
    }


@pytest.mark.parametrize("optimizer", ["standard", "nsga2", "steady-state", "mmas", "random"])
def test_the_front_is_that_of_every_candidate_that_was_made(optimizer):
    toolbox, seen = make_toolbox("multiplier-2", optimizer, **BOTH), set()
    front = evolve(toolbox, seed=1, max_evaluations=1500).front
    evaluate = toolbox.evaluate
    toolbox.register("evaluate", lambda each: seen.add(values := evaluate(each)) or values)
    evolve(toolbox, seed=1, max_evaluations=1500)
    found = [(member.train_fitness, member.size) for member in front]
    assert found == sorted(non_dominated(seen), reverse=True)


def test_members_are_rescored_in_float64_and_can_be_saved(tmp_path):
    toolbox = make_toolbox("pagie-1", "nsga2", linear_scaling=True, nodes=30)
    result = evolve(toolbox, seed=1, max_evaluations=5000)
    assert len(result.front) > 3
    assert result.model == result.front[-1].model
    for member in result.front:
        cgp_plugins.save_model(member.individual, tmp_path / "model.json")
        assert (model := cgp_plugins.load_model(tmp_path)) == member.model
        for (x, y), fitness in [
            (toolbox.task.train, member.train_fitness),
            (toolbox.task.test, member.test_fitness),
        ]:
            assert np.mean((model.predict(x) - y) ** 2) == pytest.approx(fitness, rel=1e-12)
    with pytest.raises(InputError, match="a pickle leaves out"):
        cgp_plugins.export(pickle.loads(pickle.dumps(result.best)), "c")


def test_depth():
    toolbox = make_toolbox("adder-2", objectives="error,depth,size")
    for individual in toolbox.population(n=30):
        program = individual.program
        depths = [0] * program.inputs
        for step in program.steps:
            depths.append(1 + max(depths[source] for source in step.arguments))
        expected = max(depths[output] for output in program.outputs), len(program.steps)
        assert toolbox.evaluate(individual)[1:] == expected


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_nsga2_keeps_whom_deap_keeps(objectives):
    toolbox = make_toolbox("parity-3", "nsga2", population=25, objectives=objectives)
    for generation in range(12):
        members, candidates = list(toolbox.optimizer.population), toolbox.generate()
        for each in candidates:
            each.fitness.values = [random.random() for _ in range(objectives)]
        # Among the ends of a front, which are all infinitely far apart, the choice is open.
        last = tools.sortNondominated(candidates + members, 25)[-1]
        expected = {each.fitness.values for each in tools.selNSGA2(candidates + members, 25)}
        ends = {each.fitness.values for each in last if each.fitness.crowding_dist == np.inf}
        toolbox.update(candidates)
        kept = {each.fitness.values for each in toolbox.optimizer.population}
        assert len(kept) == 25
        assert kept == expected or (not ends <= expected and kept - ends == expected - ends), (
            generation
        )


def test_the_front_survives_a_checkpoint_and_is_merged_from_islands(tmp_path):
    toolbox = make_toolbox("pagie-1", "nsga2", population=20, nodes=30)
    whole = evolve(toolbox, seed=1, max_evaluations=3000)
    evolve(toolbox, seed=1, max_evaluations=1010, checkpoint=tmp_path / "run.json")
    resumed = evolve(toolbox, seed=1, max_evaluations=3000, checkpoint=tmp_path / "run.json")
    assert resumed.front == whole.front
    assert evolve(toolbox, seed=1, max_evaluations=3000, engine="python").front == whole.front
    result = evolve(toolbox, seed=1, max_evaluations=3000, islands=2)
    points = [member.values for member in result.front]
    assert points == sorted(non_dominated(points), reverse=True)
    assert points[-1][0] == result.train_fitness


def test_a_users_tuple_with_deaps_selection_and_pareto_front():
    toolbox = make_toolbox("parity-3", "mu-plus-lambda", objectives=2, nodes=20)
    with pytest.raises(InputError, match="Register your own evaluate"):
        evolve(toolbox)
    wrong_bits, hall = toolbox.evaluate, tools.ParetoFront()
    toolbox.register("evaluate", lambda each: (wrong_bits(each)[0] + 1, -each.size))
    toolbox.register("select", tools.selNSGA2)
    result = evolve(toolbox, seed=1, max_evaluations=500, halloffame=hall)
    assert {each.fitness.values for each in hall} == {each.values for each in result.front}
    assert all(member.values[1] == -member.size for member in result.front)
    toolbox.register("evaluate", lambda each: (1, 2, 3))
    with pytest.raises(ContractError, match="tuple of 2 numbers"):
        evolve(toolbox)


def test_a_front_has_a_bound(monkeypatch):
    monkeypatch.setattr("cgp_plugins.engine.search.front.MAX_FRONT", 20)
    problem = cgp_plugins.custom_problem(
        lambda program: (value := random.random(), -value), 1, objectives=2, noisy=True
    )
    result = evolve(make_toolbox(problem), seed=1, max_evaluations=200)
    assert 10 <= len(result.front) <= 20
    assert result.train_fitness == min(member.train_fitness for member in result.front)


def test_a_creator_class_keeps_its_fitness_and_evolve_will_not_maximise():
    creator.create("Most", base.Fitness, weights=(1.0,))
    creator.create("Mine", cgp_plugins.Individual, fitness=creator.Most)
    toolbox = make_toolbox("parity-3")
    made = toolbox.individual
    toolbox.register("individual", lambda: creator.Mine(toolbox.representation, made().genes))
    assert type(toolbox.clone(toolbox.individual()).fitness) is creator.Most
    with pytest.raises(InputError, match="positive weight"):
        evolve(toolbox)


@pytest.mark.parametrize("names", ["size", "error,sise", "", 0])
def test_bad_objectives(names):
    with pytest.raises(InputError, match="objective"):
        make_toolbox("koza-3", objectives=names)
