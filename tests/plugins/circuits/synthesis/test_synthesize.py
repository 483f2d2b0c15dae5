import json
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp_plugins
from cgp_plugins import InputError, evolve, export, make_toolbox, truth_table
from cgp_plugins.studies.report.measures import for_ranking
from tests.netlists import array_multiplier


def synthesize(problem, budget=20_000, start=None, **settings):
    toolbox = make_toolbox(problem, "circuit-search", **settings)
    return evolve(toolbox, seed=0, max_evaluations=budget, start=start)


def all_rows(inputs):
    return np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1


def simulated(blif):
    """Return the outputs on all rows, the gates and the depth, from the text alone."""
    head, *blocks = blif.removesuffix(".end\n").split(".names ")
    inputs, outputs = (line.split()[1:] for line in head.splitlines()[1:3])
    values = dict(zip(inputs, all_rows(len(inputs)).T, strict=True))
    levels, gates = dict.fromkeys(inputs, 0), 0
    for block in blocks:
        (*sources, name), *cubes = map(str.split, block.splitlines())
        values[name] = np.zeros(2 ** len(inputs), int)
        for cube in cubes:
            values[name] |= np.all(
                [values[s] == int(bit) for s, bit in zip(sources, cube[0], strict=False)], axis=0
            )
        levels[name] = max([0, *map(levels.get, sources)]) + (len(sources) == 2)
        gates += len(sources) == 2
    return np.column_stack([values[name] for name in outputs]), gates, max(map(levels.get, outputs))


@settings(max_examples=60)
@given(
    st.integers(1, 6),
    st.lists(st.sampled_from("01irrd"), min_size=1, max_size=4),
    st.booleans(),
    st.integers(0, 99),
)
def test_any_table_gets_a_correct_circuit_of_the_size_that_is_reported(inputs, kinds, xor, seed):
    rng, x = np.random.default_rng(seed), all_rows(inputs)
    columns = {
        "0": lambda: 0 * x[:, 0],
        "1": lambda: 0 * x[:, 0] + 1,
        "i": lambda: x[:, -1] ^ rng.integers(2),
        "r": lambda: rng.integers(2, size=len(x)),
        "d": lambda: np.append(1, rng.choice([0, 1, np.nan], len(x) - 1)),
    }
    y = np.column_stack([columns[kind]() for kind in kinds]).astype(float)
    result = synthesize(truth_table(x, y), 1500, xor=xor)
    outputs, gates, depth = simulated(export(result, "blif"))
    assert ((outputs == y) | np.isnan(y)).all()
    assert (result.model.predict(x).reshape(y.shape) == outputs).all()
    assert (result.solved, result.size, result.details) == (
        True,
        gates,
        {"gates": gates, "depth": depth},
    )
    assert xor or "xor" not in result.expression.replace("xnor", "xor")


@pytest.mark.parametrize(
    ("problem", "least"), [("adder-3", 12), ("parity-12", 11), ("multiplexer-4", 9)]
)
def test_known_least_sizes_are_reached(problem, least):
    assert synthesize(problem, 60_000).size <= least


def test_abc_proves_each_export_equal_to_the_table(program, tmp_path, cli):
    x = all_rows(6)
    products = (x[:, :3] @ [1, 2, 4]) * (x[:, 3:] @ [1, 2, 4])
    y = np.column_stack(
        [products[:, None] >> np.arange(6) & 1, x[:, 0], 1 - x[:, 1], 0 * x[:, 0] + 1]
    )
    rows = (f"{''.join(map(str, a))} {''.join(map(str, b))}\n" for a, b in zip(x, y, strict=True))
    (tmp_path / "t.pla").write_text(f".i 6\n.o 9\n{''.join(rows)}.e\n")
    flags = ["--max-evaluations", 100_000, "--json", "--out", tmp_path]
    figures = json.loads(cli("synthesize", tmp_path / "t.pla", *flags)[1])
    assert figures["gates"] < 34  # ABC has 36.
    model = cgp_plugins.load_model(tmp_path)
    for format, name in [("blif", "c.blif"), ("aiger", "c.aig"), ("verilog", "c.v")]:
        written = export(model, format)
        (tmp_path / name).write_bytes(written if format == "aiger" else written.encode())
        command = [program("berkeley-abc"), "-c", f"read t.pla; strash; cec -n {name}"]
        assert "Networks are equivalent" in subprocess.check_output(
            command, cwd=tmp_path, text=True
        )


