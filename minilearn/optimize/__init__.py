"""General optimisers that know nothing of any model."""

from minilearn.optimize.least_squares import finite_difference_jacobian, levenberg_marquardt
from minilearn.optimize.marquardt import damped_step
from minilearn.optimize.result import OptimizeResult
from minilearn.optimize.wolves import grey_wolf, move_pack, update_leaders

__all__ = [
    "OptimizeResult",
    "damped_step",
    "finite_difference_jacobian",
    "grey_wolf",
    "levenberg_marquardt",
    "move_pack",
    "update_leaders",
]
