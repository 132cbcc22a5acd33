"""Stacked regression (Breiman 1996): a weighted mean of models that err in different ways.

    prediction = Σₖ wₖ·memberₖ(x),   wₖ ≥ 0,   Σ wₖ = 1

The weights minimise the error of held-out predictions, with groups kept whole. On training
predictions they would all go to the member that memorises best. Held-out errors are noisy too,
so the weights are drawn towards equal shares, the more so the fewer the groups.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from minilearn.core.estimator import Regressor
from minilearn.core.folds import assign_folds, subsample
from minilearn.core.groups import groups_or_found
from minilearn.core.progress import progress
from minilearn.core.threads import map_in_threads, one_blas_thread
from minilearn.core.types import Array, IntArray, Seed
from minilearn.models.elm import KELMGWORegressor
from minilearn.models.linear import LinearRegressor
from minilearn.models.mlp import MLPRegressor
from minilearn.models.trees import BoostedTreesRegressor

LARGE_TABLE = 4_000  # with more rows, one held-out fold is enough to learn the weights
KERNEL_ROWS = 8_000  # a member that has a row limit sees a sample of at most this many
N_FOLDS = 5
NETWORKS_PER_FOLD = 3
DOUBT = 10  # the pull towards equal shares weighs as much as this many groups
MAX_STEPS = 1_000


def blend_weights(predictions: Array, y: Array, penalty: float = 0.0) -> Array:
    """The w ≥ 0 with Σw = 1 that minimises mean((y − predictions·w)²) + penalty·Σw².

    Since Σw = 1, the loss is wᵀ·S·w with S = EᵀE/n + penalty·I, where E holds the members'
    errors. Each step moves weight between two members, as far as helps and the limits allow.
    """
    errors = predictions - y[:, None]
    S = errors.T @ errors / len(y) + penalty * np.eye(errors.shape[1])
    weights = np.full(len(S), 1 / len(S))
    for _ in range(MAX_STEPS):
        slopes = S @ weights
        giver, taker = np.where(weights > 0, slopes, -np.inf).argmax(), slopes.argmin()
        gain = slopes[giver] - slopes[taker]
        if gain <= 1e-12 * (weights @ slopes):
            break
        bend = S[giver, giver] + S[taker, taker] - 2 * S[giver, taker]
        moved = weights[giver] if gain >= bend * weights[giver] else gain / bend
        weights[giver] -= moved
        weights[taker] += moved
    return weights


@dataclass(eq=False, repr=False)
class StackedRegressor(Regressor):
    """A blend of this library's models, and usually the most accurate choice.

    Settings:
        members: the models to blend. None means neural networks, KELM-GWO with each of its two
            kernels, boosted trees and least squares.
        random_state: seeds the folds and the default members.
        n_jobs: the number of members fitted at once.

    Fitted: `members_`, each fitted on all rows, and `weights_`.

    >>> from minilearn import LinearRegressor, TreeRegressor
    >>> X = np.random.default_rng(0).random((300, 2))
    >>> stack = StackedRegressor([LinearRegressor(), TreeRegressor()]).fit(X, X @ [3, 4])
    >>> stack.weights_.round(3)
    array([1., 0.])
    """

    members: Sequence[Regressor] | None = None
    random_state: Seed = 0
    n_jobs: int | None = None

    def _fit(self, X: Array, y: Array, groups: IntArray | None) -> None:
        rng = np.random.default_rng(self.random_state)
        members, groups = (
            self._members(len(y), int(rng.integers(2**31))),
            groups_or_found(X, groups),
        )
        folds = _folds(groups, rng)

        def fit_member(member: Regressor) -> tuple[Regressor, Array]:
            fitted = _fit_rows(member, X, y, groups, np.arange(len(y)))
            return fitted, _held_out(fitted, X, y, groups, folds)[folds >= 0]

        with one_blas_thread():
            done = map_in_threads(fit_member, members, self.n_jobs)
            fitted, held_out = zip(*progress(done, "Stack", len(members)), strict=True)
        self.members_ = list(fitted)
        scored = folds >= 0
        self.weights_ = _doubting_weights(np.column_stack(held_out), y[scored], groups[scored])

    def _members(self, n_rows: int, seed: int) -> Sequence[Regressor]:
        if self.members is None:
            depth = 5 if n_rows <= LARGE_TABLE else 8  # more rows support finer cuts
            return [
                MLPRegressor(random_state=seed, n_jobs=self.n_jobs),
                KELMGWORegressor(random_state=seed),
                KELMGWORegressor(n_wolves=6, n_iterations=5, kernel="rbf", random_state=seed),
                BoostedTreesRegressor(max_depth=depth, random_state=seed, n_jobs=self.n_jobs),
                LinearRegressor(),
            ]
        is_list = isinstance(self.members, Sequence) and len(self.members) > 0
        if not (is_list and all(isinstance(member, Regressor) for member in self.members)):
            raise ValueError(
                "members must be a list of minilearn models, such as [KELMRegressor()]."
            )
        return self.members

    def _predict(self, X: Array) -> Array:
        pairs = zip(self.weights_, self.members_, strict=True)
        return np.sum(
            [weight * member.predict(X) for weight, member in pairs if weight > 0], axis=0
        )


def _folds(groups: IntArray, rng: np.random.Generator) -> IntArray:
    """Each row's fold, or −1 for a row that is never held out."""
    n_folds = min(N_FOLDS, len(np.unique(groups)))
    if n_folds < 3:
        return np.full(len(groups), -1)
    folds = assign_folds(groups, n_folds, rng)
    return np.where(folds == 0, 0, -1) if len(groups) > LARGE_TABLE else folds


def _fit_rows(member: Regressor, X: Array, y: Array, groups: IntArray, rows: IntArray) -> Regressor:
    if member.max_rows is not None:
        rows = rows[subsample(len(rows), KERNEL_ROWS, 0)]
    return member.unfitted().fit(X[rows], y[rows], groups[rows])


def _held_out(fitted: Regressor, X: Array, y: Array, groups: IntArray, folds: IntArray) -> Array:
    """A member's predictions for rows that it has not seen: in closed form, or by refitting."""
    if isinstance(fitted, KELMGWORegressor) and len(y) <= LARGE_TABLE:
        return fitted.leave_out_predictions(y)
    if isinstance(fitted, MLPRegressor):
        fitted = fitted.unfitted(n_networks=min(NETWORKS_PER_FOLD, len(fitted.weights_)))
    predictions = np.full(len(y), np.nan)
    for fold in range(folds.max() + 1):
        refitted = _fit_rows(fitted, X, y, groups, np.flatnonzero(folds != fold))
        predictions[folds == fold] = refitted.predict(X[folds == fold])
    return predictions


def _doubting_weights(held_out: Array, y: Array, groups: IntArray) -> Array:
    """`blend_weights` with the pull towards equal shares. With nothing held out, equal shares."""
    if len(y) == 0:
        return np.full(held_out.shape[1], 1 / held_out.shape[1])
    lowest_error = np.mean((held_out - y[:, None]) ** 2, axis=0).min()
    return blend_weights(held_out, y, DOUBT * lowest_error / len(np.unique(groups)))
