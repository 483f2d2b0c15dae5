import base64
import json
import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from cgp_plugins import InputError, load_study, run_study, write_report
from cgp_plugins.studies.report import curves, plots, tables


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)

    def plotted_texts(self):
        images = (
            base64.b64decode(link.partition(",")[2]) for link in self.links if "base64" in link
        )
        return {text for image in images for text in ElementTree.fromstring(image).itertext()}


@pytest.fixture
def made_up(tmp_path):
    """Twelve seeds: `quick` solves them all, `slow` nine, and `quits` stops early and unsolved."""
    with (tmp_path / "runs.jsonl").open("w") as file:
        for seed in range(12):
            for variant, spent, solved in [
                ("quick", 100 + seed, True),
                ("slow", 500 + 10 * seed if seed < 9 else 1000, seed < 9),
                ("quits", 10, False),
            ]:
                run = {
                    "problem": "p",
                    "variant": variant,
                    "seed": seed,
                    "solved": solved,
                    "size": 4,
                }
                counts = {"evaluations": spent, "evaluations_to_best": spent // 2}
                print(json.dumps(run | counts | {"train_fitness": 1 - solved}), file=file)
    return tmp_path


def test_the_tables_censor_unsolved_runs(made_up):
    page = Page(write_report(made_up))
    success, results, pairs, wilcoxon = (
        pd.read_csv(made_up / f"tables/{name}.csv")
        for name in ("success", "results", "pairs", "wilcoxon")
    )
    assert success["success rate"].tolist() == [1, 0.75, 0]
    assert success["median evaluations"].tolist() == [105.5, 555, np.inf]
    assert success["expected running time"].tolist() == [105.5, (9 * 540 + 3000) / 9, np.inf]
    assert "over the cap" in page.texts
    assert results["mean fitness"].tolist() == [0, 0.25, 1]
    assert results["mean weight"].is_monotonic_decreasing
    assert results["P(largest weight)"][0] > 0.99
    # All differences have one sign, in 12, 12 and 9 unequal pairs.
    assert pairs["p"].tolist() == pytest.approx([2 / 2**12, 2 / 2**12, 2 / 2**9])
    assert pairs["corrected p"].tolist() == pytest.approx(2 * pairs["p"])
    assert pairs["better"].tolist() == ["quick", "quick", "slow"]
    assert pairs["A"].tolist() == [1, 1, 0.875]
    assert wilcoxon.to_numpy().tolist() == [["p", "evaluations to solve", "quick", 2, 2, 1]]


def test_one_wild_run_moves_the_mean_and_not_the_median(made_up):
    runs = [json.loads(line) for line in (made_up / "runs.jsonl").read_text().splitlines()]
    for run in runs:
        wild = 1e288 if run["seed"] == 11 else run["seed"]
        run |= {"test_fitness": wild, "seconds": run["seed"], "engine": "python"}
    (made_up / "runs.jsonl").write_text("".join(f"{json.dumps(run)}\n" for run in runs))
    write_report(made_up)
    row = pd.read_csv(made_up / "tables/results.csv").iloc[0]
    assert (row["median fitness"], row["mean fitness"]) == (5.5, pytest.approx(1e288 / 12))
    assert row["std fitness"] == pytest.approx(1e288 / 12**0.5)
    assert (row["median seconds"], row["engine"]) == (5.5, "python")


def test_parsimony_counts_the_problems_on_which_a_scheme_differs_from_its_twin():
    cells = {
        f"{name}{size}": {"replacement": name, "population": size}
        for name in ("B", "BP", "D")
        for size in (1, 2)
    }
    variants = {name: {"on": dict.fromkeys("pqr", settings)} for name, settings in cells.items()}
    tested = pd.DataFrame(
        [
            *[("p", "B1", "BP1", "BP1"), ("q", "B1", "BP1", "BP1"), ("r", "B1", "BP1", None)],
            *[("p", "BP2", "B2", "B2"), ("p", "B1", "BP2", "B1"), ("p", "B1", "D1", "D1")],
        ],
        columns=["problem", "variant", "other", "better"],
    )
    counts = tables.parsimony(tested.assign(measure="m"), variants)
    assert counts.to_numpy().tolist() == [["B1", 2, 1, 0], ["B2", 0, 0, 1]]


def test_a_sweep_over_names_is_points():
    def lines_drawn(values):
        axes = Figure().add_subplot()
        plots._draw(axes, curves.Panel("p", "key", "y", {"v": (values, [1, 2])}), {"v": 0})
        return [line.get_linestyle() for line in axes.lines]

    assert (lines_drawn(["a", "b"]), lines_drawn([5, 9])) == (["None"], ["-"])


def test_the_curves(made_up):
    runs = load_study(made_up)
    x, y = next(curves.share_solved(runs)).lines["slow"]
    assert (x[1], y[1], x[-1], y[-1]) == (500, 1 / 12, 1000, 0.75)
    grid = {name: {"group": "g", "grid": {"n": n}} for name, n in [("quick", 5), ("quits", 2)]}
    assert next(curves.sweep(runs, grid, "n")).lines == {"g": ((2, 5), (111, 105.5))}
    entries = [(0, 1, 9), (0, 10, 1), (1, 1, 8), (1, 1000, 2), (2, 1, 7), (2, 100, 3)]
    logs = pd.DataFrame(entries, columns=["seed", "evaluations", "best_so_far"])
    x, y = next(curves.convergence(logs.assign(problem="p", variant="v"))).lines["v"]
    assert y.tolist() == [8 if at < 10 else 7 if at < 100 else 3 if at < 1000 else 2 for at in x]


def test_activity_shows_positional_bias(tmp_path):
    variants = {"plain": {}, "reorder": {"reorder": True}, "tree": {"representation": "tree"}}
    study = {"problems": ["parity-7"], "runs": 20, "max_evaluations": 3000, "variants": variants}
    runs = run_study(study | {"activity": True}, tmp_path)
    own = runs[runs["variant"] != "tree"].assign(genome_nodes=100)
    assert own["active_nodes"].map(len).tolist() == own["size"].tolist()
    lines = next(curves.activity(own)).lines
    for name, (_, shares) in lines.items():
        assert 100 * shares.mean() == pytest.approx(own["size"][own["variant"] == name].mean())
    assert lines["plain"][1][0] > 3 * lines["plain"][1][-1]
    assert "position of the node" in Page(write_report(tmp_path)).plotted_texts()
    run_study(study | {"runs": 1}, tmp_path / "without")
    with pytest.raises(InputError, match="activity was null, and is now true"):
        run_study(study | {"activity": True}, tmp_path / "without")
    with pytest.raises(InputError, match='reorder was "shuffle", and is now null'):
        run_study(study | {"variants": {"reorder": {}}}, tmp_path)


def test_the_page_stands_alone_and_names_stay_text(tmp_path, cli, program):
    names = ["<script>alert(1)</script>", "=1+1", r"[_$\frac{ & 100% #^~ 名"]
    problem = r"</text><b>$\x$ 名"
    variants = {
        name: {"optimizer": "steady-state", "grid": {"population": [5, 9]}} for name in names
    }
    variants["D"] = {"optimizer": "steady-state", "population": 5, "replacement": "D"}
    tables = {problem: {"data": "parity-2"}}
    study = {"problems": [problem], "tables": tables, "variants": variants, "runs": 2}
    run_study(study | {"max_evaluations": 200}, tmp_path)
    assert cli("report", tmp_path)[:2] == (0, f"{tmp_path / 'report.html'}\n")
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"script", "b", "link", "text"}
    assert all(link.startswith(("#", "data:")) for link in page.links)
    headings = {"Convergence", "Share solved", "Sweep of population", "Logged: marked", "Parsimony"}
    assert {problem, *(f"{name} population=5" for name in names), *headings} <= set(page.texts)
    assert {problem, *names} <= page.plotted_texts()
    shown = pd.read_csv(tmp_path / "tables/results.csv")["variant"][:6:2]
    assert shown.tolist() == [f"{name} population=5" for name in (names[0], "'=1+1", names[2])]
    inputs = "\n\n".join(rf"\input{{{path.name}}}" for path in tmp_path.glob("tables/*.tex"))
    document = rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}"
    (tmp_path / "tables/all.tex").write_text(document)
    latex = subprocess.run(
        [program("pdflatex"), "-halt-on-error", "all"], cwd=tmp_path / "tables", capture_output=True
    )
    assert latex.returncode == 0, latex.stdout[-800:]


@pytest.mark.filterwarnings("ignore::cgp_plugins.StudyWarning")
def test_one_run_and_one_failure(tmp_path, offer):
    offer("broken", lambda toolbox: {}["<key>"])
    study = {"problems": ["koza-3"], "runs": 1, "max_evaluations": 9}
    run_study(study | {"variants": {"bad": {"mutation": "broken"}}}, tmp_path)
    with pytest.raises(InputError, match="No run"):
        write_report(tmp_path)
    run_study(study | {"variants": {"bad": {"mutation": "broken"}, "good": {}}}, tmp_path)
    assert {"Failures", "KeyError: '<key>'", "good"} <= set(Page(write_report(tmp_path)).texts)


def test_a_folder_without_runs_is_refused(tmp_path, cli):
    status, _, errors = cli("report", tmp_path)
    assert (status, bool(re.search("has no runs.jsonl", errors))) == (2, True)
