import json
import math
import re
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from deap import tools

from cgp_plugins import InputError, evolve, load_study, make_toolbox, run_study, write_report
from cgp_plugins.studies.report.ranking import Ranking
from cgp_plugins.studies.report.scales import with_solutions_at_zero
from cgp_plugins.studies.statistics import Friedman, friedman, quartiles, vargha_delaney


def test_a_is_the_share_of_pairs_of_runs_that_are_won():
    scores = np.random.default_rng(0).choice([1, 2, 3, np.inf, np.nan], (15, 6))
    expected = []
    for other in scores.T[1:]:
        both = ~np.isnan(scores[:, 0]) & ~np.isnan(other)
        pairs = list(product(scores[both, 0], other[both]))
        expected.append(sum((a < b) + (a == b) / 2 for a, b in pairs) / len(pairs))
    assert vargha_delaney(scores[:, 0], scores[:, 1:]) == pytest.approx(expected)


def test_quartiles_beside_infinite_values():
    assert quartiles(np.array([4, 1, 2, 3.0])).tolist() == [1.75, 2.5, 3.25]
    assert quartiles(np.array([1, 2, 3, np.inf, np.inf])).tolist() == [2, 3, np.inf]
    assert quartiles(np.array([1, 3, np.inf, np.inf])).tolist() == [2.5, np.inf, np.inf]


def test_friedman_is_the_textbooks_formula_with_ties():
    scores = np.random.default_rng(0).integers(4, size=(12, 3)) + np.arange(3) // 2
    ranks = np.array([[sum(row < x) + (sum(row == x) + 1) / 2 for x in row] for row in scores])
    n, k = ranks.shape
    middle = (k + 1) / 2
    # Conover's form. With two degrees of freedom, the chi-square's tail is an exponential.
    statistic = (k - 1) * ((ranks.sum(0) - n * middle) ** 2).sum() / ((ranks - middle) ** 2).sum()
    expected = statistic, math.exp(-statistic / 2), statistic / (n * (k - 1))
    assert friedman(ranks, 0.05)[:3] == pytest.approx(expected)


