"""numba's cache of compiled code, made harmless when its files are damaged or unwritable."""

from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache


class DiskCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # Saving reads the index first, which may still be damaged.
            super().save_overload(signature, compiled)
