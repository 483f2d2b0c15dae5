"""A study's folder: writing to it, alone, and reading it as DataFrames."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..api.setting import Setting
from ..engine.search.result import SUMMARY
from ..errors import InputError
from ..files import sole_writer
from . import journal
from .cell import Cell, Row
from .journal import KEY
from .manifest import Manifest, add_cells, add_packages, read_manifest, write_manifest

TABLE = Setting("table", str, "runs", "which one to read", choices=("runs", "logs", "failures"))
_COLUMNS = [*KEY, "optimizer", *SUMMARY]


class Folder:
    """Open for writing. `finished` has each run, less its expression, by its key."""

    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, read_manifest(path)
        self.finished = {_key(row): row for row in _runs(path, expressions=False)}
        if self.finished and not self.manifest["variants"]:
            raise InputError(f"{path} has runs, but no record of their study. Use another folder.")
        self._is_mended = False

    def has(self, cell: Cell) -> bool:
        return (
            cell.problem.name in self.manifest["variants"].get(cell.variant.name, {"on": ()})["on"]
        )

    def admit(self, cells: Sequence[Cell]) -> None:
        """Record what is about to be run. Until this has passed, nothing is written."""
        if self.manifest["variants"] and not self._is_mended and not any(map(self.has, cells)):
            raise InputError(
                f"{self.path} belongs to another study: this one shares no variant on a problem "
                "with it. Use another folder."
            )
        add_cells(self.manifest, cells, self.path)
        add_packages(self.manifest)
        write_manifest(self.path, self.manifest)
        if not self._is_mended:
            for table in TABLE.choices:
                journal.mend(_file(self.path, table))
            self._is_mended = True

    def save(self, run: Row, log: Row) -> None:
        # The run's own line comes last, since it is what says that the run is done.
        journal.append(_file(self.path, "logs"), log)
        journal.append(_file(self.path, "runs"), run)
        self.finished[_key(run)] = run | {"expression": None}

    def save_failure(self, failure: Row) -> None:
        journal.append(_file(self.path, "failures"), failure)


@contextmanager
def writing_to(out: str | os.PathLike[str]) -> Iterator[Folder]:
    path = Path(out).expanduser()
    with sole_writer(path / ".lock", f"Another study is writing to {path}"):
        yield Folder(path)


def load_study(folder: str | os.PathLike[str], table: str = TABLE.default) -> pd.DataFrame:
    """Return a folder's "runs", the entries of their "logs", or the "failures" that still stand.

    Each key of a grid is a column too.
    """
    return read_table(Path(folder).expanduser(), TABLE.parse(table), expressions=True)


def read_table(path: Path, table: str, expressions: bool = False) -> pd.DataFrame:
    manifest = read_manifest(path)
    if not _file(path, "runs").exists():
        raise InputError(f"{path} has no runs.jsonl. Name the folder that `study --out` wrote.")
    if table == "runs":
        runs = list(_runs(path, expressions))
        details = dict.fromkeys(name for run in runs for name in run if name not in _COLUMNS)
        frame = pd.DataFrame(runs, columns=[*_COLUMNS, *details]).drop_duplicates(KEY)
        frame = frame.astype({"train_fitness": float, "test_fitness": float, "solved": bool})
    else:
        # A run that was cut off, or has failed, may have been tried since: its last line counts.
        finished, lines = set(map(_key, _runs(path, False))), journal.read_lines(_file(path, table))
        if table == "logs":
            frame = _logs(
                {_key(row): _compact(row["log"]) for row in lines if _key(row) in finished}
            )
        else:
            standing = {_key(row): row for row in lines if _key(row) not in finished}
            frame = pd.DataFrame(standing.values(), columns=[*KEY, "error", "traceback"])
    return _with_grid(_in_order(frame, manifest), manifest)


def _file(folder: Path, table: str) -> Path:
    return folder / f"{table}.jsonl"


def _key(row: Row) -> tuple[Any, ...]:
    return tuple(row[name] for name in KEY)


def _runs(path: Path, expressions: bool) -> Iterator[Row]:
    """The expressions of large trees would be nearly all of the memory."""
    for row in journal.read_lines(_file(path, "runs")):
        yield row if expressions else row | {"expression": None}


def _compact(log: Row) -> dict[str, Any]:
    return {field: np.array(values, float) for field, values in log.items()}


def _logs(logs: dict[tuple[Any, ...], dict[str, Any]]) -> pd.DataFrame:
    lengths = [len(log["gen"]) for log in logs.values()]
    frame = pd.DataFrame(list(logs), columns=KEY)
    frame = frame.loc[frame.index.repeat(lengths)]
    for field in dict.fromkeys(field for log in logs.values() for field in log):
        parts = (log.get(field, np.full(len(log["gen"]), np.nan)) for log in logs.values())
        frame[field] = np.concatenate(list(parts))
    return frame.astype({"gen": int, "evaluations": int}) if logs else frame


def _in_order(frame: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """As in the study file, whichever worker finished first."""

    def places(column: pd.Series) -> pd.Series:
        if column.name == "seed":
            return column
        names = dict.fromkeys([*manifest[f"{column.name}s"], *column.unique()])
        return column.map({name: place for place, name in enumerate(names)})

    return frame.sort_values(KEY, key=places, ignore_index=True)


def _with_grid(frame: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    grids = {name: entry["grid"] for name, entry in manifest["variants"].items() if entry["grid"]}
    grid = pd.DataFrame.from_dict(grids, orient="index")
    return (
        frame.join(grid[[key for key in grid if key not in frame]], on="variant")
        if grids
        else frame
    )
