"""Tuning a chromosome's constants by Levenberg-Marquardt.

Evolution is good at shapes and poor at numbers, so the best chromosomes have theirs fitted. With
least-squares weights this is variable projection (Golub and Pereyra 1973; Kaufman 1975): the
weights are solved for at every trial, and only what the genes cannot explain counts as a residual.
"""

import numpy as np

from minilearn.core.types import Array, IntArray
from minilearn.models.gep.fitness import PRODUCT, SUM, WEIGHTED
from minilearn.models.gep.karva import CONSTANT, decode
from minilearn.models.gep.subtrees import TARGET, Subtrees, express
from minilearn.optimize import levenberg_marquardt

STEP = 1e-7  # of a finite difference, as a share of the number
IDLE = 1e-5  # a number is redundant if the weights can undo all but this share of its effect


def tune(store: Subtrees, genes: IntArray, numbers: Array, linking: int, max_steps: int) -> Array:
    """`numbers` with a lower squared error, if steps can be found that keep every gene valid."""
    fit = _Fit(store, genes, numbers.copy(), linking)
    try:
        with np.errstate(all="ignore"):
            start = fit.choose_numbers()
        best = levenberg_marquardt(
            fit.residuals, start, fit.jacobian, max_steps=max_steps, tolerance=1e-5
        )
    except ValueError:  # there is nothing to tune, or no slope can be taken here
        return numbers
    fit.numbers[fit.places] = best.x
    return fit.numbers


class _Fit:
    """The residuals of one chromosome, as a function of the numbers at `places`."""

    def __init__(self, store: Subtrees, genes: IntArray, numbers: Array, linking: int) -> None:
        self.store, self.genes, self.numbers, self.linking = store, genes, numbers, linking
        self.roots = np.empty(len(genes), dtype=np.int64)
        self.y = store.values[TARGET]
        if linking == WEIGHTED:
            self.y = self.y - store.nodes["mean"][TARGET]

    def choose_numbers(self) -> Array:
        """Set `places` to the numbers that are expressed and not redundant, and return them."""
        used = np.zeros(self.numbers.shape, dtype=bool)
        links = self.store.links
        for g, gene in enumerate(self.genes):
            length = decode(gene, self.store.head_size, self.store.n_constants, links)
            used[g, links[:length][gene[:length] >= CONSTANT]] = True
        used[:, self.store.n_constants :] &= self.linking == WEIGHTED
        self.places = used.nonzero()
        if self.linking == WEIGHTED:
            self.residuals(self.numbers[self.places])
            slopes = self._slopes()
            left = np.square(self._unexplained(slopes)).sum(axis=1)
            used[self.places] = left > IDLE**2 * np.square(slopes).sum(axis=1)
            self.places = used.nonzero()
        return self.numbers[self.places]

    def residuals(self, x: Array) -> Array:
        self.numbers[self.places] = x
        express(self.store, self.genes, self.numbers, self.roots)
        if self.roots.min() < 0:
            return np.full(len(self.y), np.nan)
        self.G = self.store.values[self.roots]  # genes × rows
        if self.linking != WEIGHTED:
            return (self.G.sum(axis=0) if self.linking == SUM else self.G.prod(axis=0)) - self.y
        self.centred = self.G - self.store.nodes["mean"][self.roots, None]
        try:
            self.inverse = np.linalg.inv(self.centred @ self.centred.T)
        except np.linalg.LinAlgError:
            return np.full(len(self.y), np.nan)
        self.weights = self.inverse @ (self.centred @ self.y)
        return self.weights @ self.centred - self.y

    def jacobian(self, x: Array) -> Array:
        """At the point that `residuals` saw last."""
        slopes, gene = self._slopes(), self.places[0]
        if self.linking == WEIGHTED:
            slopes = self._unexplained(slopes) * self.weights[gene, None]
        elif self.linking == PRODUCT:
            slopes *= self.G.prod(axis=0) / self.G[gene]
        return slopes.T

    def _slopes(self) -> Array:
        """∂gene/∂number for each of `places`, by a finite difference. 0 if that is invalid."""
        gene, place = self.places
        steps = STEP * np.maximum(np.abs(self.numbers[self.places]), 1e-3)
        moved = self.numbers[gene]
        moved[np.arange(len(gene)), place] += steps
        slopes = np.empty((len(gene), len(self.y)))
        roots = np.empty(len(gene), dtype=np.int64)
        for start in range(0, len(gene), self.store.n_genes):  # what the store can hold at once
            part = slice(start, start + self.store.n_genes)
            express(self.store, self.genes[gene[part]], moved[part], roots[part])
            slopes[part] = self.store.values[roots[part]]
        slopes -= self.G[gene]
        slopes /= steps[:, None]
        slopes[roots < 0] = 0.0
        return slopes

    def _unexplained(self, rows: Array) -> Array:
        """What is left of each row after its least-squares fit by the genes and a constant."""
        rows = rows - rows.mean(axis=1, keepdims=True)
        return rows - (rows @ self.centred.T @ self.inverse) @ self.centred
