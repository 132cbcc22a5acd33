"""The arrays of a tree, and the way down them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minilearn.models.trees import RandomForestRegressor, Tree, TreeRegressor


def indices(*numbers):
    return np.array(numbers, np.uint32)


@pytest.fixture
def tree():
    """x1 <= 5 leads to x0 <= 2 (10, else 20); otherwise 30."""
    threshold = np.array([5.0, 2.0, np.inf, np.inf, np.inf])
    value = np.array([20.0, 15.0, 30.0, 10.0, 20.0])
    return Tree(indices(1, 0, 0, 0, 0), threshold, indices(1, 3, 2, 3, 4), value, indices(0))


def one_by_one(tree, root, row):
    node = root
    while tree.left[node] != node:
        node = tree.left[node] + (0 if row[tree.feature[node]] <= tree.threshold[node] else 1)
    return tree.value[node]


def test_a_value_on_the_threshold_goes_left(tree):
    X = np.array([[2.0, 5.0], [2.1, 5.0], [0.0, 5.1]])
    assert tree.leaf_of(X).tolist() == [3, 4, 2]
    assert tree.total(X).tolist() == [10, 20, 30]


def test_structure(tree):
    assert tree.walk() == [(0, 0), (1, 1), (3, 2), (4, 2), (2, 1)]
    assert tree.leaves() == [3, 4, 2]
    assert tree.parent.tolist() == [-1, 0, 0, 1, 1]


def test_cutting_back_makes_a_leaf_of_a_node(tree):
    smaller, former = tree.cut_back(np.arange(5) == 1)
    smaller.check(2)
    assert former.tolist() == [0, 1, 2]
    assert smaller.total(np.array([[9.0, 0.0], [0.0, 9.0]])).tolist() == [15, 30]


def test_joined_trees_add_up_and_keep_no_spare_room(tree):
    both = Tree.join([tree, replace(tree, value=tree.value / 10)], max_nodes=99)
    both.check(2)
    assert len(both.left) == 10
    assert both.total(np.array([[0.0, 0.0]])).tolist() == [11]


@given(st.integers(1, 70), st.integers(0, 1000))
def test_rows_side_by_side_arrive_where_they_would_one_by_one(n_rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(6, size=(60, 3))
    trees = RandomForestRegressor(n_estimators=3).fit(X, rng.random(60)).trees_
    new = rng.integers(-1, 13, size=(n_rows, 3)) / 2  # some lie exactly on a threshold
    expected = [sum(one_by_one(trees, root, row) for root in trees.roots) for row in new]
    assert trees.total(new).tolist() == expected


@pytest.mark.parametrize(
    "damage",
    [
        {"left": indices(1, 0, 2, 3, 4)},  # a cycle
        {"left": indices(1, 4, 2, 3, 4)},  # a right child past the end
        {"left": indices(1, 2, 2, 3, 4)},  # a node with two parents
        {"left": indices(1, 2**32 - 1, 2, 3, 4)},
        {"left": np.array([1, 3, 2, 3, 4])},
        {"left": [1, 3, 2, 3, 4]},
        {"feature": indices(1, 0, 2, 0, 0)},
        {"threshold": np.array([5.0, 2.0, np.inf, np.inf, 0.0])},  # a way out of the last leaf
        {"value": np.zeros(4)},
        {"value": np.full(5, np.nan)},
        {"roots": indices(0, 5)},
        {"roots": indices()},
    ],
)
def test_damage_is_noticed(tree, damage):
    model = TreeRegressor().fit(np.eye(2), [0, 1])
    model.tree_ = tree
    model.check_state()
    model.tree_ = replace(tree, **damage)
    with pytest.raises(ValueError, match="damaged"):
        model.check_state()


@pytest.mark.parametrize(("n_trees", "n_rows"), [(1, 90_000), (7, 45_000), (100, 900)])
def test_dividing_rows_and_trees_among_threads_loses_none(tree, n_trees, n_rows):
    trees = Tree.join([replace(tree, value=tree.value + k) for k in range(n_trees)], 5 * n_trees)
    X = 10 * np.random.default_rng(0).random((n_rows, 2))
    np.testing.assert_array_equal(trees.total_in_threads(X, n_jobs=2), trees.total(X))
