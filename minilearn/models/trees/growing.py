"""Growing a tree: find a node's best cut, divide its rows, and do the same on each side.

Sorting would be most of the work, so each column is sorted once, for all trees. A node owns the
same span of every column's list of rows, and dividing a span keeps both halves in order. A sample
of the rows is held as weights: how often each row was drawn.
"""

from typing import NamedTuple

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.core.threads import check_interrupt
from minilearn.core.types import Array, BoolArray, IntArray
from minilearn.models.trees.splitting import (
    WEKA_TOLERANCE,
    best_cut_by_sdr,
    best_cut_by_squared_error,
    midpoint,
)
from minilearn.models.trees.tree import Tree

SQUARED_ERROR, SDR, WEKA_SDR = 0, 1, 2  # the criteria by which a cut is chosen
NO_LIMIT = 2**31 - 1
CELLS_PER_CALL = 20_000_000  # then the compiled loop pauses, so that Ctrl-C can act
MODULUS, MULTIPLIER = 2**31 - 1, 48271  # of Lehmer's random numbers (Park and Miller 1993)


class Growth(NamedTuple):
    """How cuts are chosen, and when a node stays a leaf. Sizes count distinct rows."""

    criterion: int = SQUARED_ERROR
    max_features: int = NO_LIMIT
    max_depth: int = NO_LIMIT
    min_split: int = 2
    min_leaf: int = 1
    min_variance_share: float = 0.0


class SortedTable(NamedTuple):
    """A table by columns, and for each column the numbers of the rows from lowest to highest."""

    columns: Array
    order: IntArray


def sort_columns(X: Array) -> SortedTable:
    """Sort every column of `X`."""
    columns = np.ascontiguousarray(X.T)
    order = np.empty(columns.shape, np.uint32)
    for column, values in enumerate(columns):
        check_interrupt()
        order[column] = values.argsort(kind="stable")
    return SortedTable(columns, order)


class Grower:
    """Grows trees on one table, one after another, in the same working memory.

    After each tree, `spans[node]` is (start, stop, depth), where start:stop are the places of the
    node's rows when the leaves are read from left to right. `gains[column]` is the summed score
    of the cuts in that column.
    """

    def __init__(self, table: SortedTable, growth: Growth) -> None:
        n_columns, n_rows = table.columns.shape
        self.table, self.growth = table, growth
        self.lists = np.empty((2, n_columns, n_rows + 1), np.uint32)
        self.spans = np.empty((2 * n_rows, 3), np.uint32)
        self.pending = np.empty(n_rows + 1, np.uint32)
        self.gains = np.empty(n_columns)
        self.nodes = tuple(np.empty(2 * n_rows, kind) for kind in (np.uint32, float) * 2)

    def grow(self, y: Array, weight: Array, seed: int = 1) -> Tree:
        """A tree for the rows of positive `weight`. `seed` is from 1 to MODULUS − 1."""
        n_rows = _list_drawn_rows(self.table.order, weight, self.lists[0])
        self.spans[0], self.pending[0], self.gains[:] = (0, n_rows, 0), 0, 0.0
        state = (1, 1, seed, 0.0)
        while state[1] > 0:
            check_interrupt()
            state = _grow(
                self.table.columns, y, weight, self.growth, state,
                self.lists, self.spans, self.pending, self.gains, *self.nodes,
            )  # fmt: skip
        feature, threshold, left, value = (array[: state[0]].copy() for array in self.nodes)
        return Tree(feature, threshold, left, value, np.zeros(1, np.uint32))


@compiled
def _list_drawn_rows(order: IntArray, weight: Array, lists: IntArray) -> int:
    """Copy each column's order without the rows of weight 0, and count those that remain."""
    for column in range(len(order)):
        count = 0
        for row in order[column]:
            lists[column, count] = row  # overwritten by the next row unless this one counts
            count += weight[row] > 0
    return count


