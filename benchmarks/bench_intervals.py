"""How often a 90% interval holds on concrete mixes that took no part in the comparison."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row
from minilearn import compare
from minilearn.core.folds import draw_groups
from minilearn.core.groups import find_groups
from minilearn.datasets import load_concrete

N_SPLITS, UNSEEN_ROWS = 20, 250


def run() -> Iterator[Row]:
    table = load_concrete()
    groups = find_groups(table.to_numpy(dtype=float)[:, :-1]).labels
    for name in ("kelm-gwo", "forest"):
        covered, flagged = [], []
        for seed in range(N_SPLITS):
            unseen = draw_groups(groups, UNSEEN_ROWS, seed)
            best = compare(table[~unseen], "strength_mpa", [name], random_state=seed).best
            found = best.predict_interval(table[unseen])
            covered += list(table["strength_mpa"][unseen].between(found["lower"], found["upper"]))
            flagged += list(found["outside_data"])
        accuracy = f"covers {np.mean(covered):.1%}; {np.mean(flagged):.1%} flagged as outside"
        yield Row(f"90% interval, {name}, {N_SPLITS} splits", accuracy=accuracy, target="87–94%")
