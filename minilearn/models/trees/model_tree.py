"""Building an M5 model tree (Quinlan 1992; Wang and Witten 1997): grow, fit, prune, smooth."""

from dataclasses import dataclass

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.core.types import Array, BoolArray, IntArray
from minilearn.models.trees.growing import Growth, SortedTable, grow
from minilearn.models.trees.node_models import fit_node_models
from minilearn.models.trees.tree import Tree

SMOOTHING = 15.0  # a parent's model weighs as much as this many rows
NEGLIGIBLE = 1e-5  # an error below this share of the target's sd needs no subtree


@compiled
def adjusted_error(rmse: float, n_rows: int, n_parameters: int) -> float:
    """Training error, raised to guess the error on new rows: RMSE·(n + 2v) / (n − v).

    >>> adjusted_error(1.0, 10, 2)
    1.75
    """
    if n_rows <= n_parameters:
        return 10 * rmse
    return rmse * (n_rows + 2 * n_parameters) / (n_rows - n_parameters)


@compiled
def should_prune(
    n_rows: int, model_rmse: float, model_size: int, subtree_rmse: float, subtree_size: int
) -> bool:
    """The pruning rule: a node's own model replaces its subtree unless its adjusted error is worse.

    A size is a number of parameters: one for each intercept, slope and cut.

    >>> should_prune(20, 1.2, 2, 1.0, 5)
    True
    """
    model_error = adjusted_error(model_rmse, n_rows, model_size)
    return model_error <= adjusted_error(subtree_rmse, n_rows, subtree_size)


def smooth(
    child: Array | float, n_rows: IntArray | int, parent: Array | float, k: float = SMOOTHING
) -> Array | float:
    """The smoothing rule: (n·child + k·parent) / (n + k), where the child has n rows.

    It is linear, so it blends predictions and coefficients alike.

    >>> smooth(10.0, 5, 30.0)
    25.0
    """
    return (n_rows * child + k * parent) / (n_rows + k)


@dataclass(frozen=True, eq=False)
class ModelTree:
    """A tree with, for each node, its number of training rows and its equation."""

    tree: Tree
    n_rows: IntArray
    equations: Array


def build_model_tree(
    table: SortedTable, y: Array, is_used: BoolArray, growth: Growth, pruned: bool, smoothed: bool
) -> ModelTree:
    """The model tree for the rows that `is_used` marks."""
    tree, spans, _ = grow(table, y, is_used[None], growth)
    n_rows = (spans[:, 1] - spans[:, 0]).astype(np.int64)
    equations, errors = fit_node_models(tree, spans, table.columns.T[is_used], y[is_used])
    if pruned:
        sizes = 1 + np.count_nonzero(equations[:, 1:], axis=1)
        negligible = NEGLIGIBLE * y[is_used].std()
        tree, kept = tree.cut_back(_prune(tree.left, n_rows, errors, sizes, negligible))
        n_rows, equations = n_rows[kept], equations[kept]
    if smoothed:
        _smooth_leaves(tree, n_rows, equations)
    return ModelTree(tree, n_rows, equations)


@compiled
def _prune(
    left: IntArray, n_rows: IntArray, errors: Array, sizes: IntArray, negligible: float
) -> BoolArray:
    """Mark the nodes that become leaves. The others take their subtree's error and size."""
    is_pruned = np.empty(len(left), np.bool_)
    for node in range(len(left) - 1, -1, -1):  # children before parents
        child, n = left[node], n_rows[node]
        is_pruned[node] = True
        if child == node:
            continue
        error = errors[child] + errors[child + 1]
        size = sizes[child] + sizes[child + 1] + 1
        rmse = np.sqrt(errors[node] / n)
        is_exact = adjusted_error(rmse, n, sizes[node]) < negligible
        if not (is_exact or should_prune(n, rmse, sizes[node], np.sqrt(error / n), size)):
            is_pruned[node], errors[node], sizes[node] = False, error, size
    return is_pruned


def _smooth_leaves(tree: Tree, n_rows: IntArray, equations: Array) -> None:
    """All leaves climb to the root together, each blending in the equations on its way."""
    parent = tree.parent
    leaves = np.flatnonzero(tree.is_leaf)
    at: IntArray = leaves
    while (is_climbing := at > 0).any():
        leaves, at = leaves[is_climbing], at[is_climbing]
        equations[leaves] = smooth(equations[leaves], n_rows[at, None], equations[parent[at]])
        at = parent[at]
