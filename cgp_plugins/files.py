"""Write files so that neither a failure nor a second process spoils them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError


def write_whole(path: Path, text: str) -> None:
    """An earlier file stays whole until the new one is."""
    draft = Path(f"{path}.part")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        with suppress(OSError):  # The first error is the one that names the cause.
            draft.unlink()
        raise


@contextmanager
def sole_writer(lock_file: Path, if_taken: str) -> Iterator[None]:
    """Make the lock's folder, and hold the lock. The system frees that of a killed process."""
    from filelock import FileLock, Timeout  # It is slow to import, and most runs need none.

    lock, folder = FileLock(lock_file, blocking=False), lock_file.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{if_taken}. Wait, or use another place.") from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Use another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()
