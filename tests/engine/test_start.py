import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cgp_plugins
from cgp_plugins import InputError, evolve, make_toolbox, save_model
from tests.plain_optimizers import plain

PENDULUM = Path(__file__).parents[2] / "examples/pendulum.csv"
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.uniform(1, 9, (60, 3)), columns=["a", "lambda", "b c"])
TABLE["y"] = TABLE.a * 7 + 100
A, L, B = TABLE.to_numpy().T[:3]

OPTIMIZERS = [
    ("standard", {}),
    ("standard", {"representation": "tree"}),
    ("standard", {"constants": 2, "terms": 2}),
    ("standard", {"linear_scaling": True}),
    ("mu-comma-lambda", {"mu": 2, "lambda_": 3}),
    ("random", {}),
    *((name, {"nodes": 20}) for name in ("as", "acs", "mmas", "aslbt", "drift-ants")),
    ("guided-ants", {"nodes": 20}),
]


@pytest.mark.parametrize("representation", ["cgp", "tree"])
@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2.5 * a - 3", 2.5 * A - 3),
        ("y = a^2 / lambda + sin(pi * 'b c')", A**2 / L + np.sin(np.pi * B)),
        ("t = a - lambda\ny = -t * t + 1e-3 / a**3", -((A - L) ** 2) + 1e-3 / A**3),
        (" 12 \r\n", np.full(60, 12.0)),
        ("a", A),
    ],
)
def test_one_evaluation_scores_a_formula(formula, expected, representation):
    toolbox = make_toolbox(TABLE, test_size=0, representation=representation)
    result = evolve(toolbox, start=formula, max_evaluations=1)
    assert result.model.predict(TABLE) == pytest.approx(expected, rel=1e-9, abs=1e-9)
    assert result.train_fitness == pytest.approx(
        np.mean((expected - TABLE.y) ** 2) / np.var(TABLE.y)
    )
    assert (result.evaluations, result.engine) == (1, "compiled")


@pytest.mark.parametrize(("optimizer", "settings"), OPTIMIZERS)
def test_the_result_is_never_worse_than_the_start(optimizer, settings):
    toolbox = make_toolbox(PENDULUM, optimizer, target="period", **settings)
    options = {"start": "0.95 + 1.1 * length - 0.1 * length^2", "seed": 1}
    first = evolve(toolbox, max_evaluations=1, **options).train_fitness
    results = [
        evolve(toolbox, max_evaluations=300, engine=e, **options) for e in ("auto", "python")
    ]
    assert results[0].train_fitness <= first < 0.1
    assert (results[0].engine, results[0].expression) == ("compiled", results[1].expression)


def test_a_start_has_room_to_grow():
    toolbox = make_toolbox(TABLE.assign(y=A * L + B), test_size=0, functions="add,sub,mul")
    start = evolve(toolbox, start="a * lambda", max_evaluations=1).train_fitness
    ends = [evolve(toolbox, start="a * lambda", seed=s, max_evaluations=20_000) for s in range(5)]
    assert all(end.train_fitness < start for end in ends)


@pytest.mark.parametrize("optimizer", ["as", "acs", "mmas", "aslbt", "drift-ants"])
def test_a_colony_lays_its_first_trails_from_the_start(optimizer):
    toolbox = make_toolbox("koza-3", optimizer, nodes=12)

    def likeness(start):
        shares = []
        for seed in range(20):
            random.seed(seed)
            given = toolbox.individual()
            toolbox.register("evaluate", lambda each, given=given: (1.0 + (each != given),))
            evolve(toolbox, start=given if start else None, seed=seed, max_generations=2)
            active = toolbox.representation.active_genes(given.genes)
            ants = np.array([toolbox.construct().genes for _ in range(10)])
            shares.append((ants == given.genes)[:, active].mean())
        return np.mean(shares)

    assert likeness(True) > likeness(False) + 0.3


def test_an_earlier_result_goes_on_with_its_population():
    toolbox = make_toolbox("parity-8", "steady-state", representation="tree", population=20)
    earlier = evolve(toolbox, seed=1, max_evaluations=500)
    again = evolve(toolbox, start=earlier, max_evaluations=20)
    # The best comes first, even if it had left the population.
    assert again.population[0] == earlier.best
    assert all(member in earlier.population for member in again.population[1:])
    assert again.train_fitness == earlier.train_fitness


