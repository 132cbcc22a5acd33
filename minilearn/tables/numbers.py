"""What one cell means: a number as people type it, a gap, or a word."""

import math
import re
from contextlib import suppress

import numpy as np

from minilearn.core.types import Array

GAPS = {"", "-", "--", "---", "–", "—", "−", "?", ".", "na", "n/a", "n.a.", "n.a", "#n/a", "nan"}
GAPS |= {"<na>", "null", "n.d.", "n/d", "missing", "\\n"}
BLANK = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\ufeff"  # all unseen spaces

_SIGNS = str.maketrans("−–\u00a0\u2009\u202f’．，－％", "--   '.,-%")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+"  # 1,234,567
    indian = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"  # 12,34,567
    digits = rf"(?:\d+|{grouped}|{indian})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:{digits})(?:[eE][-+]?\d+)? ?%?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '%"), ",": str.maketrans(",", ".", ". '%")}
_PLAIN = {mark: re.compile(rf"[-+0-9eE {mark}]*") for mark in ".,"}
_AMBIGUOUS = re.compile(r"[-+−–]?[1-9]\d{0,2}[.,]\d{3} ?%?")


def is_gap(text: str) -> bool:
    """Whether the text stands for a missing value."""
    return text.strip(BLANK).lower() in GAPS


def to_number(text: str, decimal: str) -> float:
    """The number that the text spells with this decimal mark, or NaN. `10%` is 10.

    >>> to_number("−1.050,5", ","), to_number("1,5", ".")
    (-1050.5, nan)
    """
    text = text.strip(BLANK).removeprefix("'")
    text = text if text.isascii() else text.translate(_SIGNS)
    if not _NUMBER[decimal].fullmatch(text):
        return math.nan
    return float(text.translate(_TO_PYTHON[decimal]))


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    return any(not math.isnan(to_number(text, mark)) for mark in ".,")


def to_numbers(texts: list[str], decimal: str) -> Array:
    """`to_number` of each text, many times faster where all are plain numbers or empty."""
    if _PLAIN[decimal].fullmatch("".join(texts)):
        with suppress(ValueError):
            return np.array([float(text.replace(",", ".") or "nan") for text in texts])
    return np.array([to_number(text, decimal) for text in texts])


def is_ambiguous(text: str) -> bool:
    """Whether the value depends on the decimal mark: 1,050 is either 1.05 or 1050."""
    return _AMBIGUOUS.fullmatch(text.strip(BLANK).removeprefix("'")) is not None


def proven_marks(texts: list[str]) -> set[str]:
    """The decimal marks that some text needs: 0,45 needs the comma, and 1,050 needs neither."""
    everything = "".join(texts)

    def is_needed(mark: str) -> bool:
        marked = (text for text in texts if mark in text and not is_ambiguous(text))
        return mark in everything and any(not math.isnan(to_number(text, mark)) for text in marked)

    return set(filter(is_needed, ".,"))
