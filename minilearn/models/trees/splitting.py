"""Where to cut a node: by the fall in squared error, or in standard deviation (SDR).

A search takes the node's rows in the order of one column, `lists[side, column, start:stop]`, and
moves them to the left one by one, keeping running sums. It returns the best cut's score, its
column, and `middle`, the place in the list where the right side begins: 0 if no cut is legal.
"""

from typing import NamedTuple

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.core.types import Array, IntArray

MODULUS, MULTIPLIER = 2**31 - 1, 48271  # of Lehmer's random numbers (Park and Miller 1993)
WEKA_TOLERANCE = 1e-6  # Weka takes two numbers this close for equal, whatever their unit
ROUNDING = 1e-12  # scores that differ by less than this share of the spread are a tie


class Node(NamedTuple):
    """Where a node's rows are listed, and their weight Σw, mean ȳ and squares Σw·(y − ȳ)²."""

    side: int
    start: int
    stop: int
    weight: float
    mean: float
    squares: float


@compiled
def deal(deck: IntArray, n_dealt: int, seed: int) -> tuple[int, int]:
    """A column not yet dealt from the `deck`, and the next seed: a step of Fisher and Yates."""
    seed = seed * MULTIPLIER % MODULUS
    card = n_dealt + (seed * (len(deck) - n_dealt) >> 31)
    deck[n_dealt], deck[card] = deck[card], deck[n_dealt]
    return deck[n_dealt], seed


@compiled
def best_cut_by_squared_error(
    ranks: IntArray, y: Array, weight: IntArray, lists: IntArray, node: Node,
    min_leaf: int, max_features: int, deck: IntArray, seed: int,
) -> tuple[float, int, int, int]:  # fmt: skip
    """Try `max_features` columns dealt from the `deck`, and more until one helps.

    The squared error falls by W·S² / (W_L·W_R), where S = Σw·(y − ȳ) over the left side. The
    next seed is returned too. Unsigned indices spare Numba's test for negative ones.
    """
    best, best_column, middle, n_dealt = -1.0, 0, 0, 0
    while n_dealt < len(deck) and (n_dealt < max_features or best <= 0):
        column, seed = deal(deck, n_dealt, seed)
        best_before = best
        sum_left = weight_left = 0.0
        for i in range(node.start + 1, node.stop - min_leaf + 1):
            row = lists[node.side, column, np.uint64(i - 1)]
            following = lists[node.side, column, np.uint64(i)]
            sum_left += weight[row] * (y[row] - node.mean)
            weight_left += weight[row]
            score = sum_left * sum_left / (weight_left * (node.weight - weight_left))
            is_step = ranks[column, row] < ranks[column, following]
            score = score if is_step & (i >= node.start + min_leaf) else -1.0
            middle = i if score > best else middle
            best = max(best, score)
        best_column = column if best > best_before else best_column
        n_dealt += 1
    return best * node.weight, best_column, middle, seed


@compiled
def sdr(sd: float, n_left: int, sd_left: float, n_right: int, sd_right: float) -> float:
    """Standard deviation reduction: SDR = sd(T) − Σᵢ |Tᵢ|/|T| · sd(Tᵢ) (Shah et al. 2022, Eq. 1).

    >>> sdr(5.0, 10, 1.0, 30, 3.0)
    2.5
    """
    return sd - (n_left * sd_left + n_right * sd_right) / (n_left + n_right)


@compiled
def best_cut_by_sdr(
    columns: Array, y: Array, lists: IntArray, node: Node, like_weka: bool
) -> tuple[float, int, int]:
    """M5's cut, for rows of weight 1. Of columns that are all but tied, the first is taken."""
    margin = WEKA_TOLERANCE * (1.0 if like_weka else np.sqrt(node.squares / node.weight))
    best, best_column, middle = -np.inf, 0, 0
    for column in range(len(columns)):
        rows = lists[node.side, column, node.start : node.stop]
        score, n_left = _best_sdr_in_column(columns[column], y, rows, node, like_weka)
        if score > best + margin:
            best, best_column, middle = score, column, node.start + n_left
    return best, best_column, middle


@compiled
def _best_sdr_in_column(
    x: Array, y: Array, rows: IntArray, node: Node, like_weka: bool
) -> tuple[float, int]:
    """The best SDR and the rows on its left. Each side keeps over a fifth, and at least two."""
    n = len(rows)
    min_side = max(1, n // 5) + 1
    min_step = WEKA_TOLERANCE if like_weka else 0.0
    spread = _spread(n, 0.0, node.squares, like_weka)
    best, best_n_left = -np.inf, 0
    sum_left = squares_left = 0.0
    for i in range(n - min_side):
        row, n_left = rows[i], i + 1
        sum_left += y[row] - node.mean
        squares_left += (y[row] - node.mean) ** 2
        if n_left >= min_side and x[rows[i + 1]] - x[row] > min_step:
            spread_left = _spread(n_left, sum_left, squares_left, like_weka)
            spread_right = _spread(n - n_left, -sum_left, node.squares - squares_left, like_weka)
            score = sdr(spread, n_left, spread_left, n - n_left, spread_right)
            if score > best + ROUNDING * spread:
                best, best_n_left = score, n_left
    return best, best_n_left


@compiled
def _spread(n: int, total: float, squares: float, like_weka: bool) -> float:
    """The standard deviation, from sums. Weka takes the variance's fifth root in its place."""
    variance = max(squares / n - (total / n) ** 2, 0.0)
    return variance**0.2 if like_weka else np.sqrt(variance)


@compiled
def midpoint(below: float, above: float) -> float:
    """The threshold between two neighbouring values: `below` itself if no float lies between."""
    middle = (below + above) / 2
    return middle if middle < above else below
