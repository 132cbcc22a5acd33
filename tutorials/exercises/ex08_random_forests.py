"""Exercises for lesson 8: bagging and random forests.

Replace each `raise NotImplementedError` with your code, using NumPy and not minilearn. Then, in
the course folder, run:  minilearn grade exercises/ex08_random_forests.py
"""

import numpy as np

from minilearn.course.checks import check, expect, mistake, require


def trees_needed(votes, wobble):
    """The fewest trees whose average changes with the seed by no more than `wobble`.

    `votes` is an array of what some trees predict for one mix. Given the table, the trees are
    independent, so the average of m of them has the standard deviation

        sd(votes) / √m

    Return the smallest whole m for which that is at most `wobble`. Use NumPy's plain `std`.
    """
    # BEGIN SOLUTION
    return max(1, int(np.ceil((votes.std() / wobble) ** 2)))
    # END SOLUTION


def bootstrap_mixes(mixes, rng):
    """A bootstrap sample of whole mixes: return an array of row numbers, in any order.

    mixes[i] is the label of row i's mix. Draw as many mixes as there are, with replacement, from
    the generator `rng`. Each time that a mix is drawn, all its rows join the sample.
    """
    # BEGIN SOLUTION
    labels = np.unique(mixes)
    drawn = rng.choice(labels, len(labels))
    return np.concatenate([np.flatnonzero(mixes == label) for label in drawn])
    # END SOLUTION


def out_of_bag_by_mix(votes, samples, mixes):
    """For each row, the mean vote of the trees that saw no row of its mix; NaN if there are none.

    votes[t, i] is tree t's prediction for row i, samples[t] is the array of row numbers on which
    tree t was grown, and mixes[i] is the label of row i's mix. np.isin will help.

    Afterwards, try it on a forest grown with `bootstrap_mixes`. Is the error now honest?
    """
    # BEGIN SOLUTION
    is_out = np.array([~np.isin(mixes, mixes[rows]) for rows in samples])
    counts = is_out.sum(axis=0)
    return (votes * is_out).sum(axis=0) / np.where(counts > 0, counts, np.nan)
    # END SOLUTION


def best_blend(observed, first, second):
    """The share a, from 0 to 1, for which a·first + (1 − a)·second has the least squared error.

    `first` and `second` are two models' held-out predictions. Write the blend as
    second + a·(first − second), and you have least squares with one unknown. If the best a lies
    outside 0 to 1, return the nearer end.
    """
    # BEGIN SOLUTION
    gap = first - second
    return np.clip(gap @ (observed - second) / (gap @ gap), 0, 1)
    # END SOLUTION


# CHECKS: nothing from here on is handed out.


@check(trees_needed)
def ordinary_forests(answer, rng):
    """Solve sd / √m = wobble for m, and round up: rounding down would leave too few."""
    for wobble in rng.uniform(0.2, 1, 8):
        votes = rng.normal(40, 7, 50)
        expect(answer(votes, wobble), trees_needed(votes, wobble))


@mistake(trees_needed)
def forgets_the_root(votes, wobble):
    """The wobble falls as √m, so to halve it takes four times the trees. Square the ratio."""
    return np.ceil(votes.std() / wobble)


def labelled_rows(rng, n_mixes):
    labels = rng.choice(10 * n_mixes, n_mixes, replace=False)
    return rng.permutation(np.repeat(labels, rng.integers(1, 6, n_mixes)))


def draws_of_each_mix(answer, mixes, rng):
    rows = np.asarray(answer(mixes, rng))
    is_list_of_rows = rows.ndim == 1 and rows.dtype.kind in "iu"
    require(is_list_of_rows and set(rows) <= set(range(len(mixes))), "Expected row numbers.")
    copies = np.bincount(rows, minlength=len(mixes))
    draws = [set(copies[mixes == label]) for label in np.unique(mixes)]
    require(all(len(counts) == 1 for counts in draws), "A mix was drawn only in part.")
    return np.array([counts.pop() for counts in draws])


@check(bootstrap_mixes)
def as_many_draws_as_mixes(answer, rng):
    """Draw from np.unique(mixes). A mix that is drawn twice gives all its rows twice."""
    n_mixes = rng.integers(30, 60)
    total = draws_of_each_mix(answer, labelled_rows(rng, n_mixes), rng).sum()
    require(total == n_mixes, f"The sample holds {total} mixes, counting repeats, not {n_mixes}.")


@check(bootstrap_mixes)
def leaves_out_a_third(answer, rng):
    """Draw with replacement, and use `rng`, so that each call gives a new sample."""
    mixes = labelled_rows(rng, 400)
    first, second = (draws_of_each_mix(answer, mixes, rng) for _ in range(2))
    share = np.mean(first == 0)
    require(0.27 < share < 0.47, f"{share:.0%} of the mixes were left out, and not about 37%.")
    require((first != second).any(), "Two calls gave the same sample.")


def small_forest(rng, n_trees):
    mixes = labelled_rows(rng, 12)
    samples = [rng.integers(len(mixes), size=8) for _ in range(n_trees)]
    return rng.uniform(20, 60, (n_trees, len(mixes))), samples, mixes


@check(out_of_bag_by_mix)
def many_trees(answer, rng):
    """Tree t saw the mixes mixes[samples[t]]. Average each row's votes over the other trees."""
    forest = small_forest(rng, 60)
    expect(answer(*forest), out_of_bag_by_mix(*forest))


@check(out_of_bag_by_mix)
def a_mix_that_every_tree_saw(answer, rng):
    """A row that has no tree to vote for it gets NaN, and not 0."""
    votes, samples, mixes = small_forest(rng, 6)
    forest = votes, [np.append(rows, 0) for rows in samples], mixes
    expect(answer(*forest), out_of_bag_by_mix(*forest))


@mistake(out_of_bag_by_mix)
def leaves_out_only_the_row(votes, samples, mixes):
    """That is the usual, leaky version. A tree must have missed every row of the mix."""
    return out_of_bag_by_mix(votes, samples, np.arange(len(mixes)))


@check(best_blend)
def two_useful_models(answer, rng):
    """With gap = first − second, the normal equation is (gap·gap)·a = gap·(observed − second)."""
    observed = rng.normal(40, 15, 200)
    models = rng.normal(observed, 4), rng.normal(observed, 7)
    expect(answer(observed, *models), best_blend(observed, *models))


@check(best_blend)
def a_model_that_adds_nothing(answer, rng):
    """Keep the share between 0 and 1, with np.clip."""
    observed, error = rng.normal(40, 15, 50), rng.normal(0, 4, 50)
    good, bad = observed + error, observed + rng.uniform(1.5, 3) * error
    expect(answer(observed, good, bad), 1.0)
    expect(answer(observed, bad, good), 0.0)


@mistake(best_blend)
def gives_the_other_share(observed, first, second):
    """That is the second model's share. Return the first's."""
    return best_blend(observed, second, first)
