"""What training minimises: the squared error, alone or with a self-tuning penalty on weights."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from minilearn.core.linalg import add_to_diagonal, cholesky, invert_lower
from minilearn.core.threads import check_interrupt
from minilearn.core.types import Array
from minilearn.models.mlp.network import (
    Architecture,
    backpropagate,
    propagate,
    transposed_jacobian,
    with_ones,
)
from minilearn.optimize.marquardt import NormalEquations

Pass = tuple[list[Array], Array]  # a forward pass: the signals of every layer, and the errors

RECOUNT_EVERY = 4  # γ drifts slowly, and counting it costs as much as two trial steps
BLOCK_ROWS = 1024  # the Jacobian exists for this many rows at a time
TINY = 1e-12  # keeps α and β finite and positive when a sum of squares vanishes


class SquaredError:
    """E_D = Σ(output − target)² on some rows, as a function of the weights."""

    def __init__(self, architecture: Architecture, X: Array, y: Array) -> None:
        self.architecture, self.n_rows, self.target_variance = architecture, len(y), float(y.var())
        self._blocks = [
            (with_ones(X[start : start + BLOCK_ROWS].T), y[start : start + BLOCK_ROWS])
            for start in range(0, len(y), BLOCK_ROWS)
        ]
        self._latest: tuple[bytes, Pass] | None = None

    def __call__(self, weights: Array) -> float:
        return sum(float(e @ e) for _, e in self._passes(weights))

    def normal_equations(self, weights: Array) -> NormalEquations:
        """eᵀe, Jᵀe and JᵀJ. Each is a sum over rows, so J is never held whole."""
        shares = (self._share(weights, signals, e) for signals, e in self._passes(weights))
        loss, gradient, curvature = next(shares)
        for share in shares:
            loss += share.loss
            gradient += share.gradient
            curvature += share.curvature
        return NormalEquations(loss, gradient, curvature)

    def loss_and_gradient(self, weights: Array) -> tuple[float, Array]:
        """eᵀe and Jᵀe by classic backpropagation, which sums e·δᵢ·aⱼ without forming J."""
        loss, gradient = 0.0, np.zeros(len(weights))
        parts = self.architecture.layers(gradient)
        for signals, e in self._passes(weights):
            loss += float(e @ e)
            for layer, delta in backpropagate(self.architecture, weights, signals):
                parts[layer] += (delta * e) @ signals[layer].T
        return loss, gradient

    def _passes(self, weights: Array) -> Iterator[Pass]:
        """Each block's pass. A lone block's is kept, since an accepted trial is asked for again."""
        key = weights.tobytes()
        if self._latest and self._latest[0] == key:
            yield self._latest[1]
            return
        for inputs, target in self._blocks:
            check_interrupt()
            signals = propagate(self.architecture, weights, inputs)
            done = signals, signals[-1][0] - target
            if len(self._blocks) == 1:
                self._latest = key, done
            yield done

    def _share(self, weights: Array, signals: list[Array], e: Array) -> NormalEquations:
        Jt = transposed_jacobian(self.architecture, weights, signals)
        return NormalEquations(float(e @ e), Jt @ e, Jt @ Jt.T)


class BayesianLoss:
    """F = β·E_D + α·E_W, where E_W = Σw², and the data choose α and β (MacKay 1992).

    Of the P weights, only γ = P − α·trace((β·JᵀJ + α·I)⁻¹) are pinned down by the data. They
    account for E_W, and the N − γ degrees of freedom that are left account for E_D. So training
    settles at α = γ/(2E_W) and β = (N − γ)/(2E_D), as in MATLAB's trainbr.

    With more weights than rows, γ is near N while E_D is still large. Jumping to that β would then
    discard the data and leave a flat network. So β ← N/(2E_D + γ/β), which ends at the same place,
    and the noise variance 1/(2β) may never exceed the target's own.
    """

    def __init__(self, error: SquaredError) -> None:
        self.error = error
        self.gamma: float = error.architecture.n_weights
        self.beta = 1 / max(error.target_variance, TINY)
        self.alpha = self.data_error = np.nan  # until the first point
        self._lowest_beta = self.beta / 2
        self._epochs = itertools.count()

    def __call__(self, weights: Array) -> float:
        return self.beta * self.error(weights) + self.alpha * float(weights @ weights)

    def normal_equations(self, weights: Array) -> NormalEquations:
        """Estimate α and β anew, then give F, β·Jᵀe + α·w and β·JᵀJ + α·I."""
        self.data_error, gradient, curvature = self.error.normal_equations(weights)
        weight_error = float(weights @ weights)
        self._estimate(curvature, weight_error)
        return NormalEquations(
            self.beta * self.data_error + self.alpha * weight_error,
            self.beta * gradient + self.alpha * weights,
            add_to_diagonal(self.beta * curvature, self.alpha),
        )

    def _estimate(self, curvature: Array, weight_error: float) -> None:
        epoch = next(self._epochs)
        if epoch % RECOUNT_EVERY == 1:
            with suppress(np.linalg.LinAlgError):  # the fit is exact, so keep the last γ
                self.gamma = max(effective_weights(curvature, self.alpha / self.beta), TINY)
        self.alpha = self.gamma / (2 * max(weight_error, TINY))
        if epoch > 0:
            beta = self.error.n_rows / (2 * max(self.data_error, TINY) + self.gamma / self.beta)
            self.beta = max(beta, self._lowest_beta)


def effective_weights(curvature: Array, ridge: float) -> float:
    """γ = P − λ·trace((JᵀJ + λ·I)⁻¹) for λ = α/β. With L·Lᵀ for the bracket, the trace is ‖L⁻¹‖².

    >>> round(effective_weights(np.diag([1e9, 1.0, 0.0]), ridge=1.0), 6)  # 1 + ½ + 0
    1.5
    """
    inverse = invert_lower(cholesky(add_to_diagonal(curvature.copy(), ridge))).ravel()
    return len(curvature) - ridge * float(inverse @ inverse)
