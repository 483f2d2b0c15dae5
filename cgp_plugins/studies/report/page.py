"""`write_report`: one page that needs no other file."""

import os
from collections.abc import Callable, Iterable, Iterator
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...errors import InputError
from ..folder import read_table
from ..manifest import Manifest, read_manifest
from ..plan import label, spelt
from . import curves, formats, tables
from .measures import for_ranking
from .plots import figures, stacked_bars

MAX_PLOTTED, MAX_FAILURES_SHOWN = 40, 50

_RESULTS = """Fitness is on the test rows where there are any, and lower is better. Read the median
first, since one wild run can swamp a mean. Each seed ranks the variants by fitness; without test
rows, the quicker of two solutions is the better. The weights come from a Plackett-Luce model of
those rankings, with ties broken at random. A variant's weight is its chance to come first in one
run, and the next column is the probability that no variant has a larger one. The engine is python
if any part of the search was."""
_SUCCESS = """An unsolved run counts as over the cap. The expected running time is all the
evaluations that were spent, for each success."""
_WILCOXON = """Two-sided signed-rank tests on runs paired by seed, at the 5% level divided by the
number of a variant's opponents (Bonferroni). An unsolved run counts as the longest. Each test is in
pairs.csv."""
_PARSIMONY = """Each variant against the same one with parsimony, such as D against DP. A bar counts
the problems on which the tests above favour either side. Where few runs solve, they favour none."""
_MEDIANS = "The median over the runs. A run that has ended keeps its last value."


class Section(NamedTuple):
    title: str
    note: str
    parts: list[str]


