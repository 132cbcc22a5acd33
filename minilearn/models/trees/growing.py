"""Growing a tree: find a node's best cut, divide its rows, and do the same on each side.

Sorting would be most of the work, so each column is sorted once, for all trees. A node owns the
same span of every column's list of rows, and dividing a span keeps both halves in order. There
are two sets of lists: each cut reads one side and writes the other. A sample of the rows is held
as weights, which say how often each row was drawn.
"""

from typing import NamedTuple

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.core.threads import check_interrupt
from minilearn.core.types import Array, IntArray
from minilearn.models.trees.splitting import (
    MODULUS,
    Node,
    best_cut_by_sdr,
    best_cut_by_squared_error,
    deal,
    midpoint,
)
from minilearn.models.trees.tree import Tree, node_arrays

SQUARED_ERROR, SDR, WEKA_SDR = 0, 1, 2  # the criteria by which a cut is chosen
NO_LIMIT = 2**31 - 1
CELLS_PER_CALL = 10_000_000  # then the compiled loop pauses, so that Ctrl-C can act


class Growth(NamedTuple):
    """How cuts are chosen, and when a node stays a leaf. Sizes count distinct rows."""

    criterion: int = SQUARED_ERROR
    max_features: int = NO_LIMIT
    max_depth: int = NO_LIMIT
    min_split: int = 2
    min_leaf: int = 1
    min_variance_share: float = 0.0

    def max_nodes(self, n_rows: int) -> int:
        """No tree on this many rows has more nodes."""
        return 2 * min(max(1, n_rows // self.min_leaf), 2 ** min(self.max_depth, 32)) - 1


class SortedTable(NamedTuple):
    """A table as columns × rows.

    `order` lists each column's rows from lowest to highest. `ranks` numbers each column's distinct
    values: they show ties as well as the values do, and take half the room in the cache.
    """

    columns: Array
    order: IntArray
    ranks: IntArray


class Grown(NamedTuple):
    """Trees, and what was learned on the way.

    `spans[node]` is (start, stop, depth): with the leaves read from left to right, the node's rows
    are at start:stop. `gains[tree, column]` is the summed score of the cuts in that column.
    """

    trees: Tree
    spans: IntArray
    gains: Array


class _Bookmark(NamedTuple):
    """Where the compiled loop stands when it pauses."""

    seed: int
    tree: int = -1
    n_nodes: int = 0
    n_pending: int = 0
    min_variance: float = 0.0


def sort_columns(X: Array) -> SortedTable:
    """Sort every column of `X`. Equal values keep the order of their rows, on any machine."""
    columns, rows = X.T.copy(), np.arange(len(X))
    order, ranks = np.empty((2, *columns.shape), np.uint32)
    for column, values in enumerate(columns):
        check_interrupt()
        rank = np.unique(values, return_inverse=True)[1]
        ranks[column], order[column] = rank, np.sort(rank * len(X) + rows) % len(X)
    return SortedTable(columns, order, ranks)


def grow(table: SortedTable, y: Array, weights: np.ndarray, growth: Growth, seed: int = 0) -> Grown:
    """One tree for each row of `weights`, which counts or marks the rows drawn for it."""
    weights = np.asarray(weights, np.uint8)  # small, so that it stays in the cache
    (n_trees, n_rows), n_columns = weights.shape, len(table.columns)
    lists = np.empty((2, n_columns, n_rows + 1), np.uint32)
    nodes = node_arrays(n_trees * growth.max_nodes(n_rows))
    spans, pending = np.empty((len(nodes[0]), 3), np.int32), np.empty(n_rows + 1, np.int64)
    gains, deck = np.zeros((n_trees, n_columns)), np.arange(n_columns, dtype=np.uint32)
    goes_left = np.empty(n_rows, np.uint8)
    work = (lists, spans, pending, gains, deck, goes_left)
    mark = _Bookmark(seed=1 + seed % (MODULUS - 1))
    while mark.tree < n_trees:
        check_interrupt()
        mark = _grow(*table, y, weights, growth, nodes, work, mark)
    feature, threshold, left, value, spans = (array[: mark.n_nodes] for array in (*nodes, spans))
    roots = np.flatnonzero(spans[:, 2] == 0).astype(np.uint32)
    return Grown(Tree(feature, threshold, left, value, roots), spans, gains)


@compiled
def _grow(
    columns: Array, order: IntArray, ranks: IntArray, y: Array, weights: IntArray,
    growth: Growth, nodes: tuple, work: tuple, mark: _Bookmark,
) -> _Bookmark:  # fmt: skip
    """Work through the stack of pending nodes, tree after tree, until it is time to pause."""
    feature, threshold, left, value = nodes
    lists, spans, pending, gains, deck, goes_left = work
    seed, tree, n_nodes, n_pending, min_variance = mark
    weight, cells, like_weka = weights[tree], 0, growth.criterion == WEKA_SDR
    while cells < CELLS_PER_CALL:
        if n_pending == 0:  # plant the next root
            tree += 1
            if tree == len(weights):
                break
            weight = weights[tree]
            _set_span(spans, n_nodes, (0, _list_drawn(order, weight, lists), 0))
            pending[0], n_nodes, n_pending = n_nodes, n_nodes + 1, 1

        n_pending -= 1
        at = pending[n_pending]
        start, stop, depth = spans[at, 0], spans[at, 1], spans[at, 2]
        node = _summarise(y, weight, lists, depth % 2, start, stop)
        feature[at], threshold[at], left[at], value[at] = 0, np.inf, at, node.mean  # a leaf so far
        if depth == 0:
            min_variance = growth.min_variance_share * node.squares / node.weight
        if not _may_cut(stop - start, depth, growth) or node.squares <= min_variance * node.weight:
            continue
        if stop - start == 2:
            n_nodes, seed = _cut_pair(columns, y, node, at, n_nodes, tree, seed, nodes, work)
            continue

        cells += (stop - start) * len(columns)
        if growth.criterion == SQUARED_ERROR:
            score, column, middle, seed = best_cut_by_squared_error(
                ranks, y, weight, lists, node, growth.min_leaf, growth.max_features, deck, seed
            )
        else:
            score, column, middle = best_cut_by_sdr(columns, y, lists, node, like_weka)
        if middle == 0:
            continue

        below, above = lists[node.side, column, middle - 1], lists[node.side, column, middle]
        threshold[at] = midpoint(columns[column, below], columns[column, above])
        feature[at], left[at] = column, n_nodes
        gains[tree, column] += score
        larger = max(middle - start, stop - middle)
        is_last = larger == 2 or not _may_cut(larger, depth + 1, growth)
        _divide(lists, node, column, middle, is_last, goes_left)
        _set_span(spans, n_nodes, (start, middle, depth + 1))
        _set_span(spans, n_nodes + 1, (middle, stop, depth + 1))
        pending[n_pending], pending[n_pending + 1] = n_nodes + 1, n_nodes
        n_nodes, n_pending = n_nodes + 2, n_pending + 2
    return _Bookmark(seed, tree, n_nodes, n_pending, min_variance)


@compiled
def _cut_pair(
    columns: Array, y: Array, node: Node, at: int, n_nodes: int, tree: int, seed: int,
    nodes: tuple, work: tuple,
) -> tuple[int, int]:  # fmt: skip
    """A third of a full tree's cuts part just two rows. Any column in which they differ will do."""
    feature, threshold, left, value = nodes
    lists, spans, _, gains, deck, _ = work
    a, b = lists[node.side, 0, node.start], lists[node.side, 0, node.start + 1]
    for n_dealt in range(len(deck)):
        column, seed = deal(deck, n_dealt, seed)
        x_a, x_b = columns[column, a], columns[column, b]
        if x_a != x_b:
            feature[at], left[at] = column, n_nodes
            threshold[at] = midpoint(min(x_a, x_b), max(x_a, x_b))
            gains[tree, column] += node.squares
            for row, side in ((a, x_a > x_b), (b, x_b > x_a)):
                leaf, place = n_nodes + side, node.start + side
                feature[leaf], threshold[leaf], left[leaf], value[leaf] = 0, np.inf, leaf, y[row]
                _set_span(spans, leaf, (place, place + 1, spans[at, 2] + 1))
            return n_nodes + 2, seed
    return n_nodes, seed


@compiled
def _set_span(spans: IntArray, node: int, span: tuple[int, int, int]) -> None:
    spans[node, 0], spans[node, 1], spans[node, 2] = span


@compiled
def _list_drawn(order: IntArray, weight: IntArray, lists: IntArray) -> int:
    """Copy each column's order without the rows of weight 0, and count those that remain."""
    for column in range(len(order)):
        count = 0
        for i in range(len(weight)):
            row = order[column, i]
            lists[0, column, np.uint64(count)] = row  # the next overwrites one that was not drawn
            count += weight[row] > 0
    return count


@compiled
def _may_cut(n_rows: int, depth: int, growth: Growth) -> bool:
    return n_rows >= max(growth.min_split, 2 * growth.min_leaf) and depth < growth.max_depth


@compiled
def _summarise(
    y: Array, weight: IntArray, lists: IntArray, side: int, start: int, stop: int
) -> Node:
    """Sums are taken about the first target: exactly 0 if all are equal, and safe from offsets."""
    first = y[lists[side, 0, start]]
    total_weight = total = squares = 0.0
    for i in range(start, stop):
        row = lists[side, 0, np.uint64(i)]
        total_weight += weight[row]
        total += weight[row] * (y[row] - first)
        squares += weight[row] * (y[row] - first) ** 2
    shift = total / total_weight
    return Node(side, start, stop, total_weight, first + shift, squares - total * shift)


@compiled
def _divide(
    lists: IntArray, node: Node, cut_column: int, middle: int, is_last: bool, goes_left: IntArray
) -> None:
    """Copy the node's spans to the other side, the left child's rows first, both still in order.

    If neither child will be searched for a cut (`is_last`), one list is enough.
    """
    for i in range(node.start, node.stop):
        goes_left[lists[node.side, cut_column, np.uint64(i)]] = i < middle
    for column in range(1 if is_last else lists.shape[1]):
        to_left, to_right = node.start, middle
        for i in range(node.start, node.stop):
            row = lists[node.side, column, np.uint64(i)]
            is_left = int(goes_left[row] > 0)
            lists[1 - node.side, column, np.uint64(to_left if is_left else to_right)] = row
            to_left += is_left
            to_right += 1 - is_left
