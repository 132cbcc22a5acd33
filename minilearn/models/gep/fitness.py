"""The error and size of a chromosome, once its genes g₁, g₂, … are linked.

    sum        ŷ = g₁ + g₂ + …
    product    ŷ = g₁ · g₂ · …
    weighted   ŷ = w₀ + w₁·g₁ + w₂·g₂ + …, by least squares

Chromosomes are ranked by cost = RMSE · exp(charge · size). An invalid one has infinite cost.
With weights, a gene that is invalid or does not earn its size is silenced: its weight is 0.
"""

import math
from typing import NamedTuple

import numpy as np

from minilearn.core.compiling import compiled, compiled_sums
from minilearn.core.types import Array, IntArray
from minilearn.formula import intervals as op
from minilearn.models.gep.subtrees import TARGET, Subtrees, spread_out

LINKINGS = ("sum", "product", "weighted")
SUM, PRODUCT, WEIGHTED = range(3)

EXACT = 1e-13  # 1 − R² below this is rounding, so only size tells such formulas apart
COLLINEAR = 1e-7  # a gene must have this share of its variance left, after the genes before it
FLAT = 1e-24  # a gene whose variance is this share of its squared mean is a constant
TAME = 10.0  # a gene whose bounds lie more standard deviations out than this is charged for it
MEMO_SIZE = 2**12


@compiled_sums
def linked_rmse(values: Array, roots: IntArray, linking: int, total: Array) -> float:
    """The RMSE of the genes' sum or product, which is left in `total`."""
    for row in range(len(total)):
        total[row] = 0.0 if linking == SUM else 1.0
    for g in range(len(roots)):
        if roots[g] < 0:
            return math.inf
        gene = values[roots[g]]
        for row in range(len(total)):
            total[row] = total[row] + gene[row] if linking == SUM else total[row] * gene[row]
    squares, y = 0.0, values[TARGET]
    for row in range(len(total)):
        squares += (y[row] - total[row]) ** 2
    return math.sqrt(squares / len(total)) if math.isfinite(squares) else math.inf


@compiled
def weigh_genes(
    values: Array,
    nodes: np.ndarray,
    roots: IntArray,
    charge: float,
    max_size: int,
    memo: Array,
    C: Array,
    wild: float,
) -> tuple[float, int, float]:
    """Silence the genes not worth having (root −1). Returns the RMSE, size and cost of the rest.

    C is the covariance matrix of the genes and, last, of y. Sweeping it on a gene regresses all
    the others on that gene, so C[y, y] becomes the mean squared error. Sweeping again undoes that.
    """
    y = len(roots)
    _covariances(values, nodes, roots, memo, C)
    floor, size = EXACT * C[y, y], 1
    for g in range(y):
        C[y + 1, g] = C[g, g]
    variances = C[y + 1].copy()
    total_risk = 0.0
    for g in range(y):
        node, variance = nodes[roots[g]], C[y + 1, g]
        bulk = variance
        for k in range(g):
            if roots[k] >= 0:
                bulk += C[k, g] ** 2 * variances[k]
        if (
            roots[g] >= 0
            and max(COLLINEAR * bulk, FLAT * node["mean"] ** 2, 1e-200) < C[g, g] < 1e200
        ):
            sweep(C, g)
            size += _term_size(node)
            reach = max(node["high"] - node["mean"], node["mean"] - node["low"])
            C[y + 1, g] = wild * math.log(max(1.0, reach / (TAME * math.sqrt(variance))))
            total_risk += C[y + 1, g]
        else:
            roots[g] = -1
    while True:
        error, weakest, least_gain = max(C[y, y], floor), -1, math.inf
        for g in range(y):
            if roots[g] >= 0:
                error_without = max(C[y, y] - C[g, y] ** 2 / C[g, g], floor)
                gain = (
                    math.log(error_without / error)
                    / 2
                    / (_term_size(nodes[roots[g]]) + C[y + 1, g])
                    if error > 0
                    else 0.0
                )
                if gain < least_gain:
                    weakest, least_gain = g, gain
        if weakest < 0 or (least_gain > charge and size <= max_size):
            return math.sqrt(error), size, math.sqrt(error) * math.exp(charge * (size + total_risk))
        sweep(C, weakest)
        size -= _term_size(nodes[roots[weakest]])
        total_risk -= C[y + 1, weakest]
        roots[weakest] = -1


@compiled
def _term_size(node: np.void) -> int:
    """A gene, its weight, a × and a +. The intercept takes the k of ln(k·x)."""
    return node["size"] + (1 if node["symbol"] == op.LN else 3)


@compiled
def sweep(C: Array, k: int) -> None:
    """The sweep operator (Goodnight 1979) on the square part of C: Cᵢⱼ −= Cᵢₖ·Cₖⱼ / Cₖₖ."""
    n, inverse = C.shape[1], 1 / C[k, k]
    for i in range(n):
        if i != k:
            factor = C[i, k] * inverse
            for j in range(n):
                C[i, j] -= factor * C[k, j]
            C[i, k] = factor
    for j in range(n):
        C[k, j] *= inverse
    C[k, k] = -inverse


@compiled_sums
def _covariances(values: Array, nodes: np.ndarray, roots: IntArray, memo: Array, C: Array) -> None:
    """Fill C. `memo` remembers the covariance of a pair, under their serial numbers."""
    y = len(roots)
    for i in range(y + 1):
        for j in range(i + 1):
            a, b = TARGET if i == y else roots[i], TARGET if j == y else roots[j]
            if a < 0 or b < 0:
                C[i, j] = C[j, i] = 0.0
                continue
            first, second = nodes[min(a, b)], nodes[max(a, b)]
            at = spread_out(0, first["serial"], second["serial"], len(memo))
            if memo[at, 0] != first["serial"] or memo[at, 1] != second["serial"]:
                total, mean_a, mean_b = 0.0, nodes[a]["mean"], nodes[b]["mean"]
                for row in range(values.shape[1]):
                    total += (values[a, row] - mean_a) * (values[b, row] - mean_b)
                memo[at, 0], memo[at, 1] = first["serial"], second["serial"]
                memo[at, 2] = total / values.shape[1]
            C[i, j] = C[j, i] = memo[at, 2]
