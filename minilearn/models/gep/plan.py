"""Which searches one fit runs, and on which form of the target.

Weights add genes up, but many effects multiply: strength is a gain with age times a function of
the mix. Such a target is simpler as √y or ln y. So, with least-squares weights:

1. Two short searches look for a small formula, in y and in ln y.
2. If either leaves almost nothing unexplained, there may be an exact law, and both are repeated.
3. Unless a formula is exact, the main search follows, in y or in √y.

All their formulas give y itself, and compete by their RMSE in raw units.
"""

import math
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from minilearn.core.folds import subsample
from minilearn.core.scaling import Scaling, Unskewing
from minilearn.core.types import Array
from minilearn.formula.intervals import EXP, LN, SQUARE
from minilearn.models.gep.fitness import EXACT
from minilearn.models.gep.front import Postfix, finish
from minilearn.models.gep.islands import search
from minilearn.models.gep.karva import FUNCTION_SYMBOLS
from minilearn.models.gep.problem import Problem

if TYPE_CHECKING:
    from minilearn.models.gep.regressor import GEPRegressor

FINISHING_ROWS = 10_000  # constants and weights get their last fit on at most this many
SHORT_SHARE = 0.2  # of `generations`, for each short search
SHORT_GENES, SHORT_SIZE = 4, 24
ALMOST_EXACT = 1e-3  # 1 − R²
STRONG_EVIDENCE = 50.0  # twice the log-likelihood ratio at which √y is preferred
MAX_ROUNDS = 6  # of short searches


def find_formulas(
    model: "GEPRegressor", X: Array, y: Array
) -> tuple[list[tuple[Postfix, float]], Array, float]:
    """Formulas with their RMSE, the history of the last search, and the charge for a node."""
    rng = np.random.default_rng(model.random_state)
    few_rows = subsample(len(y), model.search_rows, rng)
    rows = subsample(len(y), max(model.search_rows, FINISHING_ROWS), rng)
    link = "square" if _may_use(model, SQUARE) and _prefers_root(X[few_rows], y[few_rows]) else None
    main = Problem(model, X, y, link)
    deadline = time.monotonic() + (model.time_limit or math.inf)
    found: list[tuple[Postfix, float]] = []

    def run(problem: Problem, share: float, exploring: float) -> Array:
        seconds = share * (deadline - time.monotonic())
        chromosomes, history = search(problem, few_rows, rng, exploring, seconds)
        found.extend(finish(problem, chromosomes, rows))
        return history

    def unexplained() -> float:
        return min((rmse**2 for _, rmse in found), default=math.inf) / max(y.var(), 1e-300)

    for _ in range(MAX_ROUNDS):
        for problem in _short_problems(model, X, y):
            history = run(problem, SHORT_SHARE, exploring=1.0)
            if unexplained() <= EXACT:
                return found, history, main.charge(len(rows))
        if unexplained() > ALMOST_EXACT or time.monotonic() > deadline:
            break
    return found, run(main, 1.0, exploring=0.1), main.charge(len(rows))


def _may_use(model: "GEPRegressor", *symbols: int) -> bool:
    allowed = {FUNCTION_SYMBOLS[name] for name in model.functions}
    return model.linking == "weighted" and allowed.issuperset(symbols)


def _short_problems(model: "GEPRegressor", X: Array, y: Array) -> Iterator[Problem]:
    short = model.unfitted(
        n_genes=min(model.n_genes, SHORT_GENES),
        head_size=model.head_size + 2,  # fewer genes, but longer ones
        max_size=min(model.max_size or SHORT_SIZE, SHORT_SIZE),
        generations=math.ceil(SHORT_SHARE * model.generations),
    )
    if model.linking == "weighted":
        yield Problem(short, X, y)
    if _may_use(model, EXP, LN) and y.min() > 0:
        yield Problem(short, X, y, "exp")


def _prefers_root(X: Array, y: Array) -> bool:
    """Box and Cox's (1964) test of √y against y, each fitted by a parabola in every input.

    2·√(ẏ·y), where ẏ is the geometric mean, has the scale of y, so their squared errors compare.
    """
    n_spare = len(y) - 2 * X.shape[1] - 1  # degrees of freedom
    if y.min() <= 0 or n_spare <= 0:
        return False
    unskewed = Unskewing.fit(X).apply(X)
    z = Scaling.standard(unskewed).apply(unskewed)
    A = np.column_stack([np.ones(len(y)), z, z * z])
    Y = np.column_stack([y, 2 * np.sqrt(np.exp(np.log(y).mean()) * y)])
    plain, root = np.square(Y - A @ np.linalg.lstsq(A, Y)[0]).sum(axis=0)
    return bool(n_spare * np.log(plain / root) > STRONG_EVIDENCE)