@pytest.mark.parametrize("kind", ["result", "model", "file", "folder", "text"])
def test_a_model_means_the_same_with_another_split_genome_and_order_of_columns(kind, tmp_path):
    earlier = evolve(make_toolbox(TABLE, constants=3, terms=2), seed=1, max_evaluations=300)
    save_model(earlier.model, tmp_path / "model.json")
    start = {
        "result": earlier,
        "model": earlier.model,
        "file": str(tmp_path / "model.json"),
        "folder": tmp_path,
        "text": earlier.expression,
    }[kind]
    other = make_toolbox(TABLE.iloc[:, ::-1], target="y", data_seed=4, nodes=300)
    result = evolve(other, start=start, max_evaluations=1)
    tolerance = 1e-3 if kind == "text" else 1e-9  # The text has six digits.
    assert result.model.predict(TABLE) == pytest.approx(earlier.model.predict(TABLE), tolerance)


def test_a_classifier_and_a_circuit_go_on():
    labelled = TABLE.assign(y=np.where(A > L, "up", "down"))
    for problem, later in [(labelled, {"data_seed": 3}), ("multiplier-2", {"nodes": 150})]:
        earlier = evolve(make_toolbox(problem), seed=1, max_evaluations=2000)
        toolbox = make_toolbox(problem, **later)
        result = evolve(toolbox, start=earlier.model, max_evaluations=1)
        rows = labelled if problem is labelled else toolbox.task.train.x
        assert (result.model.predict(rows) == earlier.model.predict(rows)).all()
    parity = make_toolbox(
        cgp_plugins.truth_table(lambda a, b: a ^ b, inputs=2), functions="and,or,nand"
    )
    assert evolve(parity, start="(x0 | x1) & nand(x0, x1)", max_evaluations=1).solved


