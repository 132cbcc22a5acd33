"""The estimator: settings in, a front of formulas out."""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from minilearn.core.checks import check_choice, check_number
from minilearn.core.estimator import Regressor
from minilearn.core.threads import one_blas_thread
from minilearn.core.types import Array, IntArray, Seed
from minilearn.formula import Formula
from minilearn.formula.evaluating import evaluate
from minilearn.models.gep.fitness import LINKINGS
from minilearn.models.gep.front import Postfix, unbeaten
from minilearn.models.gep.karva import FUNCTION_SYMBOLS
from minilearn.models.gep.plan import find_formulas
from minilearn.models.gep.variation import RATES, Rates

DEFAULT_FUNCTIONS = ("+", "*", "/") * 3 + ("-", "Sqrt", "Ln") * 2 + ("X2", "Exp")

CLASSIC: dict[str, Any] = {
    "n_genes": 3,
    "head_size": 8,
    "functions": ("+", "-", "*", "/"),
    "generations": 10_000,
    "population_size": 50,
    "n_islands": 1,
    "linking": "sum",
    "selection": "roulette",
    "rates": "classic",
    "n_constants": 10,
    "largest_constant": 10.0,
    "tune_constants": False,
    "size_charge": 0.0,
    "max_size": None,
    "margin": None,
    "search_rows": 10_000,
}


class UndefinedFormulaWarning(RuntimeWarning):
    """The formula has no value for some row, so `predict` gave a stand-in."""


