"""Write files so that neither a failure nor a second process spoils them."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import InputError

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
LEASE_SECONDS = 30.0


def numbered(first: Path, earlier: int) -> Path:
    """Name a file that so many have come before: `run.json`, `run-2.json` and so on."""
    return first.with_stem(f"{first.stem}-{earlier + 1}") if earlier else first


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
    """Make the lock's folder, and hold the lock. That of a killed process is free again."""
    from filelock import Timeout  # It is slow to import, and most runs need none.

    folder = lock_file.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = _acquired(lock_file)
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


def _acquired(lock_file: Path) -> Any:
    from filelock import FileLock, SoftFileLease

    lock = FileLock(lock_file, blocking=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        # Some clusters' disks have no flock, and one machine cannot see whether another's process
        # lives. So the holder renews a lease, and whoever sees it lapse takes over.
        lease = SoftFileLease(f"{lock_file}.lease", lease_duration=LEASE_SECONDS)
        lease.acquire(timeout=1.5 * LEASE_SECONDS)
        return lease
    return lock
