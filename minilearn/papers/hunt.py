"""The rock paper's wolves, which hunt for the C and γ of lowest MSE (Li et al. 2022, §5.3).

The paper does not say on which rows. On the training rows the error only falls as C grows, yet
its C lies inside the box, so they were probably the test rows.

Six packs ask for 360,000 errors. So the box is a grid of eighths of an octave, all scored at once.
"""

import numpy as np

from minilearn.core.progress import progress
from minilearn.core.scaling import Scaling
from minilearn.core.threads import one_blas_thread
from minilearn.core.types import Array, IntArray
from minilearn.models.elm import KELMRegressor, rbf_kernel
from minilearn.optimize import grey_wolf
from minilearn.optimize.result import OptimizeResult
from minilearn.papers.protocol import Split
from minilearn.papers.settings import ITERATIONS, LOG2_RANGE, PACK_SIZES, rock_kelm

STEPS_PER_OCTAVE = 8
GRID = 2 ** np.arange(LOG2_RANGE[0], LOG2_RANGE[1] + 1e-9, 1 / STEPS_PER_OCTAVE)


def error_surface(split: Split) -> Array:
    """KELM's testing MSE for each C (rows) and γ (columns) of GRID.

    With Ω = V·diag(λ)·Vᵀ, Eq. 6 is α = V·diag(1 / (λ + 1/C))·Vᵀ·t, which is cheap for any C.
    """
    training, testing = split.training.to_numpy(), split.testing.to_numpy()
    inputs, target = Scaling.min_max(training[:, :-1]), Scaling.min_max(training[:, -1])
    Z, t = inputs.apply(training[:, :-1]), target.apply(training[:, -1])
    Z_test, y_test = inputs.apply(testing[:, :-1]), testing[:, -1]
    errors = np.empty((len(GRID), len(GRID)))
    with one_blas_thread():
        for column, gamma in progress(enumerate(GRID), "KELM", len(GRID)):
            eigenvalues, V = np.linalg.eigh(rbf_kernel(Z, Z, gamma))
            alphas = ((t @ V) / (eigenvalues + 1 / GRID[:, None])) @ V.T
            predicted = target.undo(alphas @ rbf_kernel(Z, Z_test, gamma))
            errors[:, column] = np.mean((predicted - y_test) ** 2, axis=1)
    return errors


def hunts(split: Split, seed: int) -> dict[int, OptimizeResult]:
    """What each of the six packs finds. A wolf is (log₂C, log₂γ)."""
    errors = error_surface(split)

    def fitness(pack: Array) -> Array:
        return errors[tuple(_nearest(pack).T)]

    box = [LOG2_RANGE, LOG2_RANGE]
    return {
        size: grey_wolf(fitness, box, size, ITERATIONS, True, "published", seed)
        for size in PACK_SIZES
    }


def kelm_at(wolf: Array) -> KELMRegressor:
    """The unfitted model that a wolf stands for."""
    return rock_kelm(*GRID[_nearest(wolf)].tolist())


def _nearest(wolves: Array) -> IntArray:
    return np.rint((wolves - LOG2_RANGE[0]) * STEPS_PER_OCTAVE).astype(int)
