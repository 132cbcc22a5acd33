"""The general solver, against certified answers, linear algebra and awkward problems."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import nist
from minilearn.optimize import finite_difference_jacobian, levenberg_marquardt


def rosenbrock(x):
    return [10 * (x[1] - x[0] ** 2), 1 - x[0]]


def rosenbrock_jacobian(x):
    return [[-20 * x[0], 10], [-1, 0]]


def test_solves_the_nist_problems_to_four_certified_digits(outside_data):
    runs = list(nist.runs(outside_data / "nist"))
    missed = [
        r.name for r in runs if not r.is_solved_by(levenberg_marquardt(r.residuals, r.start).x)
    ]
    assert len(runs) == 54
    assert len(missed) <= 2, missed


@pytest.mark.parametrize("jacobian", [None, rosenbrock_jacobian])
def test_follows_a_curved_valley(jacobian):
    fit = levenberg_marquardt(rosenbrock, [-1.2, 1], jacobian)
    assert fit.x == pytest.approx([1, 1])
    assert fit.history[0] == pytest.approx(24.2)
    assert (np.diff(fit.history) < 0).all()
    assert fit.fun == fit.history[-1] == pytest.approx(np.square(rosenbrock(fit.x)).sum())


@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from([0, 1e-200, 1e-14, 1e-5, 1, 100]))
def test_linear_problems_match_lstsq_whatever_the_units_and_start(seed, n, start):
    rng = np.random.default_rng(seed)
    A, b, units = rng.normal(size=(20, n)), rng.normal(size=20), 10.0 ** rng.integers(-2, 9, n)
    fit = levenberg_marquardt(lambda x: A @ (x * units) - b, np.full(n, start))
    assert fit.x * units == pytest.approx(np.linalg.lstsq(A, b)[0], abs=1e-5)


def test_steps_back_from_points_where_the_function_is_undefined():
    assert levenberg_marquardt(lambda x: np.log(x) + 9, [5.0]).x == pytest.approx([np.exp(-9)])


def test_starts_on_the_edge_of_the_domain():
    assert levenberg_marquardt(lambda x: (1 - x) ** 1.5 - x - 5, [1.0]).fun < 1e-20


def test_copes_with_idle_and_redundant_parameters():
    fit = levenberg_marquardt(lambda x: x[0] + x[1] - 10, [1, 2, 3])
    assert fit.x[:2].sum() == pytest.approx(10)
    assert fit.x[2] == 3


def test_residuals_may_reuse_their_array():
    out = np.empty(2)
    fit = levenberg_marquardt(lambda x: np.subtract(x, [3, 4], out=out), [1, 1])
    assert fit.x == pytest.approx([3, 4])


def test_says_why_it_stopped():
    short = levenberg_marquardt(rosenbrock, [-1.2, 1], max_steps=3)
    assert (short.reason, len(short.history)) == ("max_steps reached", 4)
    assert levenberg_marquardt(rosenbrock, [1, 1]).reason == "converged"
    uphill = levenberg_marquardt(lambda x: x, [1.0], lambda x: [[-1.0]])
    assert (uphill.reason, uphill.x[0]) == ("no step lowers the loss", 1)
    broken = levenberg_marquardt(lambda x: x, [1.0], lambda x: [[1.0 if x[0] == 1 else np.nan]])
    assert broken.reason == "the Jacobian is not finite"


def test_finite_differences_suit_parameters_of_any_size():
    x = np.array([1e-8, 0.0, 1e8])
    J = finite_difference_jacobian(lambda x: np.exp(x * [1e8, 1, 1e-8]), x)
    np.testing.assert_allclose(J, np.diag([np.e * 1e8, 1, np.e * 1e-8]), rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x0": []}, "x0 must"),
        ({"x0": [np.nan, 1]}, "x0 must"),
        ({"x0": [[1, 1]]}, "x0 must"),
        ({"x0": np.ones(5001)}, "5,000"),
        ({"residuals": lambda x: [np.inf]}, "finite numbers"),
        ({"jacobian": lambda x: np.ones((3, 2))}, "residuals × parameters"),
        ({"jacobian": lambda x: np.full((2, 2), np.nan)}, "Jacobian at x0"),
        ({"max_steps": -1}, "max_steps"),
        ({"tolerance": 2}, "tolerance"),
    ],
)
def test_refuses_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        levenberg_marquardt(**{"residuals": rosenbrock, "x0": [0, 0], **arguments})
