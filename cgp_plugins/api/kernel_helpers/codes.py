"""For a task's interpreter: read a `Code`, and hash its values so that a cache can find them."""

from ..code import MAX_AFFINES, SPARE_STEPS, apply_affine, last_source
from ..hashing import hash_program, value_keys

__all__ = [
    "MAX_AFFINES",
    "SPARE_STEPS",
    "apply_affine",
    "hash_program",
    "last_source",
    "value_keys",
]
