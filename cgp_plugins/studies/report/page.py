"""`write_report`: one page that needs no other file."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...errors import InputError
from ..folder import read_table
from ..manifest import Manifest, read_manifest
from ..plan import label, spelt
from . import curves, formats, notes, tables
from .drawing import Drawing
from .latex import latex_files
from .measures import for_ranking
from .plots import figures, stacked_bars
from .rank_plot import critical_difference
from .ranking import Ranking, ranking
from .scales import on_one_scale, with_solutions_at_zero

MAX_PLOTTED, MAX_FAILURES_SHOWN, MAX_PAIRS_SHOWN = 40, 50, 2_000


class Section(NamedTuple):
    title: str
    note: str
    parts: list[Any]
    """HTML and drawings."""


def write_report(folder: str | os.PathLike[str]) -> Path:
    """Write `report.html`, `tables/` and `figures/` in a study's folder, and return the page."""
    path = Path(folder).expanduser()
    runs, manifest = read_table(path, "runs"), read_manifest(path)
    if runs.empty:
        raise InputError(f"No run in {path} has finished. See failures.jsonl, or run the study.")
    runs, converted, incomparable = on_one_scale(_with_genome_nodes(runs, manifest), manifest)
    compared = runs[~runs["problem"].isin(incomparable)]
    shown, others, ranked = (
        _tables(runs, compared, manifest),
        _records(path, manifest),
        ranking(compared),
    )
    shown |= ranked.tables() if ranked else {}
    sections = [
        Section("Results", notes.RESULTS, [formats.to_html(shown["results"])]),
        Section("Success", notes.SUCCESS, [formats.to_html(shown["success"])]),
        Section("Wilcoxon tests", notes.WILCOXON, _tests(shown)),
        *([_ranking_section(ranked, shown, compared)] if ranked else []),
        Section(
            "Parsimony",
            notes.PARSIMONY,
            [stacked_bars(shown["parsimony"], "problems")] if "parsimony" in shown else [],
        ),
        *_plots(runs, with_solutions_at_zero(read_table(path, "logs"), runs), manifest),
    ]
    summary = notes.summary(runs, converted, incomparable)
    contents: dict[str, bytes] = {}
    sections = [_with_figures_filed(section, contents) for section in sections]
    for name, table in shown.items():
        contents[f"tables/{name}.csv"] = formats.to_csv(table).encode()
        if name != "pairs" or len(table) <= MAX_PAIRS_SHOWN:
            for part, text in latex_files(name, table):
                contents[f"tables/{part}.tex"] = text.encode()
    page = _page(path.resolve().name, summary, [others[0], *sections, *others[1:]])
    try:
        for name, content in (contents | {"report.html": page.encode()}).items():
            (path / name).parent.mkdir(exist_ok=True)
            (path / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return path / "report.html"


def _with_figures_filed(section: Section, contents: dict[str, bytes]) -> Section:
    """Add its figures' files to `contents`, named after its title, and put images in its parts."""
    stem, parts = "-".join(re.findall("[a-z0-9]+", section.title.lower()))[:60], []
    names = (f"figures/{stem}" + (f"-{number}" if number > 1 else "") for number in count(1))
    for part in section.parts:
        if isinstance(part, Drawing):
            name = next(each for each in names if f"{each}.svg" not in contents)
            contents |= {f"{name}.svg": part.svg, f"{name}.pdf": part.pdf}
            part = part.as_html(f"{name}.pdf and .svg")
        parts.append(part)
    return section._replace(parts=parts)


def _tests(shown: dict[str, pd.DataFrame]) -> list[Any]:
    if shown["wilcoxon"].empty:
        return []
    parts = [formats.to_html(shown["wilcoxon"])]
    if len(shown["pairs"]) <= MAX_PAIRS_SHOWN:
        each = formats.to_html(shown["pairs"])
        parts.append(f"<details><summary>Each test</summary>{each}</details>")
    return parts


def _ranking_section(
    ranked: Ranking, shown: dict[str, pd.DataFrame], runs: pd.DataFrame
) -> Section:
    note = notes.RANKING
    if left_out := runs["variant"].nunique() - len(ranked.means):
        note += f" Variants that lack runs on some problem are left out, and there are {left_out}."
    if len(ranked.means) > MAX_PLOTTED:
        note += f" Only the {MAX_PLOTTED} best are drawn."
    parts = [formats.to_html(shown[name]) for name in ("friedman", "ranks")]
    return Section("Critical difference", note, [critical_difference(ranked, MAX_PLOTTED), *parts])


def _with_genome_nodes(runs: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    nodes = {
        (problem, variant): definition.get("nodes")
        for variant, entry in manifest["variants"].items()
        for problem, definition in entry["on"].items()
    }
    cells = zip(runs["problem"], runs["variant"], strict=True)
    return runs.assign(genome_nodes=pd.to_numeric(list(map(nodes.get, cells)), "coerce"))


def _tables(
    runs: pd.DataFrame, compared: pd.DataFrame, manifest: Manifest
) -> dict[str, pd.DataFrame]:
    pairs = _by_problem(compared, lambda own: pd.concat([pd.DataFrame(), *tables.pairs(own)]))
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
    yield section("Convergence", notes.MEDIANS + cut, curves.convergence(logs) if len(logs) else ())
    solved = curves.share_solved(runs[runs["variant"].isin(best)])
    yield section(
        "Share solved", f"The runs that were solved within so many evaluations.{cut}", solved
    )
    note = f"How often the node at each position is active in the best program of a run.{cut}"
    yield section("Activity", note, curves.activity(runs[runs["variant"].isin(best)]))
    for key in curves.swept_keys(variants):
        yield section(f"Sweep of {key}", notes.SWEEP, curves.sweep(runs, variants, key))
    grid_keys = {key for entry in variants.values() for key in entry["grid"]}
    cells = (cell for entry in variants.values() for cell in entry["on"].values())
    stats = {field for cell in cells for field in cell.get("stats", ())}
    for field in curves.logged_fields(logs, grid_keys, stats):
        panels = curves.logged(logs, field, field in stats)
        yield section(f"Logged: {field}", notes.MEDIANS + cut, panels)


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
            f"<h1>{escape(title)}</h1>\n<p>{escape(summary)}</p>\n<nav>{' '.join(links)}</nav>",
            *body,
            "</html>\n",
        ]
    )