@pytest.mark.parametrize(("variants", "q"), [(2, 1.960), (3, 2.343), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_follows_nemenyis_table(variants, q):
    found = friedman(np.tile(np.arange(1.0, variants + 1), (14, 1)), 0.05)
    expected = q * math.sqrt(variants * (variants + 1) / (6 * 14))
    assert found.critical_difference == pytest.approx(expected, abs=1e-3)
    assert found.concordance == pytest.approx(1)


def test_two_variants_have_the_sign_test_and_equal_ones_no_difference():
    ranks = np.array([[1, 2]] * 6 + [[2, 1], [1.5, 1.5]])
    assert friedman(ranks, 0.05).p == pytest.approx(2 * (1 + 7) / 2**7)
    assert friedman(np.full((4, 3), 2.0), 0.05)[:3] == (0, 1, 0)


@pytest.mark.parametrize(("p", "groups"), [(0.01, [(1, 2), (1.5, 2.4)]), (0.2, [(1, 4)])])
def test_bars_join_what_is_not_told_apart(p, groups):
    means = pd.DataFrame([[1, 1.5, 2, 2.4, 4]])
    assert Ranking(means, Friedman(0, p, 0, 1.0)).groups() == groups


def test_the_report_ranks_across_problems_and_files_its_figures(tmp_path):
    """On `solved`, c is quickest, and a and b never solve. `partial` lacks that problem."""
    medians = {"p": {"a": 1, "b": 2, "c": 3, "partial": 0}, "q": {"a": 1, "b": 1, "c": 3}}
    rows = [
        {"problem": problem, "variant": variant, "seed": seed, "test_fitness": median + seed - 2}
        for problem in medians
        for (variant, median), seed in product(medians[problem].items(), range(5))
    ] + [
        {"problem": "solved", "variant": variant, "seed": seed, "train_fitness": error}
        for (variant, error), seed in product({"a": 2, "b": 1, "c": 0}.items(), range(5))
    ]
    with (tmp_path / "runs.jsonl").open("w") as file:
        for row in rows:
            more = {"solved": row.get("train_fitness") == 0, "evaluations": 50, "size": 1}
            print(json.dumps(row | more), file=file)
    page = write_report(tmp_path).read_text()
    ranks = pd.read_csv(tmp_path / "tables/ranks.csv", index_col="variant")["mean rank"]
    assert ranks.to_dict() == pytest.approx({"a": 5.5 / 3, "b": 5.5 / 3, "c": 7 / 3})
    first = pd.read_csv(tmp_path / "tables/results.csv").iloc[0]
    assert first[["Q1 fitness", "median fitness", "Q3 fitness"]].tolist() == [0, 1, 2]
    assert "1 [0, 2]" in page
    assert "1 [0, 2]" in (tmp_path / "tables/results.tex").read_text()
    assert pd.read_csv(tmp_path / "tables/pairs.csv")["A"][0] == (15 + 4 / 2) / 25
    drawn = sorted(path.stem for path in tmp_path.glob("figures/*.svg"))
    assert drawn == ["critical-difference", "share-solved"]
    assert page.count("<img") == len(drawn)
    for name in drawn:
        texts = set(ElementTree.parse(tmp_path / f"figures/{name}.svg").getroot().itertext())
        assert {"c", "c (2.33)"} & texts
        pdf = (tmp_path / f"figures/{name}.pdf").read_bytes()
        assert re.findall(rb"/Subtype /(Type\d)", pdf) == [b"Type0"] * pdf.count(b"/FontFile2")


def statistics():
    fitness, size = tools.Statistics(lambda i: i.fitness.values), tools.Statistics(lambda i: i.size)
    both = tools.MultiStatistics(fitness=fitness, size=size)
    both.register("mean", np.mean, axis=0)
    size.register("ends", np.quantile, q=[0, 1])
    return both


def test_deaps_statistics_are_logged_and_drawn(tmp_path):
    variants = {"plus": {"optimizer": "mu-plus-lambda"}}
    study = {"problems": ["koza-3"], "runs": 2, "max_evaluations": 500, "variants": variants}
    run_study(study, tmp_path, stats=statistics(), jobs=1)
    logs = load_study(tmp_path, "logs").query("seed == 1")
    toolbox = make_toolbox("koza-3", "mu-plus-lambda", data_seed=1)
    chapters = evolve(toolbox, seed=1, max_evaluations=500, stats=statistics()).logbook.chapters
    assert logs["size.mean"].tolist() == chapters["size"].select("mean")
    assert logs["size.ends.1"].tolist() == [ends[1] for ends in chapters["size"].select("ends")]
    means = np.ravel(chapters["fitness"].select("mean"))
    assert logs["fitness.mean"].to_numpy() == pytest.approx(
        np.where(means < np.inf, means, np.nan), nan_ok=True
    )
    write_report(tmp_path)
    assert (tmp_path / "figures/logged-size-mean.pdf").exists()
    with pytest.raises(InputError, match=r"stats was .*, and is now null"):
        run_study(study, tmp_path)


def test_statistics_that_cannot_be_logged_are_refused(tmp_path, study):
    taken = tools.Statistics()
    taken.register("seed", len)
    with pytest.raises(InputError, match="has its own 'seed'"):
        run_study(study, tmp_path, stats=taken)
    with pytest.raises(InputError, match=r"run_study\(\.\.\., stats=stats\)"):
        run_study(study | {"stats": taken}, tmp_path)


def test_variants_with_other_losses_or_scales_are_compared_in_the_targets_units(tmp_path):
    x = np.linspace(1, 2, 40)
    frame = pd.DataFrame({"x": x, "y": 1000 * x * x})
    variants = {"plain": {}, "huber": {"loss": "huber"}, "raw": {"scaling": "none"}}
    tables = {"own": {"data": frame[::2], "test": frame[1::2]}}
    study = {"problems": ["own"], "tables": tables, "runs": 1, "max_evaluations": 300}
    run_study(study | {"variants": variants}, tmp_path)
    assert "differ in loss or scaling" in write_report(tmp_path).read_text()
    expected = []
    for settings in variants.values():
        toolbox = make_toolbox(frame[::2], test=frame[1::2], **settings)
        model = evolve(toolbox, seed=0, max_evaluations=300).model
        expected.append(math.sqrt(np.mean((model.predict(frame[1::2]) - frame.y[1::2]) ** 2)))
    results = pd.read_csv(tmp_path / "tables/results.csv")
    assert results["median fitness"].tolist() == pytest.approx(expected)
    assert pd.read_csv(tmp_path / "tables/wilcoxon.csv")["best"][0] == "too few runs to tell"

    runs = load_study(tmp_path).drop(columns="train_rmse")  # As an earlier release saved them.
    runs.to_json(tmp_path / "runs.jsonl", orient="records", lines=True)
    assert "does not compare" in write_report(tmp_path).read_text()
    assert pd.read_csv(tmp_path / "tables/pairs.csv").empty


def test_a_correct_circuit_converges_to_no_wrong_bits(tmp_path):
    study = {"problems": ["adder-1"], "runs": 2, "max_evaluations": 2000}
    runs = run_study(study | {"variants": {"small": {"minimise": True}}}, tmp_path)
    logs = load_study(tmp_path, "logs")
    shown = with_solutions_at_zero(logs, runs).best_so_far
    assert shown.tolist() == logs.best_so_far.astype(int).tolist() != logs.best_so_far.tolist()
