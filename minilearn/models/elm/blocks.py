"""Working through a long table a few rows at a time, so that temporaries stay in the cache."""

from collections.abc import Callable, Iterator

import numpy as np

from minilearn.core.progress import progress
from minilearn.core.threads import map_in_threads
from minilearn.core.types import Array

BLOCK_CELLS = 50_000
MIN_THREADED_ROWS = 256  # on smaller blocks, threads mostly wait for each other
PART_ROWS = 10_000  # a thread takes this many rows at a time


def row_blocks(rows: range, width: int, min_rows: int = 64) -> Iterator[slice]:
    """Slices that cover `rows`, sized for work that makes `width` numbers per row."""
    step = max(min_rows, BLOCK_CELLS // width)
    for start in progress(rows[::step], "Blocks of rows"):
        yield slice(start, min(start + step, rows.stop))


def row_parts(n_rows: int) -> list[range]:
    """Shares of the rows for threads. They do not depend on how many threads there are."""
    return [range(n_rows)[start : start + PART_ROWS] for start in range(0, n_rows, PART_ROWS)]


def by_blocks(function: Callable[[Array], Array], X: Array, width: int) -> Array:
    """function(X), for one that treats each row alone and makes `width` numbers on the way."""

    def on_part(part: range) -> Array:
        blocks = row_blocks(part, width, MIN_THREADED_ROWS)
        return np.concatenate([function(X[rows]) for rows in blocks])

    parts = row_parts(len(X))
    return np.concatenate(list(progress(map_in_threads(on_part, parts), "Predicting", len(parts))))
