import numpy as np
import pytest
from deap import algorithms
from scipy.stats import wilcoxon

import cgp_plugins
from cgp_plugins import Function, Loss, evolve, make_toolbox

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (1600, 5))
Y = np.sin(3 * X[:, 0]) + 2 * X[:, 1] * X[:, 2] + 0.1 * RNG.normal(size=len(X))
TABLE = cgp_plugins.regression(X, Y)
CLASSES = cgp_plugins.classification(X, np.digitize(Y, [-0.5, 0.5]))


def quantile_loss(predicted, observed):
    return np.maximum(0.8 * (observed - predicted), 0.2 * (predicted - observed))


def softsign(a):
    return a / (1 + np.abs(a))


@pytest.fixture
def plugins():
    cgp_plugins.register("loss", Loss("quantile", quantile_loss))
    cgp_plugins.register("function", Function("softsign", softsign))


@pytest.mark.usefixtures("plugins")
@pytest.mark.parametrize(
    ("problem", "settings"),
    [
        (TABLE, {"constants": 2}),
        (TABLE, {"terms": 2, "scaling": "none"}),
        (TABLE, {"loss": "quantile", "functions": "add,sub,mul,softsign"}),
        (CLASSES, {}),
        (CLASSES, {"loss": "log-loss"}),
        ("multiplier-3", {}),
    ],
)
def test_guided_tours_end_lower_than_as_many_blind_ones(problem, settings):
    def errors(**more):
        toolbox = make_toolbox(problem, "guided-ants", **settings, **more)
        results = [evolve(toolbox, seed=seed, max_generations=10) for seed in range(12)]
        assert {result.engine for result in results} == {"compiled"}
        return [result.train_fitness for result in results]

    assert wilcoxon(errors(), errors(choices=1), alternative="less").pvalue < 0.01


def outcome(toolbox, **options):
    result = evolve(toolbox, **{"seed": 1, "max_evaluations": 30_000} | options)
    return result.evaluations, result.evaluations_to_best, list(result.best), list(result.logbook)


def test_a_seed_gives_one_run_on_either_engine_and_through_a_wrapper():
    toolbox = make_toolbox(TABLE, "guided-ants", sites=30)
    expected = outcome(toolbox)
    assert outcome(toolbox, engine="python") == expected
    toolbox.decorate("construct", lambda construct: lambda: construct())
    assert outcome(toolbox) == expected


def test_a_checkpoint_goes_on_with_the_same_run(tmp_path):
    toolbox, path = make_toolbox(TABLE, "guided-ants", sites=30), tmp_path / "run.json"
    expected = outcome(toolbox, max_evaluations=None, max_generations=20)
    outcome(toolbox, max_evaluations=None, max_generations=9, checkpoint=path)
    resumed = outcome(toolbox, max_evaluations=None, max_generations=20, checkpoint=path)
    assert resumed[:3] == expected[:3]


def test_each_choice_that_is_weighed_is_an_evaluation():
    toolbox = make_toolbox(TABLE, "guided-ants", choices=50, sites=20, kicks=0)
    spent = evolve(toolbox, seed=0, max_generations=3).evaluations
    # A site costs its choices and a nudge, and at most a survey and a scoring more.
    assert 3 * 20 * 51 < spent <= 3 * (20 * 53 + 2)


@pytest.mark.parametrize("engine", ["compiled", "python"])
@pytest.mark.parametrize("ants", [1, 3])
def test_no_budget_is_overrun(engine, ants):
    toolbox = make_toolbox(TABLE, "guided-ants", ants=ants, choices=8, sites=5)
    for budget in (1, 2, 11, 12, 13, 14, 60, 333):
        assert evolve(toolbox, seed=0, max_evaluations=budget, engine=engine).evaluations == budget
    (ant, *_), _ = algorithms.eaGenerateUpdate(toolbox, 20, verbose=False)
    assert ant.size > 0  # Outside a run, no allowance is left over from the last.


def test_the_end_of_a_budget_is_not_spent_in_idle_generations():
    toolbox = make_toolbox(TABLE, "guided-ants")
    assert evolve(toolbox, seed=0, max_evaluations=1090).generations <= 3


def test_a_node_has_to_be_worth_its_price():
    def size(price):
        toolbox = make_toolbox(TABLE, "guided-ants", node_price=price)
        return np.median([evolve(toolbox, seed=s, max_generations=5).size for s in range(5)])

    assert size(0.2) < size(0.01) < size(0)


def test_the_trails_favour_the_inputs_that_matter():
    x = RNG.uniform(-1, 1, (300, 30))
    toolbox = make_toolbox(cgp_plugins.regression(x, x[:, 7] * np.exp(x[:, 21])), "guided-ants")
    weights = np.zeros(30)
    for seed in range(5):
        evolve(toolbox, seed=seed, max_generations=10)
        trails = toolbox.construct.func.reinforcer.state.colony.trails
        weights[trails.key[-1, : trails.touched[-1]]] += trails.tau[-1, : trails.touched[-1]]
    assert set(np.argsort(weights)[-2:]) == {7, 21}


def test_a_start_with_numbers_is_improved_and_one_over_the_limit_shrunk():
    start = "sin(3 * x0) + 0.7 * x1 * x2"
    toolbox = make_toolbox(TABLE, "guided-ants")
    first = evolve(toolbox, start=start, max_evaluations=1)
    assert (
        evolve(toolbox, start=start, seed=0, max_generations=5).train_fitness < first.train_fitness
    )
    with pytest.warns(UserWarning, match="shrink"):
        limited = make_toolbox(TABLE, "guided-ants", max_size=3)
        assert evolve(limited, start=start, seed=0, max_generations=5).size <= 3


def test_steps_that_gain_only_by_rounding_do_not_stop_the_search():
    cgp_plugins.register("function", Function("false_hope", np.cos, fast=np.square))
    problem = cgp_plugins.regression(X[:200, :2], X[:200, 0] ** 2 + X[:200, 1])
    toolbox = make_toolbox(problem, "guided-ants", functions="false_hope,add,mul", scaling="none")
    assert all(evolve(toolbox, seed=seed, max_generations=300).solved for seed in range(3))


def test_without_guidance_it_says_so_and_still_searches():
    def error(program):
        return float(np.mean((program(X[:20, :1]).ravel() - X[:20, 0] ** 2) ** 2))

    own = make_toolbox(TABLE, "guided-ants", nodes=20)
    own.register("evaluate", lambda individual: (abs(individual.size - 7),))
    custom = make_toolbox(cgp_plugins.custom_problem(error, inputs=1), "guided-ants", nodes=20)
    for toolbox, source in ((own, "An evaluate of your own"), (custom, "This problem")):
        with pytest.warns(UserWarning, match=f"{source} gives no guidance"):
            result = evolve(toolbox, seed=0, max_evaluations=1500)
        assert result.train_fitness < 1e-3
