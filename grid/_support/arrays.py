"""Short names for the array types in signatures, and two helpers that NumPy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def largest_finite(numbers: Floats) -> float:
    return float(abs(numbers).max(where=np.isfinite(numbers), initial=0))


def ranges(firsts: Ints, counts: Ints) -> Ints:
    """`counts[i]` numbers from `firsts[i]` on, for each i."""
    counts = counts.astype(np.int64)
    offsets = np.repeat(firsts - (np.cumsum(counts) - counts), counts)
    return np.asarray(np.arange(len(offsets)) + offsets)
