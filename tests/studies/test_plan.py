from pathlib import Path

import numpy as np
import pytest

from cgp_plugins import Component, register
from cgp_plugins.studies.plan import read_plan

STUDIES = Path(__file__).parents[2] / "examples/studies"
START = 'problems = ["koza-3", "parity-3"]\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("problems = [", ["not TOML"]),
        ("[variants.a]", ["'problems' must be a list"]),
        ('problems = "koza-3"\n[variants.a]', ["'problems' must be a list"]),
        ('problems = ["koza-3", "koza-3"]\n[variants.a]', ["'koza-3' twice"]),
        ('problems = ["koza-3", "kosa-3"]\n[variants.a]', ["'kosa-3'", "Did you mean 'koza-3'"]),
        (
            'problems = ["t"]\n[tables.t]\npath = "no.csv"\n[variants.a]',
            ["'t'", "no.csv", "--data"],
        ),
        (
            'problems = ["t"]\n[tables.t]\npath = "t.csv"\ntarget = "z"\n[variants.a]',
            ["'t'", "'z'"],
        ),
        (
            'problems = ["t"]\n[tables.t]\npath = "t.csv"\ntargte = "y"\n[variants.a]',
            ["'targte'", "'target'"],
        ),
        ('problems = ["t"]\n[tables.t]\ntarget = "y"\n[variants.a]', ["'t'", "'path'"]),
        (START, ["no variants"]),
        (START + "run = 3\n[variants.a]", ["'run'", "'runs'"]),
        (START + "runs = 0\n[variants.a]", ["runs must be"]),
        (START + "runs = 600_000\n[variants.a]", ["1,200,000 runs", "limit"]),
        (START + "max_evaluations = 'many'\n[variants.a]", ["max_evaluations must be"]),
        (START + "variants.a = 'standard'", ["'variants.a' must be a table"]),
        (START + "[variants.a]\n[variants.b]\nnode = 5", ["variant 'b'", "'node'", "'nodes'"]),
        (START + "[variants.b]\nnodes = [5, 6]", ["variant 'b'", "nodes must be", "grid.nodes"]),
        ('problems = ["t"]\n[tables.t]\nfile = "t.csv"\n[variants.a]', ["'t'", "no 'path'"]),
        ('problems = ["t.csv"]\n[variants.a]\non.t.csv.nodes = 5', ['on."t.csv"']),
        (START + "[variants.b]\noptimizer = 'mmass'", ["variant 'b'", "optimizer 'mmass'"]),
        (START + "[variants.b]\ngrid.nodes = [5, -1]", ["'b nodes=-1'", "nodes must be"]),
        (START + "[variants.b]\ngrid.nodes = 5", ["variant 'b'", "'grid.nodes' must be a list"]),
        (
            START + "[variants.b]\ngrid.nodes = [5, 5]",
            ["variant 'b'", "'grid.nodes' has '5' twice"],
        ),
        (
            START + "[variants.b]\ngrid.nodes = [5]\non.koza-3.nodes = 6",
            ["variant 'b'", "'nodes' is in the grid"],
        ),
        (
            START + f"[variants.b]\ngrid.mu = {[*range(40)]}\ngrid.nodes = {[*range(40)]}",
            ["1,000 variants"],
        ),
        (START + "[variants.b]\non.koza.nodes = 5", ["variant 'b'", "'on.koza'", "'koza-3'"]),
        (START + "[variants.b]\non.parity-3.rho = 0.5", ["variant 'b' on 'parity-3'", "'rho'"]),
        (START + "[variants.b]\nfunctions = 'add'", ["variant 'b' on 'parity-3'", "'add'"]),
        (START + "[variants.b]\nruns = 5", ["variant 'b'", "'runs'", "top"]),
        (
            START + "[variants.b]\nengine = 'compiled'\nmutation = 'in-python'",
            ["variant 'b'", "no kernel for mutate"],
        ),
        (START + '[variants."a\\nb"]', ["one line"]),
        (
            'problems = ["parity-3"]\n[variants.b]\noptimizer="steady-state"\ncrossover_rate = 0.5',
            ["variant 'b'", "crossover_rate"],
        ),
    ],
)
def test_a_mistake_is_named_before_anything_runs(tmp_path, cli, text, words):
    register("mutation", Component("in-python", lambda toolbox: lambda each: (each,)))
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{n},{n * n}\n" for n in range(20)))
    (tmp_path / "study.toml").write_text(text)
    status, _, errors = cli("study", tmp_path / "study.toml", "--out", tmp_path / "out")
    assert (status, [word for word in words if word not in errors]) == (2, []), errors
    assert not (tmp_path / "out").exists()


def test_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "study.toml").write_text(f'{START}[variants."é"]\n', "utf-8-sig", newline="\r\n")
    assert read_plan(tmp_path / "study.toml", None).cells[0].variant.name == "é"


def test_the_nearest_limit_wins_and_a_grid_takes_any_collection():
    study = {
        "problems": ["koza-3", "parity-3", "parity-4"],
        "max_evaluations": 1,
        "tables": {"parity-3": {"max_evaluations": 2}},
        "variants": {
            "a": {"on": {"parity-4": {"max_evaluations": 3}}},
            "b": {"max_evaluations": 4, "grid": {"nodes": np.arange(7, 8), "skip": (True,)}},
        },
    }
    cells = read_plan(study, None).cells
    assert [cell.definition["max_evaluations"] for cell in cells] == [1, 4, 2, 4, 3, 4]
    assert cells[1].variant.name == "b nodes=7 skip=true"


@pytest.mark.parametrize(
    ("name", "runs"), [("boolean-gp", 19_800), ("boolean-gp-quick", 612), ("ant-cgp-quick", 210)]
)
def test_the_shipped_studies_that_need_no_data(name, runs):
    cells, seeds = read_plan(STUDIES / f"{name}.toml", None)
    assert len(cells) * len(seeds) == runs


@pytest.mark.filterwarnings("ignore::cgp_plugins.DataWarning")
def test_the_first_papers_study_has_its_problems_without_their_leaks(shared):
    cells, _ = read_plan(STUDIES / "ant-cgp.toml", shared / "data/tables")
    tasks = {cell.problem.name: cell.problem.loaded.contents.task(0, 0.2) for cell in cells[::10]}
    assert (len(cells), len(tasks)) == (18 * 10, 18)
    classified = {name for name, task in tasks.items() if task.targets[0].labels}
    assert classified == {"adult", "kidney", "bach", "car"}
    for name in ("bike-day", "bike-hour", "kidney"):
        assert not {"casual", "registered", "id"} & {column.name for column in tasks[name].inputs}
