import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn_metrics

from minilearn import metrics

OBSERVED, PREDICTED = [10, 20, 30, 40], [12, 18, 33, 29]  # errors −2, 2, −3, 11; Σe² = 138
BY_HAND = {
    "mse": 34.5,
    "rmse": math.sqrt(34.5),
    "mae": 4.5,
    "rse": 138 / 500,
    "r2": 1 - 138 / 500,
    "r2_uncentred": 1 - 138 / 2398,
    "pearson_r": 330 / math.sqrt(500 * 282),
    "pearson_r2": 330**2 / (500 * 282),
    "rrmse": math.sqrt(34.5) / 25,
    "rho": math.sqrt(34.5) / 25 / (1 + 330 / math.sqrt(500 * 282)),
    "u1": math.sqrt(34.5) / (math.sqrt(750) + math.sqrt(599.5)),
    "u2": 138 / 3000,
    "u2_over_predicted": 138 / 2398,
    "vaf": 100 * (1 - 30.5 / 125),
    "mape": 100 * (0.2 + 0.1 + 0.1 + 0.275) / 4,
    "a20": 0.75,
}


@pytest.mark.parametrize("name", BY_HAND)
def test_metric_matches_its_equation_worked_by_hand(name):
    assert getattr(metrics, name)(OBSERVED, PREDICTED) == pytest.approx(BY_HAND[name])


def test_discrepancy_ratio_is_in_base_ten():
    ratios = metrics.discrepancy_ratio([10, 10, 10, 0], [100, 1, -5, 3])
    np.testing.assert_allclose(ratios, [1, -1, np.nan, np.nan])
    assert metrics.discrepancy_share([100] * 4, [79, 80, 125, 126]) == 0.5
    assert metrics.discrepancy_share([100] * 4, [89, 90, 112, -1], band=0.05) == 0.5


def test_share_within_an_absolute_error():
    assert metrics.share_within(OBSERVED, PREDICTED, 2) == 0.5


def test_three_things_called_r_squared_differ_on_biased_predictions():
    observed, predicted = [10, 20, 30], [20, 30, 40]
    assert metrics.pearson_r2(observed, predicted) == pytest.approx(1)
    assert metrics.vaf(observed, predicted) == pytest.approx(100)
    assert metrics.r2(observed, predicted) == pytest.approx(-0.5)


def test_undefined_scores_are_nan():
    assert math.isnan(metrics.r2([0.1] * 3, [1, 2, 3]))
    assert math.isnan(metrics.pearson_r([1, 2, 3], [0.1] * 3))
    assert math.isnan(metrics.mape([0, 1], [1, 1]))


@pytest.mark.parametrize("predicted", [[1], [1, np.nan], [1, "x"], [[1, 2], [3, 4]]])
def test_mismatched_or_unclean_values_are_refused(predicted):
    with pytest.raises(ValueError, match="predicted"):
        metrics.rmse([1, 2], predicted)


@given(st.integers(0, 10_000), st.integers(3, 50))
def test_agrees_with_scikit_learn_and_keeps_the_known_orderings(seed, n):
    o, p = np.random.default_rng(seed).uniform(1, 100, (2, n))
    assert metrics.r2(o, p) == pytest.approx(sklearn_metrics.r2_score(o, p))
    assert metrics.mape(o, p) == pytest.approx(
        100 * sklearn_metrics.mean_absolute_percentage_error(o, p)
    )
    assert metrics.r2(o, p) <= metrics.vaf(o, p) / 100 <= metrics.pearson_r2(o, p) + 1e-12
    assert metrics.mae(o, p) <= metrics.rmse(o, p)
