"""The way from raw units to those in which an ELM or KELM works, and back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from minilearn.core.checks import check_choice
from minilearn.core.scaling import Scaling, Unskewing, soft_log
from minilearn.core.types import Array
from minilearn.formula import Expression, apply, scaled_inputs, where


@dataclass(frozen=True)
class TargetLog:
    """u = soft_log((y − low) / knee), for a target whose scatter grows with its size."""

    low: float
    knee: float

    def apply(self, y: Array) -> Array:
        """From raw units to u."""
        return soft_log((y - self.low) / self.knee)

    def undo(self, u: Array) -> Array:
        """From u back to raw units."""
        return self.low + self.knee * np.where(u <= 0, u, np.expm1(u))


@dataclass(frozen=True)
class Units:
    """Inputs are unskewed and then scaled. The target is scaled, after its logarithm if any."""

    unskewing: Unskewing
    inputs: Scaling
    target: Scaling
    target_log: TargetLog | None = None

    @classmethod
    def fit(cls, X: Array, y: Array, scale: bool | str) -> Self:
        """True unskews and standardises, "min_max" maps to [−1, 1], and False changes nothing."""
        check_choice("scale", scale, (True, False, "min_max"))
        if scale == "min_max":
            return cls(Unskewing.identity(), Scaling.min_max(X), Scaling.min_max(y))
        if scale:
            return cls.standard(X, y, Unskewing.fit(X))
        return cls(Unskewing.identity(), Scaling.identity(X), Scaling.identity(y))

    @classmethod
    def standard(
        cls, X: Array, y: Array, unskewing: Unskewing, target_log: TargetLog | None = None
    ) -> Self:
        """Mean 0 and standard deviation 1, after the given logarithms."""
        target = Scaling.standard(target_log.apply(y) if target_log else y)
        return cls(unskewing, Scaling.standard(unskewing.apply(X)), target, target_log)

    def scale_inputs(self, X: Array) -> Array:
        """Raw inputs in the model's units."""
        return self.inputs.apply(self.unskewing.apply(X))

    def scale_target(self, y: Array) -> Array:
        """A raw target in the model's units."""
        return self.target.apply(self.target_log.apply(y) if self.target_log else y)

    def raw_target(self, scaled: Array) -> Array:
        """The model's output in raw units."""
        u = self.target.undo(scaled)
        return self.target_log.undo(u) if self.target_log else u

    def input_expressions(self) -> list[Expression]:
        """`scale_inputs`, written out for a formula."""
        return scaled_inputs(self.inputs, self.unskewing)

    def target_expression(self, scaled: Expression) -> Expression:
        """`raw_target`, written out for a formula."""
        u = scaled * float(self.target.spread) + float(self.target.centre)
        if self.target_log is None:
            return u
        return self.target_log.low + self.target_log.knee * where(u <= 0, u, apply("exp", u) - 1)
