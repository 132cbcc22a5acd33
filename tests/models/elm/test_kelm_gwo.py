import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict

from minilearn import KELMGWORegressor, metrics
from minilearn.models.elm.likelihood import Likelihood

GROUPS = np.repeat(np.arange(12), 3)


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=36), rng.lognormal(size=36)])
    return X, np.sin(X[:, 0]) + np.log(X[:, 1]) + 0.2 * rng.normal(size=12)[GROUPS]


def test_the_fitness_is_the_held_out_error_and_the_wolves_find_its_minimum(rows):
    X, y = rows

    def refitted_error(C, gamma):
        peer = KernelRidge(alpha=1 / C, kernel="rbf", gamma=gamma)
        return metrics.mse(y, cross_val_predict(peer, X, y, groups=GROUPS, cv=LeaveOneGroupOut()))

    model = KELMGWORegressor(20, 40, widths="shared", scale=False).fit(X, y, GROUPS)
    C, gamma = model.C_, model.gamma_[0]
    assert model.history_[-1] == pytest.approx(refitted_error(C, gamma))
    assert model.history_[-1] == pytest.approx(metrics.mse(y, model.leave_out_predictions(y)))
    for other in [(C / 4, gamma), (C, gamma * 2), (C, gamma / 2), (1, 1)]:
        assert model.history_[-1] < refitted_error(*other)


def test_the_loss_is_a_gaussian_likelihood(rows):
    X, y = rows
    likelihood = Likelihood("matern", X, y, GROUPS, X.min(axis=0), None)

    def offset(theta):  # the loss is −2·log density, up to a constant and the prior
        s = likelihood.settings(theta)
        Z, t = s.units.scale_inputs(X), s.units.scale_target(y)
        A = Matern(1 / np.sqrt(2 * s.kernel.gamma), nu=1.5)(Z) + np.eye(36) / s.C
        A += (GROUPS[:, None] == GROUPS) / s.C_group
        density = multivariate_normal(cov=A * (t @ np.linalg.solve(A, t)) / 36).logpdf(t)
        prior = likelihood.precision @ (theta - likelihood.prior) ** 2
        return likelihood.loss(theta) - prior + 2 * density

    assert offset(likelihood.prior) == pytest.approx(
        offset(likelihood.prior + np.linspace(-1, 1, 6))
    )


@pytest.mark.parametrize("kernel", ["matern", "rbf"])
def test_the_gradient_matches_finite_differences(rows, kernel):
    X, y = rows
    likelihood = Likelihood(kernel, X, y, GROUPS, X.min(axis=0), None)
    theta = likelihood.prior + np.linspace(-1, 1, 6)
    slopes = [
        (likelihood.loss(theta + h) - likelihood.loss(theta - h)) / 2e-5 for h in 1e-5 * np.eye(6)
    ]
    np.testing.assert_allclose(2 * likelihood.normal_equations(theta).gradient, slopes, rtol=1e-5)


def test_a_large_table_is_tuned_on_a_sample_but_fitted_whole(monkeypatch):
    monkeypatch.setattr("minilearn.models.elm.kelm_gwo.TUNING_ROWS", 80)
    X = np.random.default_rng(0).uniform(0, 3, (500, 2))
    y = np.exp(X[:, 0]) * X[:, 1]
    model = KELMGWORegressor(4, 3).fit(X[:400], y[:400])
    assert len(model.centres_) == 400
    assert model.score(X[400:], y[400:]) > 0.995


def test_beats_the_papers_method_on_the_published_rock_rows(outside_data):
    table = pd.read_csv(outside_data / "tables" / "rock_mahmoodzadeh2021.csv")
    X, y, folds = table.iloc[:, 1:5], table["ucs_mpa"], KFold(5, shuffle=True, random_state=0)
    models = KELMGWORegressor(), KELMGWORegressor(widths="shared", scale="min_max")
    default, paper = (metrics.rmse(y, cross_val_predict(model, X, y, cv=folds)) for model in models)
    assert default < 0.8 * paper
