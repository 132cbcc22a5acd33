"""The main job: a table in, an honest comparison of models out."""

from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from minilearn.core.checks import check_number
from minilearn.core.files import FilePath
from minilearn.core.folds import assign_folds
from minilearn.core.progress import progress
from minilearn.core.types import Array, IntArray
from minilearn.evaluate.catalogue import choose_models
from minilearn.evaluate.dataset import Dataset, Names, prepare
from minilearn.evaluate.held_out import Outcome, Task, run_tasks
from minilearn.evaluate.predictor import Predictor
from minilearn.evaluate.results import Results
from minilearn.evaluate.scoring import score_table
from minilearn.metrics import rmse

MAX_FOLDS = 1_000


class Comparison(Results):
    """What `compare` returns. Print it for a summary; `Results` lists what it holds."""

    def report(self, folder: FilePath) -> Path:
        """Write report.html, scores.csv, best.model, figures, tables and formulas to `folder`."""
        from minilearn.report.comparison import write_report  # only this needs Matplotlib

        return write_report(self, folder)


def compare(
    table: pd.DataFrame,
    target: str,
    models: Iterable[str] | Mapping[str, Any] | None = None,
    inputs: Names = None,
    groups: Any = "auto",
    folds: int = 5,
    random_state: int | None = 0,
    executor: Executor | None = None,
    ignore: Names = None,
) -> Comparison:
    """Score models on held-out rows, all on the same folds, beside a mean and a linear baseline.

    models: short names, or a dict of names and models with your own settings. By default, all.
    inputs, ignore: the columns to use, or to leave out. By default every column is used but the
        target, row numbers, identifiers and constants.
    groups: rows of one group stay in one fold. "auto" finds rows that repeat a specimen. Or give
        column names, or a label for each row, or None to treat rows as independent.
    executor: any `concurrent.futures.Executor`. By default, a thread on each core.

    >>> from minilearn.datasets import load_concrete
    >>> compare(load_concrete(), "strength_mpa", models=["kelm"]).scores.index.tolist()
    ['kelm', 'linear', 'mean']
    """
    check_number("folds", folds, 2, MAX_FOLDS, whole=True)
    seed = int(np.random.default_rng().integers(2**31)) if random_state is None else random_state
    check_number("random_state", seed, 0, whole=True)
    chosen = choose_models(models, seed)
    data = prepare(table, target, inputs, ignore, groups)

    # The ranking keeps groups whole. Random folds show what ignoring the groups would claim.
    splits = [assign_folds(data.groups, folds, seed)]
    if data.has_groups:
        splits.append(assign_folds(np.arange(len(data.groups)), folds, seed))

    held_out, at_random, failures = {}, {}, {}
    best_name, best_error, fold_models = "", np.inf, []
    with closing(_cross_validate(chosen, data, splits, executor)) as outcomes:
        for name, (grouped, *others) in outcomes:
            if failure := next((part.failure for part in grouped if part.failure), None):
                failures[name] = failure
                continue
            held_out[name] = _assemble(grouped, splits[0])
            if others and not any(part.failure for part in others[0]):
                at_random[name] = rmse(data.observed, _assemble(others[0], splits[1]))
            if (error := rmse(data.observed, held_out[name])) < best_error:
                best_name, best_error = name, error
                fold_models = [part.fitted for part in grouped if part.fitted]
    if not held_out:
        raise ValueError(f"Every model failed, even the mean: {failures['mean']}")

    scores = score_table(data.observed, held_out, splits[0])
    if data.has_groups:
        scores["rmse_random_folds"] = pd.Series(at_random)
    scores = scores.reindex([*scores.index, *failures])
    predictions = pd.DataFrame(held_out, np.flatnonzero(data.is_used), list(chosen), dtype=float)
    predictions = (
        predictions.assign(fold=splits[0]).reindex(range(len(table))).set_axis(table.index)
    )
    best = Predictor.fit(best_name, chosen[best_name], data, held_out[best_name])
    return Comparison(scores, predictions, best, failures, data, chosen, fold_models, seed)


def _cross_validate(
    models: dict[str, Any], data: Dataset, splits: list[IntArray], executor: Executor | None
) -> Generator[tuple[str, list[list[Outcome]]], None, None]:
    """For each model, its outcome on each fold of each split. All tasks share one queue."""
    masks = [[split == fold for fold in np.unique(split)] for split in splits]
    tasks = [
        Task(model, data, mask, returns_model=split is masks[0])
        for model in models.values()
        for split in masks
        for mask in split
    ]
    with closing(run_tasks(tasks, executor)) as finished:
        outcomes = progress(finished, "Comparing", len(tasks))
        for name in models:
            yield name, [list(islice(outcomes, len(split))) for split in masks]


def _assemble(outcomes: list[Outcome], folds: IntArray) -> Array:
    """Put each fold's predictions in their rows."""
    predictions = np.empty(len(folds))
    for fold, outcome in enumerate(outcomes):
        predictions[folds == fold] = outcome.predictions
    return predictions
