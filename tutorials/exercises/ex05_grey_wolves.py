"""Exercises for lesson 5: the grey wolf optimizer and KELM-GWO.

Replace each `raise NotImplementedError` with your code, using NumPy and not minilearn. Then, in
the course folder, run:  minilearn grade exercises/ex05_grey_wolves.py
"""

import numpy as np

from minilearn.course.checks import check, expect, mistake, require


def move_wolf(x, leaders, a, r1, r2):
    """Where the wolf at the number x goes next, by the published rule. There is no box.

    `leaders`, `r1` and `r2` each hold three numbers, one for each leader. Follow the table in
    "By hand", and do it without looking at the lesson's code.
    """
    # BEGIN SOLUTION
    return np.mean(leaders - (2 * a * r1 - a) * np.abs(2 * r2 * leaders - x))
    # END SOLUTION


def choose_leaders(points, values):
    """The three best points and their values, best first. Return (leaders, their_values).

    `points` is wolves × dimensions, and lower values are better. Real objectives sometimes fail,
    so a value may be NaN, inf or -inf. All of those rank last; at least three values are finite.
    """
    # BEGIN SOLUTION
    best = np.argsort(np.where(np.isfinite(values), values, np.inf))[:3]
    return points[best], values[best]
    # END SOLUTION


def to_settings(wolf, low, high):
    """Turn a wolf that lives in the box [0, 1] into settings that span many powers of ten.

    All three arguments have one value per setting. 0 stands for `low` and 1 for `high`, and equal
    steps multiply the setting by equal factors: from 1 to 10,000, a wolf at 0.5 stands for 100.
    """
    # BEGIN SOLUTION
    return low * (high / low) ** wolf
    # END SOLUTION


