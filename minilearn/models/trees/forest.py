"""The regression tree, and the random forest that averages many (Shah et al. 2022, §3.4)."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from minilearn.core.checks import check_choice, check_number
from minilearn.core.estimator import Regressor
from minilearn.core.progress import progress
from minilearn.core.threads import map_in_threads
from minilearn.core.types import Array, IntArray, Seed
from minilearn.metrics import r2
from minilearn.models.trees.growing import (
    MODULUS,
    NO_LIMIT,
    Grower,
    Growth,
    SortedTable,
    sort_columns,
)
from minilearn.models.trees.tree import Tree
from minilearn.models.trees.writing import tree_expression, tree_text

if TYPE_CHECKING:
    from minilearn.formula import Formula

MAX_TREES = 100_000
MAX_NODES = 500_000_000  # 12 GB
TREES_PER_TASK = 10
FEATURE_RULES = {
    "sqrt": math.isqrt,
    "log2": lambda n_inputs: max(1, int(math.log2(n_inputs))),
    "weka": lambda n_inputs: int(math.log2(n_inputs)) + 1,
}


def bootstrap_weights(n_rows: int, random_state: Seed = None) -> Array:
    """How often each row comes up in `n_rows` draws with replacement. About 37% never do.

    >>> float(bootstrap_weights(100, random_state=0).sum())
    100.0
    """
    draws = np.random.default_rng(random_state).integers(n_rows, size=n_rows)
    return np.bincount(draws, minlength=n_rows).astype(float)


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


def check_ensemble_size(n_estimators: int, n_rows: int, growth: Growth) -> None:
    """Refuse a number of trees that is not whole, or that would not fit in memory."""
    check_number("n_estimators", n_estimators, 1, MAX_TREES, whole=True)
    n_leaves = min(n_rows // growth.min_leaf, 2 ** min(growth.max_depth, 32))
    if 2 * n_leaves * int(n_estimators) > MAX_NODES:
        raise ValueError(
            f"{n_estimators:,} trees on {n_rows:,} rows could have over {MAX_NODES:,} nodes. "
            "Lower n_estimators or max_depth, or raise min_samples_leaf."
        )


def as_shares(gains: Array) -> Array:
    """`gains` divided by their sum, or all zeros if nothing was gained."""
    return gains / (gains.sum() or 1.0)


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
        grower = Grower(sort_columns(X), self._growth())
        seed = int(np.random.default_rng(self.random_state).integers(1, MODULUS))
        self.tree_ = grower.grow(y, np.ones(len(y)), seed)
        self.feature_importances_ = as_shares(grower.gains)

    def _predict(self, X: Array) -> Array:
        return self.tree_.total_in_threads(X, n_jobs=1)

    def check_state(self) -> None:
        """Raise ValueError if the tree is damaged."""
        self.tree_.check(self.n_features_in_)

    def formula(self) -> "Formula":
        """The tree as nested conditions."""
        from minilearn.formula import Formula, constant, variable

        self.check_fitted()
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
        check_ensemble_size(self.n_estimators, len(X), growth)
        check_choice("bootstrap", self.bootstrap, (True, False))
        check_choice("oob_score", self.oob_score, (True, False))
        if self.oob_score and not self.bootstrap:
            raise ValueError("oob_score needs bootstrap=True: otherwise no row is left out.")
        table = sort_columns(X)
        seeds = np.random.default_rng(self.random_state).integers(1, MODULUS, self.n_estimators)
        tasks = np.array_split(seeds, math.ceil(self.n_estimators / TREES_PER_TASK))
        results = map_in_threads(
            lambda seeds: self._grow_some(X, y, table, growth, seeds.tolist()), tasks, self.n_jobs
        )
        trees, gains, votes = [], np.zeros(X.shape[1]), np.zeros((2, len(X)))
        for some_trees, their_gains, their_votes in progress(results, "Forest", len(tasks)):
            trees += some_trees
            gains += their_gains
            votes += their_votes
        self.trees_ = Tree.join(trees)
        self.feature_importances_ = as_shares(gains)
        if self.oob_score:
            self._score_out_of_bag(y, *votes)

    def _grow_some(
        self, X: Array, y: Array, table: SortedTable, growth: Growth, seeds: list[int]
    ) -> tuple[list[Tree], Array, Array]:
        """A tree per seed, their importances, and the sum and count of their out-of-bag votes."""
        grower, rng = Grower(table, growth), np.random.default_rng(seeds[0])
        trees, gains, votes = [], np.zeros(X.shape[1]), np.zeros((2, len(X)))
        for seed in seeds:
            weight = bootstrap_weights(len(X), rng) if self.bootstrap else np.ones(len(X))
            trees.append(grower.grow(y, weight, seed))
            gains += as_shares(grower.gains)
            if self.oob_score:
                left_out = np.flatnonzero(weight == 0)
                votes[0, left_out] += trees[-1].total(X[left_out])
                votes[1, left_out] += 1
        return trees, gains, votes

    def _score_out_of_bag(self, y: Array, total: Array, count: Array) -> None:
        voted = count > 0
        self.oob_prediction_ = total / np.where(voted, count, np.nan)
        self.oob_score_ = r2(y[voted], self.oob_prediction_[voted]) if voted.any() else math.nan

    def _predict(self, X: Array) -> Array:
        return self.trees_.total_in_threads(X, self.n_jobs) / len(self.trees_.roots)

    def check_state(self) -> None:
        """Raise ValueError if a tree is damaged."""
        self.trees_.check(self.n_features_in_)
