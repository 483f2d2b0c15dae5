import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import cgp_plugins
from cgp_plugins import Individual, InputError, evolve, make_toolbox
from tests.reference import mean_squared_error, run_cgp, wrong_bits

NAMES = ["add", "sub", "mul", "sin"]


def test_constants_follow_the_inputs_and_their_genes_count_ten_thousandths():
    toolbox = make_toolbox("pagie-1", nodes=8, constants=3, functions=NAMES)
    rows, individual = toolbox.task.train, toolbox.individual()
    for _ in range(60):
        toolbox.mutate(individual)
        genes, constants = individual[:-3], [gene / 10_000 - 5 for gene in individual[-3:]]
        answers = [run_cgp(genes, NAMES, row + constants)[0] for row in rows.x.tolist()]
        expected = mean_squared_error(answers, rows.y)
        assert toolbox.task.fitness(individual.program, rows) == pytest.approx(expected)
        assert toolbox.evaluate(individual)[0] == pytest.approx(expected, rel=1e-3)


def test_only_a_constant_that_is_read_is_active():
    representation = make_toolbox("koza-3", nodes=1, constants=3, functions=NAMES).representation
    assert representation.active_genes([3, 2, 3, 4, 0, 0, 0]).tolist() == [1, 1, 0, 1, 0, 1, 0]
    assert str(Individual(representation, [2, 2, 0, 4, 0, 62_500, 0])) == "y = 1.25 * x0"


def test_a_constant_is_tuned_to_its_last_digit():
    problem = cgp_plugins.Formula(lambda x: 2.7183 * x, ["x"], lambda rng: rng.random((20, 1)))
    toolbox = make_toolbox(problem, nodes=1, constants=1, functions="mul")
    result = evolve(toolbox, seed=0, stop_below=1e-12)
    assert result.expression in ("f = 2.7183 * x", "f = x * 2.7183")


@pytest.mark.parametrize("terms", [1, 4])
def test_linear_scaling_is_least_squares(terms):
    toolbox = make_toolbox("pagie-1", nodes=8, terms=terms, functions=NAMES)
    train, test = toolbox.task.train, toolbox.task.test
    for individual in toolbox.population(n=25):
        outputs = [
            [run_cgp(list(individual), NAMES, row, terms) for row in part.x]
            for part in (train, test)
        ]
        fit = LinearRegression().fit(outputs[0], train.y)
        errors = [
            mean_squared_error(fit.predict(x), part.y)
            for x, part in zip(outputs, (train, test), strict=True)
        ]
        assert toolbox.evaluate(individual)[0] == pytest.approx(errors[0], rel=1e-3)
        assert toolbox.task.fitness(individual.program, test) == pytest.approx(errors[1])


def test_an_output_that_overflows_spoils_the_blend():
    toolbox = make_toolbox("pagie-1", nodes=4, terms=2, functions="exp")
    individual = Individual(toolbox.representation, [0, 0, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0, 5])
    assert toolbox.evaluate(individual) == (np.inf,)
    assert toolbox.task.fitness(individual.program, toolbox.task.train) == np.inf


def test_minimising_finds_the_five_gate_full_adder():
    full_adder = cgp_plugins.truth_table(lambda *bits: divmod(sum(bits), 2), inputs=3)
    first, last = (
        evolve(make_toolbox(full_adder, minimise=flag), seed=0) for flag in (False, True)
    )
    assert (last.solved, last.train_fitness, last.evaluations) == (True, 0, 400_000)
    assert last.size == 5 < first.size


def test_a_minimised_tree_is_still_right():
    toolbox = make_toolbox("parity-4", "steady-state", representation="tree", minimise=True)
    result = evolve(toolbox, seed=0, max_evaluations=50_000)
    assert (wrong_bits(result.best, "parity-4"), result.size) == (0, 7)


@pytest.mark.parametrize(
    ("problem", "setting", "message"),
    [
        ("parity-3", {"constants": 1}, "gates true and false"),
        ("parity-3", {"linear_scaling": True}, "for regression"),
        ("koza-3", {"minimise": True}, "for truth tables"),
    ],
)
def test_each_is_refused_where_it_does_not_fit(problem, setting, message):
    with pytest.raises(InputError, match=message):
        make_toolbox(problem, **setting)
