"""What the wolves hunt: KELM's held-out error as a function of log₂C and log₂γ.

The fitness is always the exact leave-one-group-out error of the training rows. The training
error would not do, since it only falls as C grows, and test rows must play no part.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from minilearn.core.threads import check_interrupt
from minilearn.core.types import Array, IntArray
from minilearn.models.elm.kelm import kelm_factor
from minilearn.models.elm.kernels import Kernel
from minilearn.models.elm.leave_out import leave_out_mse, leave_out_residuals

LOG2_C = (-2.0, 18.0)
LOG2_GAMMA = (-11.0, 4.0)
STEPS_PER_OCTAVE = 4


@dataclass(frozen=True)
class Hunt:
    """A box to search, the fitness of a pack in it, and the (C, kernel) that a wolf stands for."""

    bounds: list[tuple[float, float]]
    fitness: Callable[[Array], Array]
    settings: Callable[[Array], tuple[float, Kernel]]


def shared_width_hunt(Z: Array, t: Array, groups: IntArray, kernel_name: str) -> Hunt:
    """The paper's search: a wolf is (log₂C, log₂γ).

    Wolves are rounded to quarter octaves. The first visit to a γ gives the error for every C,
    so a whole hunt costs at most 61 eigendecompositions, however many wolves and iterations.
    """
    origin = np.array([LOG2_C[0], LOG2_GAMMA[0]])
    Cs, gammas = (
        2 ** (low + np.arange((high - low) * STEPS_PER_OCTAVE + 1) / STEPS_PER_OCTAVE)
        for low, high in (LOG2_C, LOG2_GAMMA)
    )

    def nearest(wolves: Array) -> IntArray:
        return np.rint((wolves - origin) * STEPS_PER_OCTAVE).astype(int)

    def kernel(gamma_index: int) -> Kernel:
        return Kernel(kernel_name, np.full(Z.shape[1], gammas[gamma_index]))

    @cache
    def errors_at(gamma_index: int) -> Array:
        check_interrupt()
        return leave_out_mse(kernel(gamma_index)(Z, Z), t, Cs, groups)

    def fitness(pack: Array) -> Array:
        return np.array([errors_at(gamma)[C] for C, gamma in nearest(pack).tolist()])

    def settings(wolf: Array) -> tuple[float, Kernel]:
        C, gamma = nearest(wolf)
        return float(Cs[C]), kernel(gamma)

    return Hunt([LOG2_C, LOG2_GAMMA], fitness, settings)


def per_input_hunt(Z: Array, t: Array, groups: IntArray, kernel_name: str) -> Hunt:
    """A wolf is (log₂C, log₂γ₁, log₂γ₂, …): a small γ mutes its input."""

    def settings(wolf: Array) -> tuple[float, Kernel]:
        return float(2 ** wolf[0]), Kernel(kernel_name, 2 ** wolf[1:] / Z.shape[1])

    def error(wolf: Array) -> float:
        C, kernel = settings(wolf)
        return float(np.mean(leave_out_residuals(kelm_factor(kernel, Z, C), t, groups) ** 2))

    def fitness(pack: Array) -> Array:
        return np.array([error(wolf) for wolf in pack])

    return Hunt([LOG2_C] + [LOG2_GAMMA] * Z.shape[1], fitness, settings)
