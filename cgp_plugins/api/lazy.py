"""The name under which the first release's pickles of individuals look for a class."""

from ..kernels.lazy import _Scratch

__all__ = ["_Scratch"]
