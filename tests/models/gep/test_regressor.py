"""GEPRegressor as its users meet it."""

import copy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minilearn.datasets import load_concrete
from minilearn.metrics import rmse
from minilearn.models.gep import GEPRegressor, Rates, UndefinedFormulaWarning
from minilearn.models.gep.front import Postfix

PAPER = {  # Shah et al. 2022, Table 2: genes, head size, chromosomes, linking, functions
    "I": (4, 13, 50, "product",
          "Sqrt Exp Ln Inv X2 X3 X4 X5 4Rt 5Rt Sin Cos Tan Sec Cosh Tanh Coth Sech"),
    "II": (5, 10, 30, "sum", "Sqrt Exp Ln Log Inv 3Rt Cos Tan Cot Sec Coth Tanh Sech"),
    "III": (3, 8, 250, "sum", ""),
}  # fmt: skip


def quick(**settings):
    return GEPRegressor(**{"generations": 100, "n_islands": 2} | settings)


@pytest.fixture(scope="module")
def concrete():
    table = load_concrete()
    return table.iloc[:, :-1], table.iloc[:, -1]


@pytest.fixture(scope="module")
def fitted(concrete):
    return quick(generations=200).fit(*concrete)


def test_predict_is_the_formula(fitted, concrete):
    X, y = concrete
    formula = fitted.formula()
    np.testing.assert_allclose(formula.evaluate(X), fitted.predict(X[X.columns[::-1]]), rtol=1e-12)
    assert formula.size <= 80 and formula.is_finite()
    assert fitted.score(X, y) > 0.8


def test_each_formula_of_the_front_can_be_picked(fitted, concrete):
    X, y = concrete
    front, chosen = pd.DataFrame(fitted.front_), fitted.chosen_
    assert len(front) > 5
    assert (np.diff(front["size"]) > 0).all() and (np.diff(front["rmse"]) < 0).all()
    for size, error in front.itertuples(index=False):
        picked = fitted.pick(size)
        assert picked.formula().size == size
        assert rmse(y, picked.predict(X)) == pytest.approx(error)
    assert fitted.chosen_ == chosen
    with pytest.raises(ValueError, match="size"):
        fitted.pick(0)


def test_a_seed_repeats_whatever_the_threads(concrete):
    one, two, other = (
        quick(n_islands=3, n_jobs=n_jobs, random_state=seed).fit(*concrete).formula().text()
        for n_jobs, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert one == two != other


def test_abrams_law_is_recovered():
    X = np.random.default_rng(1).uniform([140, 250], [220, 500], (100, 2))
    model = GEPRegressor().fit(X, 96.5 / 8.2 ** (X[:, 0] / X[:, 1]))
    assert model.predict([[100, 100], [100, 500]]) == pytest.approx([96.5 / 8.2, 96.5 / 8.2**0.2])


def test_a_product_of_powers_is_found_in_logarithms():
    X = np.random.default_rng(0).uniform(1, 3, (60, 4))
    formula = (
        GEPRegressor().fit(X, 2 * X[:, 0] ** 3 * X[:, 1] ** 0.37 / X[:, 2] / X[:, 3] ** 2).formula()
    )
    assert formula.evaluate([[10, 20, 5, 0.5]]) == pytest.approx(1600 * 20**0.37)


def test_only_the_listed_functions_appear(fitted, concrete):
    assert fitted.formula().expression.operator == "square"
    model = quick(functions=["+", "-", "*", "/"]).fit(*concrete)
    used = {operator for stored in model.formulas_ for operator in stored.operators}
    assert used <= {"add", "sub", "mul", "div", "inv", "neg", "variable", "constant"}


def test_a_small_coefficient_is_kept():
    x = np.linspace(1e6, 9e6, 30)
    assert GEPRegressor().fit(x[:, None], 2 + 3e-8 * x).formula().text() == "y = 3e-8*x0 + 2"


def test_units_and_the_targets_offset_do_not_matter(concrete):
    X, y = concrete[0] * np.logspace(-9, 9, 8), concrete[1] * 1e-3 + 1e9
    assert quick(generations=200).fit(X, y).score(X, y) > 0.8


def test_a_pole_between_the_rows_is_avoided_by_default_and_reported_in_classic():
    x = np.r_[np.linspace(1, 4, 20), np.linspace(6, 9, 20)][:, None]
    y = 1 / (x[:, 0] - 5)
    safe = quick().fit(x, y)
    assert safe.formula().is_finite([[0.5], [9.8]])
    assert np.isfinite(safe.formula().evaluate(np.linspace(1, 9, 801)[:, None])).all()
    assert not GEPRegressor.classic(generations=1000).fit(x, y).formula().is_finite()


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.integers(2, 40), st.integers(1, 4))
def test_predictions_are_finite_throughout_the_training_ranges(seed, n_rows, n_inputs):
    rng = np.random.default_rng(seed)
    X = rng.normal(rng.choice([0, 1, 5], n_inputs), 1, (n_rows, n_inputs)).round(1)
    y = 1 / (X[:, 0] - X[:, 0].mean() + 0.013) + np.log(np.abs(X[:, -1]) + 1e-3)
    X *= 10.0 ** rng.integers(-30, 30, n_inputs)
    model = quick(generations=50, population_size=16, random_state=seed).fit(X, y)
    low, high = model.input_ranges_
    shares = np.r_[rng.random((300, n_inputs)), rng.integers(2, size=(30, n_inputs))]
    rows = np.r_[low + shares * (high - low), np.zeros((1, n_inputs))].clip(low, high)
    for size in model.front_["size"]:
        formula = model.pick(size).formula()
        assert formula.is_finite() and np.isfinite(formula.evaluate(rows)).all()


