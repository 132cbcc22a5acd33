"""Exercises for lesson 7: regression trees, SDR and M5P.

Replace each `raise NotImplementedError` with your code, using NumPy and not minilearn. Then, in
the course folder, run:  minilearn grade exercises/ex07_model_trees.py
"""

import numpy as np

from minilearn.course.checks import check, expect, mistake


def sdr_of_groups(y, labels):
    """The SDR of dividing the strengths y into one part for each distinct value of `labels`.

        SDR = sd(y) − Σ (rows in the part / all rows) · sd(the part)

    `labels` is an array as long as y, such as ["shale", "granite", "shale", ...]. As in the lesson,
    a standard deviation divides by n, which is what NumPy's `std` does.
    """
    # BEGIN SOLUTION
    parts = [y[labels == label] for label in np.unique(labels)]
    return y.std() - sum(len(part) * part.std() for part in parts) / len(y)
    # END SOLUTION


def smooth_path(predictions, n_rows, k):
    """Smooth one prediction on its way from a leaf up to the root, and return the result.

    predictions[0] is what the leaf's equation says, predictions[1] what its parent's says, and so
    on up to the root. n_rows holds those nodes' numbers of rows. Start with the leaf's value, and
    at each step up, with n the rows of the node that you are leaving,

        value ← (n · value + k · the parent's prediction) / (n + k)

    M5P has k = 15. For example, [50, 42, 36] with rows [5, 45, 200] gives 44, and then 42.
    """
    # BEGIN SOLUTION
    value = predictions[0]
    for n, parent in zip(n_rows[:-1], predictions[1:], strict=True):
        value = (n * value + k * parent) / (n + k)
    return value
    # END SOLUTION


def all_cuts(x, y):
    """The SDR of every cut of one input, without a loop. The values of x are all different.

    Return len(x) − 1 scores: first for the cut that leaves only the smallest x on the left, then
    for the one that leaves the two smallest, and so on. Put y in the order of x. Then np.cumsum
    gives Σy and Σy² for every left side at once. The right sides have what remains, and

        variance = Σy² / n − (Σy / n)²

    Two traps come from rounding. That difference can come out just below zero. And if the values
    are large and close together it is lost altogether, unless you first subtract their mean.
    """
    # BEGIN SOLUTION
    centred, n_left = y[np.argsort(x)] - y.mean(), np.arange(1, len(y))
    sums, squares = np.cumsum(centred), np.cumsum(centred**2)

    def weighted_sd(n, total, total_of_squares):
        return n / len(y) * np.sqrt(np.maximum(total_of_squares / n - (total / n) ** 2, 0))

    left = weighted_sd(n_left, sums[:-1], squares[:-1])
    right = weighted_sd(len(y) - n_left, sums[-1] - sums[:-1], squares[-1] - squares[:-1])
    return y.std() - left - right
    # END SOLUTION


def adjusted_error(squared_error, n, v):
    """The lesson's RMSE with its handicap, from a sum of squared errors. This one is given."""
    return np.sqrt(squared_error / n) * (n + 2 * v) / (n - v)


def prune(node):
    """Prune a tree as M5P does. Return (squared error, size, leaves) for what is left of it.

    A node is a dict that describes its own equation: node["n"] rows, node["error"] for their sum
    of squared errors, and node["size"] adjustable numbers. Unless it is a leaf, it also has the
    nodes node["left"] and node["right"].

    Prune both children first. Together they have the sum of their errors, and the sum of their
    sizes plus 1 for the cut. The node becomes a leaf unless that gives a lower `adjusted_error`,
    on its n rows, than its own equation does.
    """
    # BEGIN SOLUTION
    as_leaf = node["error"], node["size"], 1
    if "left" not in node:
        return as_leaf
    error, size, leaves = np.add(prune(node["left"]), prune(node["right"]))
    own_error = adjusted_error(node["error"], node["n"], node["size"])
    is_better = adjusted_error(error, node["n"], size + 1) < own_error
    return (error, size + 1, leaves) if is_better else as_leaf
    # END SOLUTION


# CHECKS: nothing from here on is handed out.