@dataclass(eq=False, repr=False)
class GEPRegressor(Regressor):
    """Evolves a short formula that is proven finite over the training ranges and a margin.

    `GEPRegressor.classic(...)` is Ferreira's algorithm instead, on the same engine.

    n_genes, head_size: the genes in a chromosome, and the symbols in the head of each.
    functions: names from `FUNCTIONS`. One that is listed twice is drawn twice as often.
    generations: the budget, for each of `n_islands` populations of `population_size`.
    linking: "weighted" (by least squares), "sum" or "product".
    selection: "tournament", among `tournament_size`, or "roulette". The best always survives.
    rates: "gentle", "classic", or your own `Rates`.
    n_constants, largest_constant: each gene has so many, drawn from ±largest_constant.
    tune_constants: whether to fit the best chromosomes' constants between batches of generations.
    size_charge: the share of the RMSE that a node must save. None sets it from the count of rows.
    max_size: the largest `formula.size`, or None for no limit.
    margin: how far beyond each input's range, as a share of it, the formula must be proven finite.
        None asks for no proof.
    search_rows: a larger table is searched on a sample of this many rows.
    time_limit: seconds after which the search ends. With a limit, a seed may not repeat.

    After `fit`, `front_` holds the "size" and training "rmse" of each formula that beats all
    smaller ones, `formulas_` holds those formulas as plain data, and `chosen_` is the position of
    the one in use. `history_` is the best chromosome's RMSE after each generation of the last
    search, in the form of the target that it fitted: y, √y or ln y.

    >>> X = np.random.default_rng(0).uniform([140, 250], [220, 500], (50, 2))
    >>> model = GEPRegressor().fit(X, 25 * X[:, 1] / X[:, 0] - 12.5)
    >>> print(model.formula())
    y = 25*x1/x0 - 12.5
    """

    n_genes: int = 10
    head_size: int = 5
    functions: Sequence[str] = DEFAULT_FUNCTIONS
    generations: int = 1500
    population_size: int = 64
    n_islands: int = 6
    linking: str = "weighted"
    selection: str = "tournament"
    tournament_size: int = 5
    rates: str | Rates = "gentle"
    n_constants: int = 5
    largest_constant: float = 2.0
    tune_constants: bool = True
    size_charge: float | None = None
    max_size: int | None = 80
    margin: float | None = 0.25
    search_rows: int = 750
    time_limit: float | None = None
    random_state: Seed = 0
    n_jobs: int | None = None

    @classmethod
    def classic(cls, **settings: Any) -> Self:
        """Ferreira's GEP, apart from any `settings`: one population, roulette, the classic rates.

        It has no weights, tuning, charge for size or proof, so its formula may have poles.
        """
        return cls(**CLASSIC | settings)

    def formula(self) -> Formula:
        """The chosen formula, in raw units."""
        self.check_fitted()
        return Formula.of(self, self.formulas_[self.chosen_].expression())

    def pick(self, size: int) -> Self:
        """A copy of this model that uses the front's best formula of at most this size."""
        self.check_fitted()
        check_number("size", size, int(self.front_["size"][0]), whole=True)
        picked = copy.copy(self)
        picked.chosen_ = int(np.flatnonzero(self.front_["size"] <= size)[-1])
        return picked

    def check_state(self) -> None:
        """Raise ValueError unless each stored formula is whole and uses only the model's inputs."""
        check_number("chosen_", self.chosen_, 0, len(self.formulas_) - 1, whole=True)
        for stored in self.formulas_:
            if not isinstance(stored, Postfix) or not isinstance(stored.numbers, np.ndarray):
                raise ValueError("formulas_ holds something that is not a formula.")
            Formula.of(self, stored.expression())

    def _fit(self, X: Array, y: Array, groups: IntArray | None) -> None:
        self._check_settings()
        with one_blas_thread(), np.errstate(all="ignore"):
            found, self.history_, charge = find_formulas(self, X, y)
        found = unbeaten(found, y)
        if not found:
            raise ValueError(
                "No chromosome was valid on every row and within max_size. Try more generations, "
                "a larger population or max_size, or functions that are defined for these inputs."
            )
        self.formulas_ = [formula for formula, _ in found]
        sizes = np.array([len(formula.operators) for formula in self.formulas_])
        self.front_ = {"size": sizes, "rmse": np.array([rmse for _, rmse in found])}
        costs = self.front_["rmse"] * np.exp(charge * sizes)
        self.chosen_ = int(costs.argmin())
        self.target_mean_ = float(y.mean())

    def _predict(self, X: Array) -> Array:
        """The formula's value. Where it has none, a stand-in and a warning."""
        expression = self.formulas_[self.chosen_].expression()
        predicted = evaluate(expression, X, set())
        rows = np.flatnonzero(~np.isfinite(predicted))
        if len(rows):
            nearest = evaluate(expression, X[rows].clip(*self.input_ranges_), set())
            predicted[rows] = np.where(np.isfinite(nearest), nearest, self.target_mean_)
            warnings.warn(
                f"The formula is undefined for {len(rows):,} row(s), first at position {rows[0]}. "
                "They get its value at the nearest point within the training ranges or, if it has "
                "none there, the training mean.",
                UndefinedFormulaWarning,
                stacklevel=3,
            )
        return predicted

    def _check_settings(self) -> None:
        for name, (low, high) in {
            "n_genes": (1, 50),
            "head_size": (1, 100),
            "generations": (1, 10_000_000),
            "population_size": (2, 100_000),
            "n_islands": (1, 256),
            "tournament_size": (1, 1000),
            "n_constants": (0, 1000),
            "search_rows": (2, 1_000_000),
        }.items():
            check_number(name, getattr(self, name), low, high, whole=True)
        check_number("largest_constant", self.largest_constant, 0, 1e100)
        for name, (least, most) in {
            "size_charge": (0, 1),
            "margin": (0, 100),
            "time_limit": (1e-3, 1e9),
        }.items():
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), least, most)
        if self.max_size is not None:
            check_number("max_size", self.max_size, 1, whole=True)
        check_choice("linking", self.linking, LINKINGS)
        check_choice("selection", self.selection, ("tournament", "roulette"))
        check_choice("tune_constants", self.tune_constants, (True, False))
        if not isinstance(self.rates, Rates):
            check_choice("rates", self.rates, RATES)
        if not (isinstance(self.functions, list | tuple) and self.functions):
            raise ValueError(
                f'functions must be a list such as ["+", "Ln"], not {self.functions!r}.'
            )
        for name in self.functions:
            check_choice("Each of functions", name, FUNCTION_SYMBOLS)
