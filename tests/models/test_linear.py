import re

import numpy as np
import pytest

from minilearn import LinearRegressor


@pytest.mark.parametrize(
    ("name", "degree"), [("Norris", 1), ("Pontius", 2), ("Wampler1", 5), ("Longley", 1)]
)
def test_nist_certified_coefficients(outside_data, name, degree):
    text = (outside_data / "nist" / "linear" / f"{name}.dat").read_text()
    certified = [float(value) for value in re.findall(r"^\s+B\d+\s+(\S+)", text, re.MULTILINE)]
    rows = np.loadtxt(text.splitlines()[60:])
    X = np.hstack([rows[:, 1:] ** power for power in range(1, degree + 1)])
    model = LinearRegressor().fit(X, rows[:, 0])
    np.testing.assert_allclose([model.intercept_, *model.coef_], certified, rtol=1e-8)


def test_collinear_and_constant_columns_share_out_the_slope():
    x = np.arange(6.0)
    model = LinearRegressor().fit(np.column_stack([x, x, np.full(6, 0.1)]), 4 * x + 1)
    np.testing.assert_allclose([*model.coef_, model.intercept_], [2, 2, 0, 1])


def test_a_tiny_coefficient_survives_in_the_formula():
    X = np.linspace(1e6, 9e6, 9)[:, None]
    assert (
        LinearRegressor().fit(X, 2 + 3e-8 * X[:, 0]).formula().text(digits=4) == "y = 3e-8*x0 + 2"
    )
