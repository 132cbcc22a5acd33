"""A neural network's diagram: a column of circles per layer, and a line per weight."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from minilearn.core.checks import check_number
from minilearn.core.types import Array
from minilearn.plots.canvas import diagram_axes
from minilearn.plots.style import (
    BLUE,
    GREY,
    LINE_HEIGHT,
    PALE_BLUE,
    RED,
    SMALL,
    as_text,
    column_label,
    most_lines,
    text_width,
    write,
)

MAX_UNITS = 20  # of a larger layer only the first are drawn, and its heading says so
LAYER_GAP, HEADING, CIRCLE = 100, 30, 11  # in points


def plot_network(
    inputs: Sequence[str],
    hidden_layers: Sequence[int],
    weights: Sequence[Array] | None = None,
    *,
    target: str = "y",
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A network with these named inputs, hidden layers of these sizes, and one output.

    `weights` has one matrix per layer, units × (inputs + 1), with the bias last. With them, a line
    is the thicker the larger its weight is within its layer, and dashed if it is negative.
    """
    sizes = [len(inputs), *hidden_layers, 1]
    for size in sizes:
        check_number("Each layer's size", size, 1, whole=True)
    shapes = [(after, before + 1) for before, after in pairwise(sizes)]
    if weights is not None and [np.shape(W) for W in weights] != shapes:
        raise ValueError(f"weights must be one matrix per layer, of shapes {shapes}.")

    names = [as_text(column_label(name), 24) for name in inputs[:MAX_UNITS]]
    output = as_text(column_label(target), 16)
    shown = [min(size, MAX_UNITS) for size in sizes]
    span = max(len(names) * (most_lines(names) * SMALL * LINE_HEIGHT + 8), 20 * max(shown), 50)
    left = max(30, *map(text_width, names)) + CIRCLE + 3
    xs = left + LAYER_GAP * np.arange(len(sizes))
    ys = [HEADING + span * (np.arange(n) + 0.5) / n for n in shown]
    width = xs[-1] + CIRCLE + 3 + max(15, text_width(output))
    ax, scale = diagram_axes(ax, width, HEADING + span + (0 if weights is None else 20), title)

    for layer in range(len(shapes)):
        ends = [[(xs[layer], a), (xs[layer + 1], b)] for b in ys[layer + 1] for a in ys[layer]]
        W = None if weights is None else np.asarray(weights[layer])[:MAX_UNITS, : shown[layer]]
        ax.add_collection(LineCollection(ends, zorder=1, **_line_styles(W)))
    ax.plot(np.repeat(xs, shown), np.concatenate(ys), "o", ms=CIRCLE * scale, mfc=PALE_BLUE, c=BLUE)

    font_size = SMALL * scale
    for x, heading in zip(xs, _headings(sizes), strict=True):
        write(ax, heading, (x, 2), va="top", fontsize=font_size, fontweight="bold")
    for name, y in zip(names, ys[0], strict=True):
        write(ax, name, (xs[0] - CIRCLE, y), ha="right", fontsize=font_size)
    write(ax, output, (xs[-1] + CIRCLE, ys[-1][0]), ha="left", fontsize=font_size)
    if weights is not None:
        key = "Thicker: a larger weight. Dashed: negative."
        write(ax, key, (width / 2, HEADING + span + 12), fontsize=font_size, color=GREY)
    return ax


def _line_styles(W: Array | None) -> dict:
    if W is None:
        return {"colors": GREY, "linewidths": 0.4}
    shares = W.ravel() / (np.abs(W).max() or 1)
    return {
        "colors": [RED if share < 0 else BLUE for share in shares],
        "linestyles": ["--" if share < 0 else "-" for share in shares],
        "linewidths": 0.1 + 1.7 * np.abs(shares),
    }


def _headings(sizes: list[int]) -> list[str]:
    kinds = ["Inputs", *["Hidden"] * (len(sizes) - 2), "Output"]
    return [
        f"{kind}: {size}" + (f"\nfirst {MAX_UNITS} drawn" if size > MAX_UNITS else "")
        for kind, size in zip(kinds, sizes, strict=True)
    ]
