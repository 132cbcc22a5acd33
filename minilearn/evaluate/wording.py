"""Small helpers for writing sentences."""

import math
from collections.abc import Iterable

MAX_LISTED = 30


def counted(count: int, noun: str) -> str:
    """For example "1 row" or "1,030 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object]) -> str:
    """For example "a, b and c". A long list is cut short."""
    words = [str(item) for item in items]
    if len(words) > MAX_LISTED:
        words[MAX_LISTED:] = [f"{len(words) - MAX_LISTED:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def rounded(value: float, digits: int = 3) -> str:
    """To significant digits, keeping zeros: 5.50, 1,235, 0.00120. A dash stands for NaN."""
    if not math.isfinite(value):
        return "–"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])  # after rounding: 0.9999 is 1.00
    return f"{value:,.{max(0, digits - 1 - exponent)}f}"
