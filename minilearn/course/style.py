"""The look of the lessons' own figures, kept here so that no lesson has to spell it out."""

import matplotlib as mpl
from matplotlib.rcsetup import cycler

from minilearn.plots.style import COLOURS


def use_lesson_style() -> None:
    """Make pyplot's later figures small and plain, in colours that all readers can tell apart."""
    mpl.rcParams.update(
        {
            "figure.figsize": (6.4, 3.4),
            "figure.constrained_layout.use": True,
            "font.size": 9,
            "axes.titlesize": 10,
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "lines.markersize": 4.5,
        }
    )
