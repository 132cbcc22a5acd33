"""The error and size of a chromosome, once its genes g₁, g₂, … are linked.

    sum        ŷ = g₁ + g₂ + …
    product    ŷ = g₁ · g₂ · …
    weighted   ŷ = w₀ + w₁·g₁ + w₂·g₂ + …, by least squares

Chromosomes are ranked by cost = RMSE · exp(charge · size + risk).
An invalid one has infinite cost. With weights, a gene that is invalid or does not earn its
charge is silenced instead: its weight is 0. Only weighted genes are charged for risk.
"""

import math
from typing import NamedTuple

import numpy as np

from minilearn.core.compiling import compiled, compiled_sums
from minilearn.core.types import Array, IntArray
from minilearn.formula.intervals import LN
from minilearn.models.gep.subtrees import TARGET, spread_out

LINKINGS = ("sum", "product", "weighted")
SUM, PRODUCT, WEIGHTED = range(3)

EXACT = 1e-13  # 1 − R² below this is rounding, so only size tells such formulas apart
COLLINEAR = 1e-7  # a gene must have this share of its variance left, after the genes before it
FLAT = 1e-24  # a gene whose variance is this share of its squared mean is a constant
TAME = 6.0  # a gene whose bounds lie more standard deviations out than this is charged for it
RISK_CHARGE = 0.005  # a share of the RMSE, times the squared logarithm of the excess
MEMO_SIZE = 2**12


class Judge(NamedTuple):
    """The rules of scoring, and room for one thread to work in."""

    linking: int
    charge: float
    memo: Array
    covariances: Array
    variances: Array
    burdens: Array  # what each gene is charged, as a share of the RMSE
    pivots: Array


def new_judge(linking: int, charge: float, n_genes: int) -> Judge:
    """A judge that remembers nothing yet."""
    memo, n = np.full((MEMO_SIZE, 3), np.nan), n_genes + 1
    charge = max(charge, 1e-12) if linking == WEIGHTED else charge  # genes are ranked per charge
    return Judge(linking, charge, memo, np.zeros((n, n)), *np.zeros((3, n)))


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
    values: Array, nodes: np.ndarray, roots: IntArray, judge: Judge, max_size: int
) -> tuple[float, float, int]:
    """Silence the genes that do not earn their size, and return the rest's cost, RMSE and size.

    C is the covariance matrix of the genes and, last, of y. Sweeping it on a gene regresses the
    others on that gene. Once all are swept, C[y, g] is gene g's weight and C[y, y] is the mean
    squared error. Sweeping a gene again takes it out, and raises that error by C[y, g]²/−C[g, g].
    """
    C, variances, burdens, y = judge.covariances, judge.variances, judge.burdens, len(roots)
    _fill_covariances(values, nodes, roots, judge.memo, C)
    for g in range(y + 1):
        variances[g] = C[g, g]
    size, burden = 1, judge.charge  # the intercept
    for g in range(y):
        if roots[g] >= 0 and _is_distinct(C, variances, roots, g, nodes[roots[g]]["mean"]):
            _sweep(C, g, roots, judge.pivots)
            n_nodes = _term_size(nodes[roots[g]])
            burdens[g] = judge.charge * n_nodes + _risk(nodes[roots[g]], variances[g])
            size, burden = size + n_nodes, burden + burdens[g]
        else:
            roots[g] = -1
    floor = EXACT * variances[y]
    for g in range(y):
        if roots[g] >= 0:  # large weights that cancel leave more rounding in C[y, y]
            floor = max(floor, EXACT / 20 * C[y, g] * C[y, g] * variances[g])
    while True:
        error, weakest, least_rise = max(C[y, y], floor), y, math.inf
        for g in range(y):
            rise = -C[y, g] * C[y, g] / (C[g, g] * burdens[g])
            if roots[g] >= 0 and rise < least_rise:
                weakest, least_rise = g, rise
        if weakest == y:  # no gene is left
            break
        error_without = C[y, y] + least_rise * burdens[weakest]
        if size <= max_size and error_without > error * math.exp(2 * burdens[weakest]):
            break
        _sweep(C, weakest, roots, judge.pivots)
        size, burden = size - _term_size(nodes[roots[weakest]]), burden - burdens[weakest]
        roots[weakest] = -1
    return math.sqrt(error) * math.exp(burden), math.sqrt(error), size


@compiled
def _term_size(node: np.void) -> int:
    """A gene, its weight, a × and a +. The intercept takes the k of ln(k·x)."""
    return node["size"] + (1 if node["symbol"] == LN else 3)


@compiled
def _risk(node: np.void, variance: float) -> float:
    """A charge on a gene that can go far beyond its values on the training rows."""
    reach = max(node["high"] - node["mean"], node["mean"] - node["low"]) / math.sqrt(variance)
    return RISK_CHARGE * math.log(reach / TAME) ** 2 if reach > TAME else 0.0


@compiled
def _is_distinct(C: Array, variances: Array, roots: IntArray, g: int, mean: float) -> bool:
    """Whether what the genes before it leave of gene g is more than rounding."""
    cancelled = variances[g]
    for k in range(g):
        if roots[k] >= 0:
            cancelled += C[g, k] ** 2 * variances[k]
    return max(COLLINEAR * cancelled, FLAT * mean**2, 1e-200) < C[g, g] < 1e200


@compiled
def _sweep(C: Array, k: int, roots: IntArray, pivots: Array) -> None:
    """Cᵢⱼ −= Cᵢₖ·Cₖⱼ / Cₖₖ on the lower triangle (Goodnight 1979), skipping silenced genes."""
    inverse = 1 / C[k, k]
    for i in range(len(C)):
        pivots[i] = C[max(i, k), min(i, k)]
    for i in range(len(C)):
        if i == len(roots) or roots[i] >= 0:
            factor = pivots[i] * inverse
            for j in range(i + 1):
                C[i, j] -= factor * pivots[j]
    for i in range(len(C)):
        C[max(i, k), min(i, k)] = pivots[i] * inverse
    C[k, k] = -inverse


@compiled_sums
def _fill_covariances(
    values: Array, nodes: np.ndarray, roots: IntArray, memo: Array, C: Array
) -> None:
    """The lower triangle of C. `memo` remembers a pair's covariance under their serial numbers."""
    y = len(roots)
    for i in range(y + 1):
        for j in range(i + 1):
            a, b = TARGET if i == y else roots[i], TARGET if j == y else roots[j]
            if a < 0 or b < 0:
                C[i, j] = 0.0
                continue
            first, second = nodes[min(a, b)], nodes[max(a, b)]
            at = spread_out(first["symbol"], first["serial"], second["serial"], len(memo))
            if memo[at, 0] != first["serial"] or memo[at, 1] != second["serial"]:
                total, mean_a, mean_b = 0.0, nodes[a]["mean"], nodes[b]["mean"]
                for row in range(values.shape[1]):
                    total += (values[a, row] - mean_a) * (values[b, row] - mean_b)
                memo[at, 0], memo[at, 1] = first["serial"], second["serial"]
                memo[at, 2] = total / values.shape[1]
            C[i, j] = memo[at, 2]
