import pytest

from cgp_plugins import evolve, make_toolbox


def tell(toolbox, candidates, *fitness):
    for candidate, value in zip(candidates, fitness, strict=False):
        candidate.fitness.values = (value,)
    toolbox.update(candidates[: len(fitness)])
    return [member.fitness.values[0] for member in toolbox.optimizer.population]


def test_a_child_wins_an_exact_tie_only():
    toolbox = make_toolbox("koza-3")
    tell(toolbox, toolbox.generate(), 1)
    children = toolbox.generate()
    assert len(children) == 4
    tell(toolbox, children, 2, 1, 1, 3)
    assert toolbox.optimizer.population[0] is children[1]
    tell(toolbox, toolbox.generate(), 1 + 1e-9)
    assert toolbox.optimizer.population[0] is children[1]


@pytest.mark.parametrize(
    ("name", "left"), [("mu-plus-lambda", [1, 2]), ("mu-comma-lambda", [2, 7])]
)
def test_plus_keeps_parents_and_comma_does_not(name, left):
    toolbox = make_toolbox("koza-3", name, mu=2, lambda_=3)
    tell(toolbox, toolbox.generate(), 1, 5)
    assert tell(toolbox, toolbox.generate(), 9, 2, 7) == left


def test_parents_take_turns():
    toolbox = make_toolbox("koza-3", "mu-plus-lambda", mu=3, lambda_=2)
    toolbox.register("mutate", lambda individual: (individual,))
    parents = toolbox.generate()
    tell(toolbox, parents, 1, 2, 3)
    assert [parents.index(c) for c in toolbox.generate() + toolbox.generate()] == [0, 1, 2, 0]


def test_skip_changes_the_count_and_not_the_search():
    plain, skipping = (
        evolve(
            make_toolbox("pagie-1", mutation="probabilistic", rate=0.01, skip=skip),
            seed=1,
            max_generations=500,
        )
        for skip in (False, True)
    )
    assert plain.best == skipping.best
    assert plain.evaluations == plain.offspring == skipping.offspring == 2001
    assert skipping.evaluations < 1800


def test_a_run_in_which_everything_is_skipped_ends():
    toolbox = make_toolbox("koza-3", mutation="probabilistic", rate=1e-15, skip=True)
    result = evolve(toolbox, seed=0, stop_below=0)
    assert (result.evaluations, result.stopped_by) == (1, "stagnation")


def runs(problem, count, **settings):
    return [
        evolve(make_toolbox(problem, data_seed=seed, **settings), seed=seed)
        for seed in range(count)
    ]


def test_standard_solves_koza_3():
    assert sum(result.solved for result in runs("koza-3", 20, nodes=50)) >= 12