def write_report(folder: str | os.PathLike[str]) -> Path:
    """Write `report.html` and `tables/` in a study's folder, and return the page's path."""
    path = Path(folder).expanduser()
    runs, manifest = read_table(path, "runs"), read_manifest(path)
    if runs.empty:
        raise InputError(f"No run in {path} has finished. See failures.jsonl, or run the study.")
    runs = _with_genome_nodes(runs, manifest)
    shown, others = _tables(runs, manifest), _records(path, manifest)
    sections = [
        Section("Results", _RESULTS, [formats.to_html(shown["results"])]),
        Section("Success", _SUCCESS, [formats.to_html(shown["success"])]),
        Section(
            "Wilcoxon tests",
            _WILCOXON,
            [formats.to_html(shown["wilcoxon"])] if len(shown["wilcoxon"]) else [],
        ),
        Section(
            "Parsimony",
            _PARSIMONY,
            [stacked_bars(shown["parsimony"], "problems")] if "parsimony" in shown else [],
        ),
        *_plots(runs, read_table(path, "logs"), manifest),
    ]
    counts = len(runs), runs["problem"].nunique(), runs["variant"].nunique()
    summary = "Runs: {:,}. Problems: {:,}. Variants: {:,}.".format(*counts)
    page = _page(path.resolve().name, summary, [others[0], *sections, *others[1:]])
    try:
        (path / "tables").mkdir(exist_ok=True)
        for name, table in shown.items():
            (path / "tables" / f"{name}.csv").write_text(formats.to_csv(table), "utf-8")
            if name != "pairs":
                (path / "tables" / f"{name}.tex").write_text(formats.to_latex(table), "utf-8")
        (path / "report.html").write_text(page, "utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return path / "report.html"


def _with_genome_nodes(runs: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    nodes = {
        (problem, variant): definition.get("nodes")
        for variant, entry in manifest["variants"].items()
        for problem, definition in entry["on"].items()
    }
    cells = zip(runs["problem"], runs["variant"], strict=True)
    return runs.assign(genome_nodes=pd.to_numeric(list(map(nodes.get, cells)), "coerce"))


def _tables(runs: pd.DataFrame, manifest: Manifest) -> dict[str, pd.DataFrame]:
    pairs = _by_problem(runs, lambda own: pd.concat([pd.DataFrame(), *tables.pairs(own)]))
    parsimony = tables.parsimony(pairs, manifest["variants"])
    return {
        "results": _by_problem(runs, tables.results).dropna(axis="columns", how="all"),
        "success": _by_problem(runs, tables.success),
        "wilcoxon": _by_problem(pairs, tables.wilcoxon),
        "pairs": pairs,
        **({"parsimony": parsimony} if len(parsimony) else {}),
    }


def _by_problem(frame: pd.DataFrame, rows_of: Callable[[pd.DataFrame], Any]) -> pd.DataFrame:
    parts = {name: pd.DataFrame(rows_of(own)) for name, own in frame.groupby("problem", sort=False)}
    if not parts:
        return pd.DataFrame({"problem": []})
    return pd.concat(parts, names=["problem"]).reset_index("problem").reset_index(drop=True)


def _plots(runs: pd.DataFrame, logs: pd.DataFrame, manifest: Manifest) -> Iterator[Section]:
    variants = manifest["variants"]
    ranks = [for_ranking(own).rank(axis=1, pct=True) for _, own in runs.groupby("problem")]
    best = set(pd.concat(ranks).mean().nsmallest(MAX_PLOTTED).index)
    cut = ""
    if runs["variant"].nunique() > MAX_PLOTTED:
        cut = f" Only the {MAX_PLOTTED} variants of the best mean rank are drawn."
    # A large grid is parted by its last key.
    families = {
        name: label("", dict(list(variants.get(name, {"grid": {}})["grid"].items())[-1:]))
        for name in runs["variant"].unique()
        if name in best
    }

    def section(title: str, note: str, panels: Iterable[curves.Panel]) -> Section:
        return Section(title, note, list(figures(list(panels), families)))

    logs = logs[logs["variant"].isin(best)]
    yield section("Convergence", _MEDIANS + cut, curves.convergence(logs) if len(logs) else ())
    solved = curves.share_solved(runs[runs["variant"].isin(best)])
    yield section(
        "Share solved", f"The runs that were solved within so many evaluations.{cut}", solved
    )
    note = f"How often the node at each position is active in the best program of a run.{cut}"
    yield section("Activity", note, curves.activity(runs[runs["variant"].isin(best)]))
    for key in curves.swept_keys(variants):
        note = "A median that is over the cap is drawn at the cap."
        yield section(f"Sweep of {key}", note, curves.sweep(runs, variants, key))
    grid_keys = {key for entry in variants.values() for key in entry["grid"]}
    for field in curves.logged_fields(logs, grid_keys):
        yield section(f"Logged: {field}", _MEDIANS + cut, curves.logged(logs, field))


def _records(path: Path, manifest: Manifest) -> list[Section]:
    failures = read_table(path, "failures")[["problem", "variant", "seed", "error"]]
    failed = f"Failed runs: {len(failures):,}. They are in no table or plot. See failures.jsonl."
    problems = [
        {"problem": name, "definition": _listed(each)}
        for name, each in manifest["problems"].items()
    ]
    cells = [
        {"problem": problem, "variant": name, "settings": _listed(entry["on"][problem])}
        for problem in manifest["problems"]
        for name, entry in manifest["variants"].items()
        if problem in entry["on"]
    ]
    versions = " Then: ".join(f"{_listed(packages)}." for packages in manifest["packages"])
    shown = [formats.to_html(failures[:MAX_FAILURES_SHOWN])] if len(failures) else []
    return [
        Section("Failures", failed, shown),
        Section(
            "What was run",
            versions,
            [formats.to_html(pd.DataFrame(rows)) for rows in (problems, cells) if rows],
        ),
    ]


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{key}={spelt(value)}" for key, value in values.items() if value not in (None, [])
    )


def _page(title: str, summary: str, sections: list[Section]) -> str:
    sections = [section for section in sections if section.parts]
    links = (f'<a href="#s{n}">{escape(each.title)}</a>' for n, each in enumerate(sections))
    body = (
        f'<h2 id="s{number}">{escape(title)}</h2>\n<p>{escape(note)}</p>\n' + "\n".join(parts)
        for number, (title, note, parts) in enumerate(sections)
    )
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title>",
            f"<style>\n{(files(__package__) / 'page.css').read_text('utf-8')}</style>",
            f"<h1>{escape(title)}</h1>\n<p>{summary}</p>\n<nav>{' '.join(links)}</nav>",
            *body,
            "</html>\n",
        ]
    )