@pytest.mark.parametrize("max_error", [0, 40])
def test_a_netlist_of_more_rows_than_the_sample_keeps_its_bound(max_error, tmp_path):
    (path := tmp_path / "exact.blif").write_text(array_multiplier(6))
    result = synthesize(path, 60_000, max_error=max_error)
    rows = np.arange(2**12)
    outputs, gates, _ = simulated(export(result, "blif"))
    errors = abs(outputs @ 2 ** np.arange(12) - (rows % 64) * (rows // 64))
    assert errors.max() == result.details["worst_case_error"] <= max_error
    assert (errors.mean(), (errors > 0).mean()) == (
        result.details["mean_error"],
        result.details["error_rate"],
    )
    assert gates <= (120 if max_error else 168)


def test_a_greatest_depth_is_kept_or_said_to_be_missed():
    assert synthesize("parity-8", 50_000, max_depth=3).details == {"gates": 7, "depth": 3}
    assert synthesize("adder-4", 100_000, max_depth=5).details["depth"] <= 5
    impossible = synthesize("parity-8", max_depth=2)
    assert (impossible.solved, impossible.train_fitness) == (False, 1)


def test_starts(tmp_path):
    (path := tmp_path / "exact.blif").write_text(array_multiplier(3))
    assert synthesize("multiplier-3", 1, path).size == 30
    assert evolve(make_toolbox("multiplier-3"), start=path, max_evaluations=1).solved
    path.write_text(array_multiplier(3).replace("a0 b0 n0\n11", "a0 b0 n0\n10"))
    with pytest.raises(InputError, match="x0 x1 x2 x3 x4 x5 are 100000, its output 'y0' is wrong"):
        synthesize("multiplier-3", 1, path)


def test_a_checkpoint_islands_and_a_study(tmp_path, cli):
    def run(**options):
        toolbox = make_toolbox("multiplier-4", "circuit-search")
        return evolve(toolbox, seed=1, max_evaluations=100_000, **options)

    run(checkpoint=tmp_path / "run.json", callback=lambda progress: progress.evaluations > 5000)
    assert run(checkpoint=tmp_path / "run.json").best == run().best
    toolbox = make_toolbox("adder-3", "circuit-search")
    assert evolve(toolbox, seed=1, max_evaluations=30_000, islands=2).details["gates"] == 12
    (tmp_path / "s.toml").write_text(
        'problems = ["adder-2"]\nruns = 2\nmax_evaluations = 3000\n'
        '[variants.shrunk]\noptimizer = "circuit-search"\ngrid.xor = [true, false]\n'
    )
    assert cli("study", tmp_path / "s.toml", "--out", tmp_path / "study")[0] == 0
    runs = cgp_plugins.load_study(tmp_path / "study")
    assert runs.gates[runs.xor].tolist() == [7, 7]
    with_xor, without = for_ranking(runs).min()
    assert with_xor < without


def test_what_does_not_fit_is_refused():
    noise = truth_table(all_rows(17), np.random.default_rng(0).integers(2, size=(2**17, 2)))
    for problem, given_settings, message in [
        (noise, {}, "up to 10,000 gates"),
        ("koza-3", {}, "use fit"),
        ("adder-2", {"functions": "and,or"}, "xor=false"),
    ]:
        with pytest.raises(InputError, match=message):
            synthesize(problem, **given_settings)
    with pytest.raises(InputError, match="for synthesize"):
        evolve(make_toolbox("adder-2", max_error=1))


def test_a_migrant_does_not_displace_what_an_island_has_found():
    x = all_rows(8)
    products = (x[:, :4] @ 2 ** np.arange(4)) * (x[:, 4:] @ 2 ** np.arange(4))
    gray = products ^ products >> 1  # Unlike the product itself, it has no good first circuit.
    toolbox = make_toolbox(truth_table(x, gray[:, None] >> np.arange(8) & 1), "circuit-search")
    # The first migration comes after 1,000 moves on each island, and the next six close behind.
    for seed in range(3):
        early, late = (
            evolve(toolbox, seed=seed, max_evaluations=moves, islands=2).details["gates"]
            for moves in (2000, 120_000)
        )
        assert late < 0.9 * early


def test_rows_that_do_not_matter_are_not_called_rows_of_the_table(tmp_path, cli):
    (tmp_path / "t.pla").write_text(".i 3\n.o 1\n.type fr\n111 1\n000 0\n")
    assert "on all 2 specified rows" in cli("synthesize", tmp_path / "t.pla")[1]


def test_of_the_smallest_circuits_the_shallowest_is_chosen():
    assert synthesize("parity-8", 50_000).details == {"gates": 7, "depth": 3}


def test_the_front_is_printed_and_saved(tmp_path, cli):
    _, printed, _ = cli("synthesize", "adder-4", "--max-evaluations", 400_000, "--out", tmp_path)
    rows = [tuple(map(int, row)) for row in re.findall(r"^[> ] +(\d+) +(\d+)$", printed, re.M)]
    assert len(rows) > 1
    assert (np.sign(np.diff(rows, axis=0)) == [1, -1]).all()
    x = all_rows(8)
    total = (x[:, :4] + x[:, 4:]) @ 2 ** np.arange(4)
    for gates, depth in rows:
        model = cgp_plugins.load_model(tmp_path / f"front/size-{gates:03}.json")
        outputs, *figures = simulated(export(model, "blif"))
        assert figures == [gates, depth]
        assert (outputs @ 2 ** np.arange(5) == total).all()
    assert f"> {rows[0][0]:>8} {rows[0][1]:>8}" in printed


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    ("function", "most"),
    [(lambda a, b: a * b, 168), (lambda a, b: 7 * a * a - 3 * a * b - 11, 700)],
)
def test_a_polynomial_begins_as_an_array_of_adders(function, most, is_reversed):
    """168 gates are the schoolbook multiplier's. Splitting on inputs takes over a thousand."""
    x = all_rows(12)
    a, b = x[:, :6] @ 2 ** np.arange(6), x[:, 6:] @ 2 ** np.arange(6)
    y = function(a, b)[:, None] >> np.arange(12) & 1
    y = y[:, ::-1] if is_reversed else y
    result = synthesize(truth_table(x, y), 1)
    assert (result.model.predict(x) == y).all()
    assert result.size <= most
