import base64
import json
import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from cgp_plugins import InputError, load_study, run_study, write_report
from cgp_plugins.studies.report import curves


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
    assert wilcoxon.to_numpy().tolist() == [["p", "evaluations to solve", "quick", 2, 2]]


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


def test_the_page_stands_alone_and_names_stay_text(tmp_path, cli, program):
    names = ["<script>alert(1)</script>", "=1+1", r"[_$\frac{ & 100% #^~ 名"]
    problem = r"</text><b>$\x$ 名"
    variants = {
        name: {"optimizer": "steady-state", "grid": {"population": [5, 9]}} for name in names
    }
    tables = {problem: {"data": "parity-2"}}
    study = {"problems": [problem], "tables": tables, "variants": variants, "runs": 2}
    run_study(study | {"max_evaluations": 200}, tmp_path)
    assert cli("report", tmp_path)[:2] == (0, f"{tmp_path / 'report.html'}\n")
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"script", "b", "link", "text"}
    assert all(link.startswith(("#", "data:")) for link in page.links)
    headings = {"Convergence", "Share solved", "Sweep of population", "Logged: marked"}
    assert {problem, *names, *headings} <= set(page.texts)
    assert problem in page.plotted_texts()
    shown = pd.read_csv(tmp_path / "tables/results.csv")["variant"][::2]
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
