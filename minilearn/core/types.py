"""Short names for the types that appear everywhere."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.Generator | None
Table: TypeAlias = Any  # rows × inputs: an array, a list of rows or a DataFrame
Column: TypeAlias = Any  # one value per row: an array, a list or a Series
