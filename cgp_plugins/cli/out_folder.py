"""The folder of `--out`: one command's results, with those of earlier ones in `earlier/N`."""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import numbered, sole_writer, write_whole

RECORD, FORMAT, VERSION = ".cgp-plugins-results", "cgp-plugins results", 1
MODEL, PICTURE = "model.json", "front.png"
_FRONT_MEMBER = re.compile(r"size-\d{3,}(-\d+)?\.json")


class OutFolder:
    """Its record has the SHA-256 of each file that was written. No other file is ever touched.

    Nothing moves until there is a result to save. `start` is where the command's start is now.
    """

    def __init__(self, path: Path, start: str | None, checkpoint: Path | None) -> None:
        self._path, self._record, self.start = path, _read_record(path / RECORD), start
        self._checkpoint = checkpoint and os.path.relpath(checkpoint.resolve(), path.resolve())
        self._has_saved = False
        self._moved_start: list[str] | None = None
        self._check_room()
        is_resumed = checkpoint and checkpoint.exists()
        if is_resumed and self._record["checkpoint"] == self._checkpoint:
            self._follow_start(self._record["start"])

    def _check_room(self) -> None:
        """Find out before the search, which would otherwise be lost."""
        model = self._path / MODEL
        in_the_way = [self._path / name for name in ("front", "earlier")]
        in_the_way = [path for path in in_the_way if os.path.lexists(path) and not path.is_dir()]
        if os.path.lexists(model) and MODEL not in self._results():
            in_the_way.append(model)
        if in_the_way:
            raise InputError(
                f"{in_the_way[0]} is not a result of cgp-plugins, and is in the way. Move it, or "
                "choose another --out."
            )
        if self._checkpoint == MODEL:
            raise InputError(f"{model} is for the model. Choose another --checkpoint.")
        try:
            tempfile.TemporaryFile(dir=self._path).close()
        except OSError as error:
            raise InputError(
                f"Cannot write to {self._path}: {error.strerror}. Choose another --out."
            ) from None

    def _results(self) -> list[str]:
        """Name the files that the latest command wrote."""
        files = self._record["files"]
        names = [name for name in files if _digest(self._path / name) == files[name]]
        if MODEL in names or self._has_saved:
            return names
        return sorted({*names, *_recognised(self._path)})

    def _start_name(self) -> str | None:
        """Return the start's path within the folder."""
        if self.start is None or not os.path.lexists(start := os.path.expanduser(self.start)):  # noqa: PTH111 (a formula may begin with ~)
            return None
        file = (Path(start, MODEL) if Path(start).is_dir() else Path(start)).resolve()
        folder = self._path.resolve()
        return file.relative_to(folder).as_posix() if file.is_relative_to(folder) else None

    def _follow_start(self, move: list[str] | None) -> None:
        if move and move[0] == self._start_name():
            self._moved_start, self.start = move, str(self._path / move[1])

    def save(self, write: Callable[[Path], None]) -> None:
        """`write` fills an empty folder. Its files take the place of the results that are here."""
        try:
            with tempfile.TemporaryDirectory(prefix=".draft-", dir=self._path) as name:
                try:
                    write(Path(name))
                finally:  # A picture that fails must not cost the model.
                    if Path(name, MODEL).exists():
                        self._publish(Path(name))
        except OSError as error:
            raise InputError(
                f"Cannot write the results beside {self._path / MODEL}: {error.strerror}."
            ) from None

    def _publish(self, draft: Path) -> None:
        if self._has_saved:  # They are of a worse seed of this command.
            for name in self._results():
                (self._path / name).unlink()
        elif names := self._results():
            self._set_aside(names)
        with suppress(OSError):  # It stays if anything is in it.
            (self._path / "front").rmdir()
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        places: dict[Path, Path] = {}
        for file in files:
            wanted = self._path / file.relative_to(draft)
            options = (numbered(wanted, earlier) for earlier in count())
            free = (each for each in options if not os.path.lexists(each))
            places[file] = place = next(each for each in free if each not in places.values())
            if place != wanted:
                print(f"cgp-plugins: {wanted} is taken, so this is {place}.", file=sys.stderr)
        digests = {places[file].relative_to(self._path).as_posix(): _digest(file) for file in files}
        self._record = _record(digests, self._checkpoint, self._moved_start)
        write_whole(self._path / RECORD, json.dumps(self._record, indent=1) + "\n")
        self._has_saved = True
        for file, place in places.items():
            _move(file, place)

    def _set_aside(self, names: list[str]) -> None:
        taken = (path.name for path in self._path.glob("earlier/*"))
        place = f"earlier/{1 + max(map(int, filter(str.isdecimal, taken)), default=0)}"
        if (start := self._start_name()) in names:
            self._follow_start([str(start), f"{place}/{start}"])
        for name in names:
            _move(self._path / name, self._path / place / name)
        print(f"The earlier results are now in {self._path / place}.", file=sys.stderr)


@contextmanager
def out_folder(path: Path, start: str | None, checkpoint: Path | None) -> Iterator[OutFolder]:
    path = path.expanduser()
    with sole_writer(path / f"{RECORD}.lock", f"Another run is writing to {path}"):
        yield OutFolder(path, start, checkpoint and checkpoint.expanduser())


def _record(files: dict[str, Any], checkpoint: Any, start: list[str] | None) -> dict[str, Any]:
    """`start` is where a start was and where it went, which the checkpoint's run needs again."""
    head = {"format": FORMAT, "version": VERSION}
    return head | {"files": files, "checkpoint": checkpoint, "start": start}


def _read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        is_newer = record["format"] == FORMAT and record["version"] > VERSION
        if not is_newer:
            files, move = dict(record["files"]), record["start"]
            if record["format"] != FORMAT or not all(map(_is_inside, [*files, *(move or ())])):
                raise ValueError
            return _record(files, record["checkpoint"], move and [move[0], move[1]])
    except FileNotFoundError:
        return _record({}, None, None)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged. Delete it, or choose another --out.") from None
    raise InputError(
        f"{path} has format version {record['version']}, and this release reads up to {VERSION}. "
        "Upgrade cgp-plugins, or choose another --out."
    )


def _is_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _recognised(folder: Path) -> list[str]:
    """Know by their contents the results that have no record, as those of `save_model`."""
    if not _is_model(folder / MODEL):
        return []
    members = (path for path in folder.glob("front/*") if _FRONT_MEMBER.fullmatch(path.name))
    names = [f"front/{path.name}" for path in members if _is_model(path)]
    if names and b"Software\0Matplotlib" in _contents(folder / PICTURE):
        names.append(PICTURE)
    return [MODEL, *names]


def _is_model(path: Path) -> bool:
    from ..engine import model_files

    try:
        return json.loads(_contents(path))["format"] == model_files.FORMAT
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _contents(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else b""


def _digest(path: Path) -> str | None:
    return hashlib.sha256(_contents(path)).hexdigest() if path.is_file() else None


def _move(file: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, place)
