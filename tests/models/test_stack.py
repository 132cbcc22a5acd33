import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from minilearn import KELMRegressor, LinearRegressor, StackedRegressor, TreeRegressor
from minilearn.models import stack
from minilearn.models.stack import blend_weights


def test_independent_errors_are_weighted_by_their_inverse_variance():
    errors = np.array([[1.0, 2], [-1, 2], [1, -2], [-1, -2]])
    np.testing.assert_allclose(blend_weights(errors, np.zeros(4)), [0.8, 0.2])


@given(st.integers(0, 1000), st.integers(1, 6), st.sampled_from([0, 0.3]))
def test_weights_match_a_general_constrained_solver(seed, k, penalty):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=30)
    predictions = y[:, None] + rng.normal(size=(30, k)) @ rng.normal(size=(k, k))

    def loss(w):
        return np.mean((y - predictions @ w) ** 2) + penalty * w @ w

    sums_to_one = {"type": "eq", "fun": lambda w: w.sum() - 1}
    peer = minimize(loss, np.full(k, 1 / k), bounds=[(0, 1)] * k, constraints=sums_to_one)
    weights = blend_weights(predictions, y, penalty)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert loss(weights) <= peer.fun + 1e-6


def test_a_member_that_memorises_mixes_wins_only_if_groups_are_ignored():
    rng = np.random.default_rng(0)
    mix = np.repeat(np.arange(100), 5)
    X = np.column_stack([rng.random((100, 3))[mix], np.tile(np.arange(5.0), 100)])
    y = rng.normal(size=100)[mix]
    model = StackedRegressor([LinearRegressor(), TreeRegressor()])
    assert model.fit(X, y).weights_[1] < 0.35
    assert model.fit(X, y, groups=np.arange(500)).weights_[1] > 0.65


def test_a_large_table_samples_rows_for_kernel_members_only(monkeypatch):
    monkeypatch.setattr(stack, "LARGE_TABLE", 100)
    monkeypatch.setattr(stack, "KERNEL_ROWS", 150)
    X = np.random.default_rng(0).random((400, 2))
    y = np.sin(3 * X[:, 0]) + X[:, 1]
    model = StackedRegressor([KELMRegressor(), LinearRegressor()]).fit(X, y)
    assert len(model.members_[0].centres_) == 150
    np.testing.assert_allclose(model.members_[1].coef_, LinearRegressor().fit(X, y).coef_)
    assert model.weights_[0] > 0.9