def hunt(objective, lower, upper, budget, rng):
    """A grey wolf optimizer fit for real work. Return the best point that it tried.

    `objective(point)` gives a number, and `lower` and `upper` are the box's corners. You choose
    the size of the pack. It must:

    - call the objective at most `budget` times (it will be 2,000 or more);
    - never call it outside the box;
    - find the minimum wherever the box lies, however far from the origin;
    - carry on if the objective gives NaN or -inf in part of the box.
    """
    # BEGIN SOLUTION
    n_wolves = 20
    pack = rng.uniform(lower, upper, (n_wolves, len(lower)))
    leaders, scores = pack[:0], np.empty(0)
    for a in np.linspace(2, 0, budget // n_wolves, endpoint=False):
        values = [objective(wolf) for wolf in pack]
        leaders, scores = choose_leaders(np.vstack([leaders, pack]), np.append(scores, values))
        r1, r2 = rng.random((2, 3, *pack.shape))
        D = np.abs(2 * r2 * (leaders[:, None] - pack)) + 0.01 * a * (upper - lower)
        pack = np.clip((leaders[:, None] - (2 * a * r1 - a) * D).mean(axis=0), lower, upper)
    return leaders[0]
    # END SOLUTION


# CHECKS: nothing from here on is handed out.


@check(move_wolf)
def a_wolf_behind_its_leaders(answer, rng):
    """For each leader L: A = 2·a·r1 − a, D = |2·r2·L − x|, proposal = L − A·D. Take the mean."""
    arguments = rng.uniform(-9, -5), rng.uniform(1, 4, 3), rng.uniform(0.5, 2), *rng.random((2, 3))
    expect(answer(*arguments), move_wolf(*arguments))


@check(move_wolf)
def a_wolf_beyond_its_leaders(answer, rng):
    """D is a distance, |2·r2·L − x|, so it is never negative."""
    arguments = rng.uniform(9, 15), rng.uniform(1, 4, 3), rng.uniform(0.5, 2), *rng.random((2, 3))
    expect(answer(*arguments), move_wolf(*arguments))


@mistake(move_wolf)
def forgets_the_absolute_value(x, leaders, a, r1, r2):
    """Your D can be negative. Put np.abs around 2·r2·L − x."""
    return np.mean(leaders - (2 * a * r1 - a) * (2 * r2 * leaders - x))


@check(choose_leaders)
def finite_values(answer, rng):
    """np.argsort gives the positions from the lowest value to the highest."""
    points, values = rng.normal(size=(9, 2)), rng.normal(size=9)
    expect(answer(points, values), choose_leaders(points, values))


@check(choose_leaders)
def failed_values(answer, rng):
    """Before sorting, replace whatever is not np.isfinite by np.inf."""
    points = rng.normal(size=(9, 2))
    values = rng.permutation([np.nan, np.inf, -np.inf, *rng.normal(size=6)])
    expect(answer(points, values), choose_leaders(points, values))


@mistake(choose_leaders)
def trusts_minus_infinity(points, values):
    """A failed value of -inf became your alpha, and would lead for ever. Rank it last."""
    best = np.argsort(values)[:3]
    return points[best], values[best]


@check(to_settings)
def between_the_ends(answer, rng):
    """Go in a straight line from log(low) to log(high), and then undo the logarithm."""
    wolf, low, high = rng.uniform(0.2, 0.8, 3), rng.uniform(0.1, 1, 3), rng.uniform(50, 900, 3)
    expect(answer(wolf, low, high), to_settings(wolf, low, high))


@mistake(to_settings)
def searches_on_a_straight_scale(wolf, low, high):
    """Your steps add equal amounts, so the small settings are hardly ever tried. Use logarithms."""
    return low + wolf * (high - low)


def send_hunting(answer, rng, lower, upper, bottom, fails_below=-np.inf):
    """Hunt a bowl, and hold the result to every promise but accuracy. Return the point found."""
    budget, tried = int(rng.integers(2000, 3000)), []

    def bowl(point):
        require(np.shape(point) == lower.shape, "The objective takes one point at a time.")
        require(np.all((lower <= point) & (point <= upper)), "A wolf was scored outside the box.")
        require(len(tried) < budget, f"The objective was called more than {budget} times.")
        if point[0] < fails_below:
            tried.append(np.inf)
            return np.nan if len(tried) % 2 else -np.inf
        tried.append(np.sum(((point - bottom) / (upper - lower)) ** 2))
        return tried[-1]

    found = np.asarray(answer(bowl, lower, upper, budget, rng))
    require(found.shape == lower.shape and tried, "Return the best point that you tried, alone.")
    value = np.sum(((found - bottom) / (upper - lower)) ** 2)
    require(value <= min(tried) + 1e-12, "The point returned is not the best one that was tried.")
    return found


def require_near(found, expected, widths):
    miss = np.abs((found - expected) / widths).max()
    require(miss < 0.005, f"The minimum was missed by {miss:.1%} of the box; 0.5% is allowed.")


@check(hunt)
def a_box_far_from_the_origin(answer, rng):
    """The published D grows with the distance from the origin. Use the shift-invariant one."""
    lower = rng.uniform(1000, 5000, 4)
    bottom = lower + rng.uniform(2, 8, 4)
    require_near(send_hunting(answer, rng, lower, lower + 10, bottom), bottom, 10)


@check(hunt)
def a_minimum_beyond_the_wall(answer, rng):
    """Clip the pack to the box after every move, and keep the leaders between iterations."""
    lower, upper = np.array([2.0, 10.0]), np.array([3.0, 500.0]) + rng.random(2)
    bottom = np.array([1.9, rng.uniform(100, 400)])
    found = send_hunting(answer, rng, lower, upper, bottom)
    require_near(found, np.clip(bottom, lower, upper), upper - lower)


@check(hunt)
def an_objective_that_fails(answer, rng):
    """Rank values that are not finite last, as your choose_leaders does."""
    bottom = rng.uniform(0.2, 0.8, 2)
    found = send_hunting(answer, rng, -np.ones(2), np.ones(2), bottom, fails_below=-0.4)
    require_near(found, bottom, 2)