def test_an_optimizer_in_python_starts_too():
    cgp_plugins.register("optimizer", plain("mu-plus-lambda"))
    ours, theirs = (
        evolve(make_toolbox(TABLE, name), start="6 * a + 99", seed=1, max_evaluations=200)
        for name in ("mu-plus-lambda", "plain")
    )
    assert ours.expression == theirs.expression


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("a * b", "reads 'b', which is none of the problem's inputs"),
        ("exp(a)", "Set functions=add,mul,sin,exp"),
        ("nothing(a)", "uses nothing"),
        ("sin(" * 12 + "a" + ")" * 12, r"needs 1\d nodes, and the genome has 10. Set nodes="),
        ("__import__('os').remove('a')", "Cannot read the start"),
        ("2,5 * a", "Cannot read the start"),
        ("(" * 9999, "Cannot read the start"),
        ("a * 1e999", "infinite"),
        ("sin(a, a)", "wrong number"),
        ("absent.json", "absent.json"),
        ([], "start is empty"),
        (3.5, "start takes a result"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_start_that_does_not_fit_says_what_would_help(start, message):
    with pytest.raises(InputError, match=message):
        evolve(make_toolbox(TABLE, nodes=10, functions="add,mul,sin"), start=start)


def test_a_changed_population_is_not_dropped_in_silence():
    toolbox = make_toolbox("koza-3", "mu-plus-lambda")
    evolve(toolbox, max_evaluations=50).population[0] = toolbox.individual()
    with pytest.warns(UserWarning, match="pass it as `start`"):
        evolve(toolbox, max_evaluations=50)


def test_a_callback_sees_the_population_as_it_was():
    seen = []
    toolbox = make_toolbox("pagie-1", "mu-plus-lambda", mu=3)
    result = evolve(toolbox, seed=1, max_generations=200, callback=seen.append)
    assert seen[-1].population == result.population != seen[5].population
    for member in seen[5].population:
        assert member.fitness.values == pytest.approx(toolbox.evaluate(member))


PENDULUM = "examples/pendulum.csv"


def test_a_number_before_a_name_is_no_product_and_no_other_number():
    with pytest.raises(InputError, match="Cannot read the start"):
        evolve(make_toolbox(PENDULUM), start="2length")


def test_an_individual_and_a_member_keep_their_predictions_under_other_scales():
    earlier = evolve(make_toolbox(PENDULUM), seed=1, max_evaluations=1000)
    rows = [[1.0, 20.0, 1.0], [2.5, 60.0, 0.5]]
    for start in (earlier.best, earlier.front):
        later = evolve(make_toolbox(PENDULUM, scaling="none"), start=start, max_evaluations=1)
        assert later.model.predict(rows) == pytest.approx(earlier.model.predict(rows))


def test_of_several_formulas_the_best_comes_first():
    toolbox = make_toolbox(PENDULUM)
    best = evolve(toolbox, start="1 + length", max_evaluations=1).train_fitness
    assert evolve(toolbox, start=["mass", "1 + length"], max_evaluations=1).train_fitness == best


SIGNED = ["Sepal.Width", "Sepal.Width.2", "mass (kg)", "CD4+", "2x", "it's", "p-1", "p", "n#"]


@pytest.fixture
def signed():
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (20, 9)), columns=SIGNED)
    return table.assign(**{"Petal.Length": table.p})


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2*Sepal.Width", lambda t: 2 * t["Sepal.Width"]),
        ("Petal.Length = Sepal.Width.2-.5", lambda t: t["Sepal.Width.2"] - 0.5),
        ("sin(mass (kg))*CD4+ + 2x", lambda t: np.sin(t["mass (kg)"]) * t["CD4+"] + t["2x"]),
        ("it's * n# + it's", lambda t: t["it's"] * t["n#"] + t["it's"]),
        ("'p-1' * (p-1.5) + 'p'-1", lambda t: t["p-1"] * (t.p - 1.5) + t.p - 1),
    ],
)
def test_a_name_with_signs_needs_no_quotes(formula, expected, signed):
    model = evolve(make_toolbox(signed), start=formula, max_evaluations=1).model
    assert model.predict(signed) == pytest.approx(expected(signed).to_numpy())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("2x + p-1", "p-1 could be the column of that name, or arithmetic"),
        ("2*Sepal.Widht", "reads 'Sepal.Widht'.*Sepal.Width"),
        ("runs/absent.blif", "Cannot read runs.absent.blif"),
    ],
)
def test_a_name_in_doubt_is_refused(formula, message, signed):
    with pytest.raises(InputError, match=message):
        evolve(make_toolbox(signed), start=formula)


def run_from_netlist(folder, table_inputs, inputs, gate, outputs="y z", gives="y"):
    """The table's y is its first input and neither of the others, and its z is never true."""
    names = f".ilb {table_inputs}\n" if table_inputs else ""
    (folder / "t.pla").write_text(f".i 3\n.o 2\n{names}.ob y z\n100 10\n.e\n")
    (other,) = set(outputs.split()) - {gives}
    ports = f".inputs {inputs}\n.outputs {outputs}\n"
    (folder / "s.blif").write_text(f"{ports}.names {gate} {gives}\n100 1\n.names {other}\n.end\n")
    return evolve(make_toolbox(folder / "t.pla"), start=folder / "s.blif", max_evaluations=1)


@pytest.mark.parametrize(
    "wiring",
    [
        ("a b c", "C B A", "A B C", "Z Y", "Y"),
        ("a A c", "C A a", "a A C"),
        ("2x v[0] v[1]", r"v_1_ v_0_ \2x", r"\2x v_0_ v_1_"),
        ("a b c", "pi0 pi1 pi2", "pi0 pi1 pi2", "po0 po1", "po0"),
        ("a b c", "a b carry", "a b carry"),
        ("", "x1 x2 x3", "x1 x2 x3"),
    ],
)
def test_a_netlist_is_wired_by_name_or_else_by_order(wiring, tmp_path):
    assert run_from_netlist(tmp_path, *wiring).solved


@pytest.mark.parametrize(
    "wiring",
    [
        ("a b c", "b a carry", "a b carry"),
        ("ab c d", "d1 AB Ab", "AB Ab d1"),
        ("a b c", "a b c", "a b c", "other y"),
    ],
)
def test_wiring_in_doubt_is_refused(wiring, tmp_path):
    with pytest.raises(InputError, match="Cannot tell how to wire"):
        run_from_netlist(tmp_path, *wiring)
