"""Polishing a KELM on the marginal likelihood (Rasmussen and Williams 2006, §5.4).

KELM's prediction is the mean of a Gaussian process with covariance proportional to
A = Ω + I/C + S/C_group. With α = A⁻¹·t, the settings that make the targets t most likely minimise

    loss = n·log(tᵀα) + log det A + Σ((θ − θ₀) / prior spread)²

Unlike the held-out error, this charges for flexibility, so it can tune many settings on few
rows. θ holds the logarithms of each input's γ, each input's knee (a small knee takes the input's
logarithm, a large one leaves it straight), C and C_group. For each θₖ, with Aₖ = ∂A/∂θₖ:

    gradient = ½·Σ Q∘Aₖ,   Q = A⁻¹ − (n / tᵀα)·α·αᵀ
    curvature ≈ (n / 2tᵀα)·(Aₖα)ᵀ·(A⁻¹ − α·αᵀ / tᵀα)·(Aₗα)      Gilmour et al. 1995

These are half of the loss's derivatives, prior aside, and all that Levenberg-Marquardt needs.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from minilearn.core.linalg import invert_lower, solve_factored
from minilearn.core.scaling import Scaling, Unskewing
from minilearn.core.threads import check_interrupt
from minilearn.core.types import Array, IntArray
from minilearn.models.elm.kelm import kelm_factor
from minilearn.models.elm.kernels import Kernel, matern_radius, rbf_kernel
from minilearn.models.elm.units import TargetLog, Units
from minilearn.optimize.marquardt import Damping, NormalEquations, descend

SLOPES = {  # dK/ds between all pairs of positions
    "matern": lambda W: -3 * np.exp(-matern_radius(W, W, 1.0)),
    "rbf": lambda W: -rbf_kernel(W, W, 1.0),
}

# The prior's centres, and its spreads in natural logarithms.
# γ is summed over the inputs. Only a narrow RBF can follow detail, which a wide Matérn still can.
GAMMA_PRIORS = {"matern": (0.5, 2.0), "rbf": (6.0, 4.0)}
STRAIGHT_KNEE, KNEE_SPREAD = 7.0, 1.5  # in standard deviations, for inputs that are not skewed
USUAL_C, C_SPREAD = 50.0, 4.0
FARTHEST = 14.0  # no setting strays further from the prior's centre, so that A stays solvable
MAX_STEPS = 25
SMALL_GAIN = 0.3  # a step that lowers the loss by less has told nothing new


@dataclass(frozen=True)
class Settings:
    """Everything that KELM needs besides the rows."""

    units: Units
    kernel: Kernel
    C: float
    C_group: float = math.inf


def polish(found: Settings, X: Array, y: Array, groups: IntArray, low: Array) -> Settings:
    """Descend from the wolves' settings. `low` is each input's minimum over all training rows."""
    if not Scaling.standard(y).spread:
        return found
    targets = (None, TargetLog(float(y.min()), float(y.std())))  # as it is, or its logarithm
    candidates = [Likelihood(found.kernel.name, X, y, groups, low, log) for log in targets]
    starts = [candidates[0].start(found.kernel.gamma, found.C), candidates[0].prior]
    likelihood, start = min(
        product(candidates, starts), key=lambda pair: pair[0].loss(pair[1]) + pair[0].stretch()
    )
    losses = [math.inf]

    def reason_to_stop(theta: Array, bowl: NormalEquations) -> str | None:
        check_interrupt()
        losses.append(bowl.loss)
        is_done = losses[-2] - losses[-1] < SMALL_GAIN or len(losses) > MAX_STEPS
        return "done" if is_done else None

    damping = Damping(mu=1.0, lowest=0.1, highest=1e5)
    best = descend(likelihood.loss, likelihood.normal_equations, start, damping, reason_to_stop)
    return likelihood.settings(best.x)


class Likelihood:
    """The loss above, and its derivatives, on fixed rows."""

    def __init__(
        self,
        kernel: str,
        X: Array,
        y: Array,
        groups: IntArray,
        low: Array,
        target_log: TargetLog | None,
    ) -> None:
        self.kernel = kernel
        self.X, self.y, self.groups, self.low, self.target_log = X, y, groups, low, target_log
        n_inputs, (usual_gamma, gamma_spread) = X.shape[1], GAMMA_PRIORS[kernel]
        knees, skewed = STRAIGHT_KNEE * X.std(axis=0), Unskewing.fit(X)
        knees[skewed.columns] = skewed.knee
        knees[knees == 0] = 1.0
        self.prior = np.log([*[usual_gamma / n_inputs] * n_inputs, *knees, USUAL_C, USUAL_C])
        spreads = np.repeat([gamma_spread, KNEE_SPREAD, C_SPREAD], [n_inputs, n_inputs, 2])
        self.precision = 1 / spreads**2
        self.has_groups = len(np.unique(groups)) < len(groups)
        self._latest: tuple[bytes, Array, Array, Array] | None = None

    def start(self, gamma: Array, C: float) -> Array:
        """θ for the wolves' γ and C, with the other settings at the prior's centre."""
        return np.concatenate([np.log(gamma), self.prior[len(gamma) : -2], np.log([C, C])])

    def settings(self, theta: Array) -> Settings:
        """What θ stands for."""
        (gamma, knees), (C, C_group) = np.split(np.exp(theta[:-2]), 2), np.exp(theta[-2:])
        unskewing = Unskewing(np.arange(len(knees)), self.low, knees)
        units = Units.standard(self.X, self.y, unskewing, self.target_log)
        C_group = float(C_group) if self.has_groups else math.inf
        return Settings(units, Kernel(self.kernel, gamma), float(C), C_group)

    def loss(self, theta: Array) -> float:
        """Infinite for settings too extreme to solve with."""
        if np.abs(theta - self.prior).max() > FARTHEST:
            return math.inf
        try:
            L, t, alpha = self._solve(theta)
        except np.linalg.LinAlgError:
            return math.inf
        misfit = len(t) * np.log(t @ alpha) + 2 * np.log(L.diagonal()).sum()
        return float(misfit + self.precision @ (theta - self.prior) ** 2)

    def stretch(self) -> float:
        """2·Σ log(dy/dt). Added to the loss, it lets differently scaled targets be compared."""
        log, spread = self.target_log, self.settings(self.prior).units.target.spread
        slopes = np.ones(len(self.y)) if log is None else self.y - log.low + log.knee
        return 2 * float(np.log(spread * slopes).sum())

    def normal_equations(self, theta: Array) -> NormalEquations:
        """The loss, its gradient and its curvature."""
        L, t, alpha = self._solve(theta)
        n, fit = len(t), t @ alpha
        inverse_factor = invert_lower(L)
        inverse = inverse_factor.T @ inverse_factor
        Q = inverse - np.outer(alpha, alpha * n / fit)

        sums, products = self._kernel_derivatives(theta, Q, alpha)
        settings, same = self.settings(theta), self.groups[:, None] == self.groups
        sums = np.append(sums, [-np.trace(Q) / settings.C, -Q[same].sum() / settings.C_group])
        products = np.column_stack(
            [products, -alpha / settings.C, -(same @ alpha) / settings.C_group]
        )

        along = alpha @ products
        curvature = n / (2 * fit) * (products.T @ inverse @ products - np.outer(along, along) / fit)
        gradient = sums / 2 + self.precision * (theta - self.prior)
        return NormalEquations(self.loss(theta), gradient, curvature + np.diag(self.precision))

    def _kernel_derivatives(self, theta: Array, Q: Array, alpha: Array) -> tuple[Array, Array]:
        """Σ Q∘Ωₖ and Ωₖ·α for every γ and knee, without building any Ωₖ.

        Each of these settings moves one column w of the positions √γ·z, at a rate v. Then
        (Ωₖ)ᵢⱼ = Mᵢⱼ·(wᵢ − wⱼ)·(vᵢ − vⱼ), where M = 2·dK/ds.
        """
        W, n_inputs = self._positions(theta), self.X.shape[1]
        nudge = np.repeat([0, 1e-5, 0], [n_inputs, n_inputs, 2])
        knee_rates = (self._positions(theta + nudge) - self._positions(theta - nudge)) / 2e-5
        M = 2 * SLOPES[self.kernel](W)
        w, v = np.hstack([W, W]), np.hstack([W / 2, knee_rates])

        def row_sums(weights: Array) -> Array:  # Σⱼ weightsᵢⱼ·(wᵢ − wⱼ)·(vᵢ − vⱼ), multiplied out
            by_w, by_v, by_wv = np.hsplit(weights @ np.hstack([w, v, w * v]), 3)
            return w * v * weights.sum(axis=1)[:, None] - w * by_v - v * by_w + by_wv

        return row_sums(M * Q).sum(axis=0), row_sums(M * alpha)

    def _positions(self, theta: Array) -> Array:
        settings = self.settings(theta)
        return settings.units.scale_inputs(self.X) * np.sqrt(settings.kernel.gamma)

    def _solve(self, theta: Array) -> tuple[Array, Array, Array]:
        """L, t and α. The last answer is kept, as the derivatives follow the loss at the same θ."""
        if self._latest is None or self._latest[0] != theta.tobytes():
            s = self.settings(theta)
            Z, t = s.units.scale_inputs(self.X), s.units.scale_target(self.y)
            L = kelm_factor(s.kernel, Z, s.C, self.groups, s.C_group)
            self._latest = theta.tobytes(), L, t, solve_factored(L, t)
        return self._latest[1:]
