"""The regression tree, and the random forest that averages many (Shah et al. 2022, §3.4)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from minilearn.core.checks import check_choice, check_number
from minilearn.core.estimator import Regressor
from minilearn.core.progress import progress
from minilearn.core.threads import map_in_threads
from minilearn.core.types import Array, IntArray, Seed
from minilearn.metrics import r2
from minilearn.models.trees.growing import NO_LIMIT, Growth, grow, sort_columns
from minilearn.models.trees.tree import Tree
from minilearn.models.trees.writing import tree_expression, tree_text

if TYPE_CHECKING:
    from minilearn.formula import Formula

MAX_TREES = 100_000
MAX_NODES = 500_000_000  # 12 GB
TREES_PER_TASK, CELLS_PER_TASK = 25, 500_000  # a thread's task ends at whichever comes first
FEATURE_RULES = {
    "sqrt": math.isqrt,
    "log2": lambda n_inputs: max(1, int(math.log2(n_inputs))),
    "weka": lambda n_inputs: int(math.log2(n_inputs)) + 1,
}


def bootstrap_weights(
    n_rows: int, random_state: Seed = None, n_samples: int | None = None
) -> IntArray:
    """How often each row comes up in `n_rows` draws with replacement. About 37% never do.

    With `n_samples`, that many such samples, one below the other.

    >>> int(bootstrap_weights(100, random_state=0).sum())
    100
    """
    draws = np.random.default_rng(random_state).integers(n_rows, size=(n_samples or 1, n_rows))
    counts = np.array([np.bincount(sample, minlength=n_rows) for sample in draws])
    return counts if n_samples else counts[0]


@dataclass(eq=False, repr=False, kw_only=True)
class GreedyTrees(Regressor):
    """The settings and checks shared by all models whose cuts minimise squared error."""

    max_features: int | float | str | None = None
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_variance_share: float = 0.0
    random_state: Seed = 0

    def _growth(self) -> Growth:
        max_depth = NO_LIMIT if self.max_depth is None else self.max_depth
        check_number("max_depth", max_depth, 1, NO_LIMIT, whole=True)
        check_number("min_samples_split", self.min_samples_split, 2, NO_LIMIT, whole=True)
        check_number("min_samples_leaf", self.min_samples_leaf, 1, NO_LIMIT, whole=True)
        check_number("min_variance_share", self.min_variance_share, 0, 1)
        return Growth(
            max_features=_inputs_per_node(self.max_features, self.n_features_in_),
            max_depth=int(max_depth),
            min_split=int(self.min_samples_split),
            min_leaf=int(self.min_samples_leaf),
            min_variance_share=float(self.min_variance_share),
        )

    def _seeds(self, count: int) -> list[int]:
        return np.random.default_rng(self.random_state).integers(2**62, size=count).tolist()


def _inputs_per_node(max_features: Any, n_inputs: int) -> int:
    if max_features is None:
        return n_inputs
    if isinstance(max_features, str):
        check_choice("max_features", max_features, FEATURE_RULES)
        return FEATURE_RULES[max_features](n_inputs)
    if isinstance(max_features, Integral):
        check_number("max_features", max_features, 1, n_inputs, whole=True)
        return int(max_features)
    check_number("max_features, as a share of the inputs,", max_features, 1e-6, 1)
    return max(1, int(max_features * n_inputs))


def ensemble_room(n_estimators: int, n_rows: int, growth: Growth) -> int:
    """The most nodes that the trees can have. Refuses more than would fit in memory."""
    check_number("n_estimators", n_estimators, 1, MAX_TREES, whole=True)
    max_nodes = int(n_estimators) * growth.max_nodes(n_rows)
    if max_nodes > MAX_NODES:
        raise ValueError(
            f"{n_estimators:,} trees on {n_rows:,} rows could have over {MAX_NODES:,} nodes. "
            "Lower n_estimators or max_depth, or raise min_samples_leaf."
        )
    return max_nodes


def as_shares(gains: Array) -> Array:
    """Each row of `gains` divided by its sum, or all zeros if nothing was gained."""
    total = gains.sum(axis=-1, keepdims=True)
    return gains / np.where(total > 0, total, 1.0)


@dataclass(eq=False, repr=False, kw_only=True)
class TreeRegressor(GreedyTrees):
    """One regression tree: each cut lowers the squared error most, and a leaf predicts its mean.

    `print(model)` shows a fitted tree.

    Args:
        max_features: Inputs drawn afresh at each node: a count, a share such as 0.5, None for
            all, "sqrt", "log2", or "weka" for ⌊log₂ p⌋ + 1. More are drawn if none of them helps.
        max_depth: The most cuts between the root and a leaf, or None for no limit.
        min_samples_split: A node with fewer rows stays a leaf.
        min_samples_leaf: The fewest rows that a cut may leave on either side.
        min_variance_share: A node whose variance is below this share of the root's stays a leaf.
        random_state: Seeds the draws of inputs, whose order also settles equally good cuts.

    Attributes:
        tree_: The `Tree`.
        feature_importances_: Each input's share of the fall in squared error.

    >>> print(TreeRegressor().fit([[1], [2], [3], [4]], [10, 10, 30, 30]))
    x0 <= 2.5: 10
    x0 > 2.5: 30
    """

    def _fit(self, X: Array, y: Array, groups: IntArray | None) -> None:
        growth, seed = self._growth(), self._seeds(1)[0]
        self.tree_, _, gains = grow(sort_columns(X), y, np.ones((1, len(y))), growth, seed)
        self.feature_importances_ = as_shares(gains[0])

    def _predict(self, X: Array) -> Array:
        return self.tree_.total_in_threads(X, n_jobs=1)

    def check_state(self) -> None:
        """Raise ValueError if the tree is damaged."""
        self.tree_.check(self.n_features_in_)

    def formula(self) -> "Formula":
        """The tree as nested conditions."""
        from minilearn.formula import Formula, check_size, constant, variable

        self.check_fitted()
        check_size(5 * (len(self.tree_.left) // 2) + 1)  # a cut adds where, <=, x, threshold, leaf
        inputs = [variable(column) for column in range(self.n_features_in_)]
        values = {leaf: constant(self.tree_.value[leaf]) for leaf in self.tree_.leaves()}
        return Formula.of(self, tree_expression(self.tree_, inputs, values))

    def __str__(self) -> str:
        if not hasattr(self, "tree_"):
            return repr(self)
        values = {leaf: f"{self.tree_.value[leaf]:.6g}" for leaf in self.tree_.leaves()}
        return tree_text(self.tree_, self.input_names, values)


@dataclass(eq=False, repr=False, kw_only=True)
class RandomForestRegressor(GreedyTrees):
    """The mean of many trees, each grown on its own bootstrap sample (Breiman 2001).

    Weka's defaults, which Shah et al. used, are `max_features="weka", min_variance_share=0.001`.

    Args:
        n_estimators: The number of trees.
        max_features, max_depth, min_samples_split, min_samples_leaf, min_variance_share: As in
            `TreeRegressor`. A row that was drawn several times counts once towards a size.
        bootstrap: Whether each tree gets a bootstrap sample, rather than all rows.
        oob_score: Whether to predict each training row from the trees that did not draw it.
            **This out-of-bag error is not honest where rows come in groups**, such as one mix at
            several ages: those trees saw the row's siblings. `compare` keeps groups whole.
        random_state: Seeds all draws. One seed gives one forest, whatever `n_jobs` is.
        n_jobs: Threads for fitting and predicting; None for all cores.

    Attributes:
        trees_: One `Tree` with a root for each tree.
        feature_importances_: Each input's share of the fall in squared error, averaged over trees.
        oob_prediction_: With `oob_score`; NaN for a row that every tree drew.
        oob_score_: With `oob_score`; R² of the rows that have such a prediction.

    >>> X = np.random.default_rng(0).random((300, 3))
    >>> forest = RandomForestRegressor(oob_score=True).fit(X, 10 * X[:, 0] + X[:, 1])
    >>> forest.oob_score_ > 0.95, int(forest.feature_importances_.argmax())
    (True, 0)
    """

    n_estimators: int = 100
    max_features: int | float | str | None = 0.67
    bootstrap: bool = True
    oob_score: bool = False
    n_jobs: int | None = None

    def _fit(self, X: Array, y: Array, groups: IntArray | None) -> None:
        growth = self._growth()
        room = ensemble_room(self.n_estimators, len(X), growth)
        check_choice("bootstrap", self.bootstrap, (True, False))
        check_choice("oob_score", self.oob_score, (True, False))
        if self.oob_score and not self.bootstrap:
            raise ValueError("oob_score needs bootstrap=True: otherwise no row is left out.")
        table, seeds = sort_columns(X), self._seeds(self.n_estimators)
        size = max(1, min(TREES_PER_TASK, CELLS_PER_TASK // X.size))
        tasks = [seeds[first : first + size] for first in range(0, len(seeds), size)]
        shares = np.empty((len(tasks), X.shape[1]))

        def grow_some(task: int) -> Tree:
            weights = self._weights(len(y), tasks[task])
            trees, _, gains = grow(table, y, weights, growth, seed=tasks[task][0])
            shares[task] = as_shares(gains).sum(axis=0)
            return trees

        trees = map_in_threads(grow_some, range(len(tasks)), self.n_jobs)
        self.trees_ = Tree.join(progress(trees, "Forest", len(tasks)), room)
        self.feature_importances_ = as_shares(shares.sum(axis=0))
        if self.oob_score:
            weights = (weight for seeds in tasks for weight in self._weights(len(y), seeds))
            self._score_out_of_bag(X, y, weights)

    def _weights(self, n_rows: int, seeds: list[int]) -> IntArray:
        """The samples of one task's trees. The same seeds always give the same samples."""
        if self.bootstrap:
            return bootstrap_weights(n_rows, seeds[0], n_samples=len(seeds))
        return np.ones((len(seeds), n_rows), np.uint8)

    def _score_out_of_bag(self, X: Array, y: Array, weights: Iterator[IntArray]) -> None:
        total, count = np.zeros((2, len(y)))
        for number, weight in enumerate(progress(weights, "Out of bag", self.n_estimators)):
            tree = replace(self.trees_, roots=self.trees_.roots[number : number + 1])
            left_out = np.flatnonzero(weight == 0)
            total[left_out] += tree.total(X[left_out])
            count[left_out] += 1
        voted = count > 0
        self.oob_prediction_ = total / np.where(voted, count, np.nan)
        self.oob_score_ = r2(y[voted], self.oob_prediction_[voted]) if voted.any() else math.nan

    def _predict(self, X: Array) -> Array:
        return self.trees_.total_in_threads(X, self.n_jobs) / len(self.trees_.roots)

    def check_state(self) -> None:
        """Raise ValueError if a tree is damaged."""
        self.trees_.check(self.n_features_in_)
