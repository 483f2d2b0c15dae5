"""Copy whole genomes: `load` one from an array, `take` one from `Members`, or `put` one there."""

from ..genome import load
from ..members import put, take

__all__ = ["load", "put", "take"]
