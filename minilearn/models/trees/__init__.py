"""Trees: cut the rows in two by one input, again and again, and predict simply in each part.

A regression tree predicts each leaf's mean. A random forest averages many such trees, and
boosting adds up small ones. M5P puts a linear equation in each leaf (Shah et al. 2022, Eq. 3).

Read in this order:

    tree.py         the arrays that hold a tree, and the way down it
    splitting.py    the best cut of one column: squared error, and SDR (Eq. 1)
    growing.py      from cuts to a tree
    forest.py       one tree, the bootstrap and the random forest; then boosting.py
    model_tree.py   M5's pruning and smoothing; its linear equations come from node_models.py
    m5.py           M5P, with gaps and categories from preparation.py; then m5rules.py
    writing.py      a tree as text and as a formula
"""

from minilearn.models.trees.boosting import BoostedTreesRegressor
from minilearn.models.trees.forest import RandomForestRegressor, TreeRegressor, bootstrap_weights
from minilearn.models.trees.m5 import M5PRegressor
from minilearn.models.trees.m5rules import M5RulesRegressor
from minilearn.models.trees.model_tree import adjusted_error, should_prune, smooth
from minilearn.models.trees.splitting import sdr
from minilearn.models.trees.tree import Tree

__all__ = [
    "BoostedTreesRegressor",
    "M5PRegressor",
    "M5RulesRegressor",
    "RandomForestRegressor",
    "Tree",
    "TreeRegressor",
    "adjusted_error",
    "bootstrap_weights",
    "sdr",
    "should_prune",
    "smooth",
]
