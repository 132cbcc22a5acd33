"""What an optimiser hands back."""

from dataclasses import dataclass

from minilearn.core.types import Array


@dataclass(frozen=True)
class OptimizeResult:
    """The best point `x`, its value `fun`, the best value after each step, and why it stopped."""

    x: Array
    fun: float
    history: Array
    reason: str
