"""The two studies as published: Li et al. 2022 on rock, and Shah et al. 2022 on concrete."""

from minilearn.papers.predictors import (
    concrete_eq13,
    concrete_eq14,
    concrete_eq15,
    concrete_leaf_models,
    rock_eq19,
)
from minilearn.papers.settings import concrete_models, rock_kelm, rock_models, rock_sweeps
from minilearn.papers.specimens import compressive_to_cube_150, tensile_to_cylinder_150x300

__all__ = [
    "compressive_to_cube_150",
    "concrete_eq13",
    "concrete_eq14",
    "concrete_eq15",
    "concrete_leaf_models",
    "concrete_models",
    "rock_eq19",
    "rock_kelm",
    "rock_models",
    "rock_sweeps",
    "tensile_to_cylinder_150x300",
]
