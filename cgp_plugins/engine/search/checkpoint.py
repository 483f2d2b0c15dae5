"""A run's checkpoint: one JSON file, which one process at a time reads and replaces whole."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Any

from ... import migrations
from ...api.representation import Representation
from ...errors import InputError
from ...files import sole_writer, write_whole
from ...kernels.kernel import search_clock
from ...models.affine import Affine
from ..saving.encoding import UnsavableError

FORMAT, VERSION = "cgp-plugins checkpoint", 2
# A write waits for both: so many seconds, and so many times what the last write took.
INTERVAL, PATIENCE = 3.0, 100
# A network's disk may come back, so a run goes on through a few writes that fail.
_MOST_FAILURES = 10

_WHAT_DATA_IS = ". The data includes the test rows, the split and the columns' names"


class Checkpoint:
    """`definition` is all that makes the run the one it is, apart from its limits."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stored = self._read(path)
        self._has_written = self._stored is not None
        self._next_write = 0.0
        self._failures = 0
        self.fault: str | None = None
        """Why the latest write has failed, if it has."""

    @property
    def is_lost(self) -> bool:
        """Whether to stop the run, since a kill would lose whatever more it found."""
        return self._failures >= _MOST_FAILURES

    @property
    def seed(self) -> int | None:
        return self._stored and self._stored["run"]["definition"]["seed"]

    @property
    def problem(self) -> str | None:
        return self._stored and self._stored["run"]["definition"].get("the problem")

    @staticmethod
    def _read(path: Path) -> Any:
        try:
            document = json.loads(path.read_bytes())
            if document["format"] != FORMAT:
                raise ValueError(f"its format is {document['format']!r:.60}")
            if (version := document["version"]) > VERSION:
                raise InputError(
                    f"The checkpoint {path} has format version {version}, and this release reads "
                    f"up to {VERSION}. Upgrade cgp-plugins."
                )
            # Kernels trust the indices in it.
            if version < 1 or _digest(json.dumps(document["run"])) != document["sha256"]:
                raise ValueError("it has been changed since it was written")
            return document
        except FileNotFoundError:
            return None
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"Cannot read the checkpoint {path}: {error.strerror}.") from None
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{path} is damaged, or is not a checkpoint: {cause}. Name another file, or delete "
                "it to begin again."
            ) from None

    def resume(self, run: Any, definition: dict[str, Any], representation: Representation) -> None:
        """Take the run to where the file has it, if there is one."""
        self._definition = now = json.loads(json.dumps(definition))
        self._representation = representation
        if self._stored is None:
            return
        saved, version = self._stored["run"], self._stored["version"]
        stored = migrations.checkpoint_definition(saved["definition"], version, now)
        if changed := [key for key in stored | now if stored.get(key) != now.get(key)]:
            changes = (f"{key} was {stored.get(key)}, and is {now.get(key)}" for key in changed[:5])
            hint = _WHAT_DATA_IS if "the problem" in changed else ""
            self._refuse(f"is of another run: {'; '.join(changes)}{hint}")
        affines = tuple(Affine(*each) for each in saved["affines"])
        if affines != representation.affines[: len(affines)]:
            if affines[: len(representation.affines)] != representation.affines:
                self._refuse("needs a new toolbox, since this one has had other starts")
            representation.set_affines(affines)
        try:
            state = migrations.checkpoint_state(saved, version, run.components.found)
            if not (change := run.change_of_fitness(state)):
                run.restore(state)
        except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
            self._refuse(f"does not fit the components as they are now ({error})", error)
        if change:
            raise InputError(
                f"The fitness has changed since the checkpoint {self._path} was written: {change}. "
                "Put the fitness back as it was, or name another file."
            )
        self._stored = None
        self._next_write = perf_counter() + INTERVAL

    def _refuse(self, reason: str, cause: Exception | None = None) -> None:
        raise InputError(
            f"The checkpoint {self._path} {reason}. Repeat that run's call, or name another file."
        ) from cause

    def write_if_due(self, run: Any) -> None:
        # The first is early, so that a state which cannot be saved shows before work is at stake.
        if perf_counter() >= self._next_write and run.counts.evaluations:
            self.write(run)

    def write(self, run: Any) -> None:
        start = search_clock()
        try:
            affines = self._representation.affines
            body = json.dumps(
                {"definition": self._definition, "affines": affines, "state": run.saved()}
            )
            head = json.dumps({"format": FORMAT, "version": VERSION, "sha256": _digest(body)})
            write_whole(self._path, f'{head[:-1]}, "run": {body}}}\n')
        except (OSError, UnsavableError) as error:
            cause = (
                error.strerror if isinstance(error, OSError) else f"{error}, which JSON cannot hold"
            )
            self.fault = f"Cannot write the checkpoint {self._path}: {cause}."
            if not self._has_written:
                raise InputError(self.fault) from None
            self._failures += 1
        else:
            self.fault, self._failures = None, 0
        self._has_written = True
        self._next_write = perf_counter() + max(INTERVAL, PATIENCE * (search_clock() - start))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def checkpoint_at(place: Any) -> Iterator[Checkpoint | None]:
    if place is None:
        yield None
        return
    if not isinstance(place, str | os.PathLike) or not Path(place).name:
        raise InputError(
            f"checkpoint takes the path of a file, such as 'run.json', not {place!r:.40}."
        )
    path = Path(place).expanduser()
    with sole_writer(
        path.with_name(f".{path.name}.lock"), f"Another run is writing the checkpoint {path}"
    ):
        yield Checkpoint(path)