@compiled
def _grow(
    columns: Array, y: Array, weight: Array, growth: Growth, state: tuple[int, int, int, float],
    lists: IntArray, spans: IntArray, pending: IntArray, gains: Array,
    feature: IntArray, threshold: Array, left: IntArray, value: Array,
) -> tuple[int, int, int, float]:  # fmt: skip
    """Work through the stack of pending nodes, and return the state from which to go on."""
    n_nodes, n_pending, seed, root_variance = state
    residual, goes_left = np.empty(len(y)), np.empty(len(y), np.uint8)
    candidates = np.arange(len(columns))
    cells = 0
    while n_pending > 0 and cells < CELLS_PER_CALL:
        n_pending -= 1
        node = pending[n_pending]
        start, stop, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        source, target = lists[depth % 2], lists[1 - depth % 2]
        total_weight, value[node], squares = _centre(source[0, start:stop], y, weight, residual)
        feature[node], threshold[node], left[node] = 0, np.inf, node
        if node == 0:
            root_variance = squares / total_weight
        if not _may_split(stop - start, depth, growth):
            continue
        if squares == 0 or squares / total_weight < growth.min_variance_share * root_variance:
            continue
        cells += (stop - start) * len(columns)
        margin = WEKA_TOLERANCE * (1.0 if growth.criterion == WEKA_SDR else np.sqrt(root_variance))
        best, column, n_left = -np.inf, 0, 0
        wanted = 1 if stop - start == 2 else growth.max_features
        for drawn in range(len(columns)):
            if drawn >= wanted and best > 0:
                break
            if growth.criterion == SQUARED_ERROR:
                seed = seed * MULTIPLIER % MODULUS
                other = drawn + (seed * (len(columns) - drawn) >> 31)
                candidates[drawn], candidates[other] = candidates[other], candidates[drawn]
                c = candidates[drawn]
                score, count = best_cut_by_squared_error(
                    source[c, start:stop],
                    columns[c],
                    residual,
                    weight,
                    total_weight,
                    growth.min_leaf,
                )
                margin = 0.0
            else:
                c = drawn
                score, count = best_cut_by_sdr(
                    source[c, start:stop],
                    columns[c],
                    residual,
                    squares,
                    growth.criterion == WEKA_SDR,
                )
            if count > 0 and score > best + margin:
                best, column, n_left = score, c, count
        if n_left == 0:
            continue
        middle = start + n_left
        below, above = source[column, middle - 1], source[column, middle]
        threshold[node] = midpoint(columns[column, below], columns[column, above])
        feature[node], left[node] = column, n_nodes
        gains[column] += best
        goes_on = _may_split(max(n_left, stop - middle), depth + 1, growth)
        _divide(
            source, target, start, middle, stop, column, len(columns) if goes_on else 1, goes_left
        )
        for child, first, last in (
            (n_nodes + 1, middle, np.int64(stop)),
            (n_nodes, np.int64(start), middle),
        ):
            spans[child, 0], spans[child, 1], spans[child, 2] = first, last, depth + 1
            pending[n_pending] = child
            n_pending += 1
        n_nodes += 2
    return n_nodes, n_pending, seed, root_variance


@compiled
def _may_split(n_rows: int, depth: int, growth: Growth) -> bool:
    return n_rows >= max(growth.min_split, 2 * growth.min_leaf) and depth < growth.max_depth


@compiled
def _centre(rows: IntArray, y: Array, weight: Array, residual: Array) -> tuple[float, float, float]:
    """Fill in w·(y − ȳ) for the rows, and return Σw, ȳ and Σw·(y − ȳ)²."""
    first = y[rows[0]]  # sums of differences from it are exact if all targets are equal
    total_weight = total = squares = 0.0
    for i in range(len(rows)):
        total_weight += weight[rows[i]]
        total += weight[rows[i]] * (y[rows[i]] - first)
    shift = total / total_weight
    for i in range(len(rows)):
        row = rows[i]
        deviation = y[row] - first - shift
        residual[row] = weight[row] * deviation
        squares += weight[row] * deviation * deviation
    return total_weight, first + shift, squares


@compiled
def _divide(
    source: IntArray, target: IntArray, start: int, middle: int, stop: int, cut_column: int,
    n_columns: int, goes_left: BoolArray,
) -> None:  # fmt: skip
    """Copy each list's span with the left child's rows first, both sides still in order."""
    for i in range(start, stop):
        goes_left[source[cut_column, i]] = i < middle
    for column in range(n_columns):
        to_left, to_right = start, middle
        for i in range(start, stop):
            row = source[column, i]
            is_left = goes_left[row]
            target[column, np.uint64(to_left if is_left else to_right)] = row
            to_left += is_left
            to_right += 1 - is_left