def test_an_undefined_row_gets_a_warning_and_the_nearest_value():
    x = np.linspace(1, 9, 30)[:, None]
    model = GEPRegressor().fit(x, np.log(x[:, 0]) + 2)
    assert np.isnan(model.formula().evaluate([[-1.0]]))
    with pytest.warns(UndefinedFormulaWarning, match="1 row.*position 1"):
        assert model.predict([[20.0], [-1.0]]) == pytest.approx([np.log(20) + 2, 2])


def test_a_row_on_a_pole_of_classic_gep_gets_a_warning_and_the_mean():
    x = np.array([[-2.0], [-1], [1], [4]])
    model = GEPRegressor.classic(functions=["Inv"], n_genes=1, generations=20).fit(x, 1 / x[:, 0])
    with pytest.warns(UndefinedFormulaWarning):
        assert model.predict([[0.0]]) == pytest.approx(np.mean(1 / x))


@pytest.mark.parametrize("name", PAPER)
def test_the_papers_settings_run(name, concrete):
    n_genes, head_size, population_size, linking, functions = PAPER[name]
    model = GEPRegressor.classic(
        n_genes=n_genes,
        head_size=head_size,
        population_size=population_size,
        linking=linking,
        functions=f"+ - * / {functions}".split(),
        generations=150,
    ).fit(*concrete)
    assert len(model.history_) == 150
    assert model.history_[-1] < min(model.history_[0], concrete[1].std())


def test_the_best_is_never_lost(concrete):
    X, y = concrete
    model = GEPRegressor.classic(population_size=10, rates=Rates(mutation=0.9), generations=200)
    model.fit(X, y)
    assert (np.diff(model.history_) <= 0).all()
    assert rmse(y, model.predict(X)) == pytest.approx(model.history_.min())


def test_all_invalid_is_a_clear_error():
    model = GEPRegressor.classic(n_genes=3, max_size=2, generations=5)
    with pytest.raises(ValueError, match="No chromosome was valid"):
        model.fit([[1.0], [2.0]], [1, 2])


def test_constant_columns_and_a_constant_target():
    X = np.c_[np.arange(10.0), np.zeros(10), np.full(10, 0.1)]
    assert quick().fit(X, np.full(10, 0.3)).formula().text() == "y = 0.3"
    assert quick().fit(X[:, 1:], X[:, 0]).formula().text() == "y = 4.5"


def test_a_long_and_wide_table_is_searched_on_a_sample():
    X = np.random.default_rng(0).uniform(1, 2, (12_000, 200))
    y = 3 * X[:, 17] + X[:, 150] + np.random.default_rng(1).normal(0, 0.1, len(X))
    model = quick(search_rows=300).fit(X, y)
    assert model.front_["rmse"][model.chosen_] == pytest.approx(rmse(y, model.predict(X)))
    assert rmse(y, model.predict(X)) < 0.11


def test_a_time_limit_ends_the_search(concrete):
    assert len(quick(generations=10**7, time_limit=0.01).fit(*concrete).history_) < 10**5


@pytest.mark.parametrize(
    "setting",
    [
        {"n_genes": 0},
        {"head_size": 2.5},
        {"functions": "+-"},
        {"functions": ["+", "Erf"]},
        {"functions": []},
        {"generations": 0},
        {"population_size": 1},
        {"population_size": 100_000, "n_islands": 200},
        {"linking": "mean"},
        {"selection": "rank"},
        {"rates": 0.1},
        {"size_charge": -1},
        {"margin": np.nan},
        {"max_size": 0},
        {"time_limit": 0},
    ],
)
def test_a_bad_setting_is_named(setting, concrete):
    with pytest.raises(ValueError, match=next(iter(setting))):
        GEPRegressor(**setting).fit(*concrete)


@pytest.mark.parametrize(
    ("operators", "numbers"),
    [
        (["variable"], [8]),
        (["variable"], [np.nan]),
        (["variable", "add"], [0, 0]),
        (["variable", "constant"], [0, 0]),
        (["variable", "erf"], [0, 0]),
        (["variable"], []),
    ],
)
def test_a_damaged_formula_is_refused(operators, numbers, fitted):
    fitted.check_state()
    damaged = copy.copy(fitted)
    damaged.formulas_ = [Postfix(operators, np.array(numbers, float)), *fitted.formulas_[1:]]
    with pytest.raises(ValueError):
        damaged.check_state()
