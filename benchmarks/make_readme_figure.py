"""`python -m benchmarks.make_readme_figure` draws docs/scores.png again."""

from pathlib import Path

from minilearn import compare, plots
from minilearn.datasets import load_concrete

if __name__ == "__main__":
    result = compare(load_concrete(), "strength_mpa")
    figure, (ax,) = plots.new_figure()
    title = "Error on concrete mixes that the model has not seen"
    plots.plot_scores(
        result.fold_rmse.T, result.scores["rmse"], target="strength_mpa", title=title, ax=ax
    )
    plots.save_figure(figure, Path(__file__).parents[1] / "docs" / "scores.png", dpi=120)
    print(result)
