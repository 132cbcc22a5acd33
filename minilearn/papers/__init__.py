"""The two studies as published: Li et al. 2022 on rock, and Shah et al. 2022 on concrete.

What they print:  `settings`, `predictors`, `specimens` and `published`.
What they do:     `protocol`, then `rock` (with `hunt`) and `concrete`.
`reproduce`:      `reproduction` runs it all on the `columns` of a table, and gives `results`.
Its reports:      `pages`, `rock_report` and `concrete_report`.
"""

from minilearn.papers.predictors import (
    concrete_eq13,
    concrete_eq14,
    concrete_eq15,
    concrete_leaf_models,
    rock_eq19,
)
from minilearn.papers.published import published_scores
from minilearn.papers.reproduction import reproduce
from minilearn.papers.results import Reproduction
from minilearn.papers.settings import concrete_models, rock_kelm, rock_models, rock_sweeps
from minilearn.papers.specimens import compressive_to_cube_150, tensile_to_cylinder_150x300

__all__ = [
    "Reproduction",
    "compressive_to_cube_150",
    "concrete_eq13",
    "concrete_eq14",
    "concrete_eq15",
    "concrete_leaf_models",
    "concrete_models",
    "published_scores",
    "reproduce",
    "rock_eq19",
    "rock_kelm",
    "rock_models",
    "rock_sweeps",
    "tensile_to_cylinder_150x300",
]
