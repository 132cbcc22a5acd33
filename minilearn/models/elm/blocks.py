"""Working through a long table a few rows at a time, so that temporaries stay in the cache."""

from collections.abc import Iterator

from minilearn.core.progress import progress

BLOCK_CELLS = 50_000
MIN_BLOCK_ROWS = 64


def row_blocks(rows: range, width: int) -> Iterator[slice]:
    """Slices that cover `rows`, sized for work that makes `width` numbers per row."""
    step = max(MIN_BLOCK_ROWS, BLOCK_CELLS // width)
    for start in progress(rows[::step], "Blocks of rows"):
        yield slice(start, min(start + step, rows.stop))
