"""General optimisers that know nothing of any model."""

from minilearn.optimize.result import OptimizeResult

__all__ = ["OptimizeResult"]
