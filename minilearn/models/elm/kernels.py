"""Kernels: how alike two rows are (Li et al. 2022, Eq. 5 and 7).

Each function takes two tables, A (m × inputs) and B (n × inputs), and returns m × n values.
`gamma` is one number or one per input, and always multiplies: s = Σⱼ γⱼ·(aⱼ − bⱼ)².
"""

from dataclasses import dataclass

import numpy as np

from minilearn.core.checks import check_choice, check_number
from minilearn.core.types import Array
from minilearn.formula import Expression, apply, weighted_sum

KERNELS = ("rbf", "matern", "linear", "polynomial")


def squared_distances(A: Array, B: Array, gamma: float | Array = 1.0) -> Array:
    """s = Σⱼ γⱼ·(aⱼ − bⱼ)², as one matrix product: |a − b|² = [a, |a|², 1] · [−2b, 1, |b|²]."""
    a, b = (A - B[0]) * np.sqrt(gamma), (B - B[0]) * np.sqrt(gamma)  # centred, to keep digits
    left = np.column_stack([a, np.einsum("ij,ij->i", a, a), np.ones(len(a))])
    right = np.vstack([-2 * b.T, np.ones(len(b)), np.einsum("ij,ij->i", b, b)])
    return left @ right


def rbf_kernel(A: Array, B: Array, gamma: float | Array) -> Array:
    """K = exp(−s). Li et al. 2022, Eq. 7."""
    s = squared_distances(A, B, gamma)
    return np.exp(np.negative(s, out=s), out=s)


def matern_kernel(A: Array, B: Array, gamma: float | Array) -> Array:
    """K = (1 + r)·exp(−r), r = √(6·s): Matérn 3/2, as wide as the RBF but less smooth."""
    r = matern_radius(A, B, gamma)
    decay = np.exp(-r)
    r += 1
    return np.multiply(r, decay, out=r)


def matern_radius(A: Array, B: Array, gamma: float | Array) -> Array:
    """r = √(6·s). The absolute value undoes rounding just below zero."""
    s = squared_distances(A, B, 6 * gamma)
    return np.sqrt(np.abs(s, out=s), out=s)


def linear_kernel(A: Array, B: Array) -> Array:
    """K = a·b, which makes KELM a ridge regression."""
    return A @ B.T


def polynomial_kernel(A: Array, B: Array, gamma: float | Array, degree: int) -> Array:
    """K = (Σⱼ γⱼ·aⱼ·bⱼ + 1)^degree."""
    return ((A * gamma) @ B.T + 1) ** degree


@dataclass(frozen=True)
class Kernel:
    """One of the functions above, with its settings. `gamma` holds one value per input."""

    name: str
    gamma: Array
    degree: int = 3

    def __post_init__(self) -> None:
        check_choice("kernel", self.name, KERNELS)
        check_number("degree", self.degree, 1, 10, whole=True)

    def __call__(self, A: Array, B: Array) -> Array:
        if self.name == "rbf":
            return rbf_kernel(A, B, self.gamma)
        if self.name == "matern":
            return matern_kernel(A, B, self.gamma)
        if self.name == "linear":
            return linear_kernel(A, B)
        return polynomial_kernel(A, B, self.gamma, self.degree)

    def expression(self, inputs: list[Expression], centre: Array) -> Expression:
        """K(inputs, centre), written out for a formula."""
        if self.name == "linear":
            return weighted_sum(centre, inputs, 0.0)
        if self.name == "polynomial":
            return weighted_sum(self.gamma * centre, inputs, 1.0) ** self.degree
        squares = [(x - c) ** 2 for x, c in zip(inputs, centre.tolist(), strict=True)]
        if self.name == "rbf":
            return apply("exp", weighted_sum(-self.gamma, squares, 0.0))
        r = apply("sqrt", weighted_sum(6 * self.gamma, squares, 0.0))
        return (1 + r) * apply("exp", -r)
