"""Where to cut one column of a node: by the fall in squared error, or in standard deviation.

Both searches take the node's `rows` in the order of the column `x`, and move them to the left
side one by one, keeping running sums. `residual` is each row's target less the node's mean, times
its weight. They return the best score and the number of rows on its left, or 0 if no cut is legal.
"""

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.core.types import Array, IntArray

WEKA_TOLERANCE = 1e-6  # Weka takes two numbers this close for equal, whatever their unit
ROUNDING = 1e-12  # scores that differ by less than this share of the spread are a tie


@compiled
def best_cut_by_squared_error(
    rows: IntArray, x: Array, residual: Array, weight: Array, total_weight: float, min_leaf: int
) -> tuple[float, int]:
    """The fall in squared error is S²·W / (W_L·W_R), with S the sum of residuals on the left."""
    best, best_n_left = -1.0, 0
    sum_left = weight_left = 0.0
    for i in range(len(rows) - min_leaf):
        row = rows[i]
        sum_left += residual[row]
        weight_left += weight[row]
        score = sum_left * sum_left / (weight_left * (total_weight - weight_left))
        is_legal = (x[row] < x[rows[i + 1]]) & (i + 1 >= min_leaf)
        score = score if is_legal else -1.0
        best_n_left = i + 1 if score > best else best_n_left
        best = max(best, score)
    return best * total_weight, best_n_left


@compiled
def sdr(sd: float, n_left: int, sd_left: float, n_right: int, sd_right: float) -> float:
    """Standard deviation reduction: SDR = sd(T) − Σᵢ |Tᵢ|/|T| · sd(Tᵢ) (Shah et al. 2022, Eq. 1).

    >>> sdr(5.0, 10, 1.0, 30, 3.0)
    2.5
    """
    return sd - (n_left * sd_left + n_right * sd_right) / (n_left + n_right)


@compiled
def _spread(n: int, total: float, squares: float, like_weka: bool) -> float:
    """The standard deviation, from sums. Weka takes the variance's fifth root in its place."""
    variance = max(squares / n - (total / n) ** 2, 0.0)
    return variance**0.2 if like_weka else np.sqrt(variance)


@compiled
def best_cut_by_sdr(
    rows: IntArray, x: Array, residual: Array, squares: float, like_weka: bool
) -> tuple[float, int]:
    """M5's search, for rows of weight 1. Each side keeps over a fifth of them, and at least two."""
    n = len(rows)
    min_side = max(1, n // 5) + 1
    min_gap = WEKA_TOLERANCE if like_weka else 0.0
    spread = _spread(n, 0.0, squares, like_weka)
    best, best_n_left = -np.inf, 0
    sum_left = squares_left = 0.0
    for n_left in range(1, n - min_side + 1):
        row = rows[n_left - 1]
        sum_left += residual[row]
        squares_left += residual[row] ** 2
        if n_left >= min_side and x[rows[n_left]] - x[row] > min_gap:
            spread_left = _spread(n_left, sum_left, squares_left, like_weka)
            spread_right = _spread(n - n_left, -sum_left, squares - squares_left, like_weka)
            score = sdr(spread, n_left, spread_left, n - n_left, spread_right)
            if score > best + ROUNDING * spread:
                best, best_n_left = score, n_left
    return best, best_n_left


@compiled
def midpoint(below: float, above: float) -> float:
    """The threshold between two neighbouring values: `below` itself if no float lies between."""
    middle = (below + above) / 2
    return middle if middle < above else below