def cores_of(counts, rng):
    kind = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    names = np.array(["shale", "granite", "basalt", "chalk"])
    return rng.normal(30 + 40 * kind, 3 + 6 * kind), names[kind]


@check(sdr_of_groups)
def two_equal_parts(answer, rng):
    """y[labels == label] picks out one part, and np.unique(labels) lists the labels."""
    y, labels = cores_of([8, 8], rng)
    expect(answer(y, labels), sdr_of_groups(y, labels))


@check(sdr_of_groups)
def many_unequal_parts(answer, rng):
    """Weight each part's standard deviation by its share of the rows."""
    y, labels = cores_of([20, 7, 3, 1], rng)
    expect(answer(y, labels), sdr_of_groups(y, labels))


@mistake(sdr_of_groups)
def weighs_parts_equally(y, labels):
    """You took the plain mean of the parts. A part of one row must not count as much as twenty."""
    return y.std() - np.mean([y[labels == label].std() for label in np.unique(labels)])


def path_of(length, rng):
    return rng.uniform(20, 60, length), np.cumsum(rng.integers(4, 40, length))


@check(smooth_path)
def leaf_and_root(answer, rng):
    """With two nodes there is one step, and its n is the leaf's number of rows."""
    path = path_of(2, rng)
    expect(answer(*path, 15), smooth_path(*path, 15))


@check(smooth_path)
def paths_of_any_length(answer, rng):
    """Carry the blended value upwards, and use the k that is given. A lone root is unchanged."""
    for length in (5, 1):
        path, k = path_of(length, rng), rng.uniform(5, 30)
        expect(answer(*path, k), smooth_path(*path, k))


@mistake(smooth_path)
def counts_the_parents_rows(predictions, n_rows, k):
    """You used the parent's rows. n belongs to the node below: a small leaf gets few votes."""
    return smooth_path(predictions, np.roll(n_rows, -1), k)


def cut_by_cut(x, y):
    return np.array([sdr_of_groups(y, x <= cut) for cut in np.sort(x)[:-1]])


@check(all_cuts)
def sorted_rows(answer, rng):
    """The left sides have 1, 2, ..., n − 1 rows. Use np.maximum(variance, 0) before the root."""
    x, y = np.sort(rng.random(12)), rng.normal(40, 10, 12)
    expect(answer(x, y), cut_by_cut(x, y), tolerance=1e-4)


@check(all_cuts)
def shuffled_rows(answer, rng):
    """The rows come in any order. y[np.argsort(x)] puts the strengths in the order of x."""
    x, y = rng.random(30), rng.normal(40, 10, 30)
    expect(answer(x, y), cut_by_cut(x, y), tolerance=1e-4)


@check(all_cuts)
def large_values(answer, rng):
    """These values are all near 1e9. Subtract their mean first, which changes no deviation."""
    x, y = np.sort(rng.random(12)), rng.normal(1e9, 10, 12)
    expect(answer(x, y), cut_by_cut(x, y), tolerance=1e-4)


@mistake(all_cuts)
def never_sorts(x, y):
    """You cut the rows in the order in which they came. Sort them by x first."""
    return cut_by_cut(np.arange(len(y)), y)


def random_tree(n, depth, rng, gains):
    """A full tree, in which each cut lowers the squared error by a factor drawn from `gains`."""
    node = {"n": n, "error": n * rng.uniform(10, 20), "size": int(rng.integers(1, 4))}
    if depth:
        n_left = int(n * rng.uniform(0.4, 0.6))
        left, right = (random_tree(m, depth - 1, rng, gains) for m in (n_left, n - n_left))
        error = (left["error"] + right["error"]) * rng.uniform(*gains)
        node |= {"error": error, "left": left, "right": right}
    return node


@check(prune)
def one_cut(answer, rng):
    """A leaf gives (its error, its size, 1). A cut that stays adds 1 to its children's sizes."""
    for gains in ((1, 1.01), (4, 5)):
        tree = random_tree(50, 1, rng, gains)
        expect(answer(tree), prune(tree))


@check(prune)
def deep_trees(answer, rng):
    """Call prune on each child, and judge the node against what those calls return."""
    for _ in range(10):
        tree = random_tree(600, 4, rng, (1, 1.6))
        expect(answer(tree), prune(tree))
