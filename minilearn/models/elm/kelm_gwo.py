"""KELM with its settings chosen by grey wolves (Li et al. 2022, §2.3 and §5.3)."""

from dataclasses import dataclass

import numpy as np

from minilearn.core.checks import as_vector, check_choice, check_number
from minilearn.core.folds import draw_groups, subsample
from minilearn.core.groups import groups_or_found
from minilearn.core.linalg import solve_factored
from minilearn.core.threads import one_blas_thread
from minilearn.core.types import Array, Column, IntArray, Seed
from minilearn.models.elm.kelm import KernelSumRegressor, kelm_factor
from minilearn.models.elm.leave_out import leave_out_residuals
from minilearn.models.elm.likelihood import Settings, polish
from minilearn.models.elm.search import per_input_hunt, shared_width_hunt
from minilearn.models.elm.units import Units
from minilearn.optimize import grey_wolf

# Tuning costs rows³, so on a larger table it sees a sample. The final fit sees every row.
TUNING_ROWS = 1_200
MAX_WIDTHS = 2_000
ROWS_PER_WOLF = 200  # with a width per input, each wolf needs a solve of its own


@dataclass(eq=False, repr=False)
class KELMGWORegressor(KernelSumRegressor):
    """KELM that tunes itself on the held-out error of its own training rows.

    Settings:
        n_wolves, n_iterations: the size of the hunt.
        widths: "shared" is the paper's search over C and one γ. "per_input" gives each input
            its own γ.
        kernel: "rbf" or "matern". None means the paper's RBF for a shared width, else Matérn.
        polish: with "per_input", refine the wolves' answer on the marginal likelihood, which also
            decides how far to unskew each input and the target.
        scale: as in `KELMRegressor`. The polish works on standardised columns, so it needs True.
        variant: the wolves' update, as in `grey_wolf`.

    Fitted: `C_`, `gamma_` (one per input, in scaled units), `history_` (the wolves' best held-out
    MSE after each iteration, in the target's units squared), and all that `KELMRegressor` has.

    >>> X = np.random.default_rng(0).uniform(0, 3, (60, 2))
    >>> model = KELMGWORegressor().fit(X, np.sin(2 * X[:, 0]))
    >>> bool(model.gamma_[0] > 100 * model.gamma_[1])  # the second input plays no part
    True
    """

    n_wolves: int = 12
    n_iterations: int = 15
    widths: str = "per_input"
    kernel: str | None = None
    polish: bool = True
    scale: bool | str = True
    variant: str = "shift_invariant"
    random_state: Seed = 0

    def _fit(self, X: Array, y: Array, groups: IntArray | None) -> None:
        check_choice("widths", self.widths, ("per_input", "shared"))
        check_choice("kernel", self.kernel, (None, "rbf", "matern"))
        if self.widths == "per_input":
            check_number("For a width per input, the count of inputs", X.shape[1], 1, MAX_WIDTHS)
        rng = np.random.default_rng(self.random_state)
        self.groups_ = groups = groups_or_found(X, groups)
        with one_blas_thread():
            settings = self._hunt(X, y, groups, rng)
            if self.polish and self.widths == "per_input" and self.scale is True:
                rows = _tuning_rows(groups, TUNING_ROWS, rng)
                settings = polish(settings, X[rows], y[rows], groups[rows], X.min(axis=0))

        self.C_, self.C_group_, self.gamma_ = settings.C, settings.C_group, settings.kernel.gamma
        Z, t = settings.units.scale_inputs(X), settings.units.scale_target(y)
        L = kelm_factor(settings.kernel, Z, self.C_, groups, self.C_group_)
        self._keep(settings.units, settings.kernel, Z, solve_factored(L, t))

    def _hunt(self, X: Array, y: Array, groups: IntArray, rng: np.random.Generator) -> Settings:
        units = Units.fit(X, y, self.scale)
        is_shared = self.widths == "shared"
        rows = _tuning_rows(groups, TUNING_ROWS if is_shared else ROWS_PER_WOLF, rng)
        make_hunt = shared_width_hunt if is_shared else per_input_hunt
        Z, t = units.scale_inputs(X[rows]), units.scale_target(y[rows])
        hunt = make_hunt(Z, t, groups[rows], self.kernel or ("rbf" if is_shared else "matern"))
        found = grey_wolf(
            hunt.fitness, hunt.bounds, self.n_wolves, self.n_iterations, True, self.variant, rng
        )
        self.history_ = found.history * units.target.spread**2
        C, kernel = hunt.settings(found.x)
        return Settings(units, kernel, C)

    def leave_out_predictions(self, y: Column) -> Array:
        """Each training row's prediction from the other groups alone, given the training `y`.

        The settings stay those tuned on all groups, so these errors are a little optimistic.
        """
        self.check_fitted()
        t = self.units_.scale_target(as_vector(y))
        L = kelm_factor(self.kernel_, self.centres_, self.C_, self.groups_, self.C_group_)
        return self.units_.raw_target(t - leave_out_residuals(L, t, self.groups_))


def _tuning_rows(groups: IntArray, at_most: int, rng: np.random.Generator) -> IntArray:
    """A sample of whole groups, or of rows if whole groups would be too few to learn from."""
    rows = np.arange(len(groups))
    if len(rows) > at_most and np.bincount(groups).max() <= at_most / 10:
        rows = np.flatnonzero(draw_groups(groups, at_most, rng))
    return rows[subsample(len(rows), at_most, rng)]
