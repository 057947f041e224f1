"""Short names for the array types in signatures, and the size of an array's numbers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def largest_finite(numbers: Floats) -> float:
    return float(abs(numbers).max(where=np.isfinite(numbers), initial=0))
