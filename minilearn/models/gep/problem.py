"""A training table and the settings, in the form that the compiled search needs."""

from typing import TYPE_CHECKING

import numpy as np

from minilearn.core.types import Array, BoolArray, IntArray
from minilearn.models.gep import karva
from minilearn.models.gep.evolution import SCORE, Population
from minilearn.models.gep.fitness import LINKINGS, WEIGHTED, new_judge, weigh_genes
from minilearn.models.gep.karva import CONSTANT, FIRST_INPUT
from minilearn.models.gep.subtrees import express, new_subtrees
from minilearn.models.gep.tuning import tune
from minilearn.models.gep.variation import RATES, Alphabet

if TYPE_CHECKING:
    from minilearn.models.gep.regressor import GEPRegressor

INVERSE_LINKS = {"exp": np.log, "square": np.sqrt}
MAX_CELLS = 200_000_000  # symbols and numbers in all chromosomes, or values in one store
MAX_WORK = 2_000_000_000  # symbols × rows in one generation of one island


def widen(ranges: Array, margin: float) -> Array:
    """Ranges (2 × inputs) with `margin` of their width added at each end.

    An end stops half way to zero, so that ln(age) and 1/water stay possible.
    """
    low, high = ranges
    extra = margin * (high - low)
    lower = np.where(low >= 0, np.maximum(low - extra, low / 2), low - extra)
    upper = np.where(high <= 0, np.minimum(high + extra, high / 2), high + extra)
    return np.array([lower, upper])


class Problem:
    """What all the islands of one search share. With a `link`, target = link(formula)."""

    def __init__(
        self, model: "GEPRegressor", X: Array, target: Array, link: str | None = None
    ) -> None:
        self.model, self.X, self.target, self.link = model, X, target, link
        self.y = INVERSE_LINKS[link](target) if link else target
        self.linking = LINKINGS.index(model.linking)
        self.is_weighted = self.linking == WEIGHTED
        self.rates = (
            RATES[model.rates] if isinstance(model.rates, str) else model.rates
        ).as_record()
        ranges = np.array([X.min(axis=0), X.max(axis=0)])
        self.box = ranges[:0] if model.margin is None else widen(ranges, model.margin)
        # With weights, inputs are measured in units of their typical size. They keep their zero.
        typical = np.abs(X).mean(axis=0)
        self.units = np.where(self.is_weighted & (typical > 1e-100), typical, 1.0)
        functions = np.array([karva.FUNCTION_SYMBOLS[name] for name in model.functions])
        self.tail_size = karva.tail_size(model.head_size, int(karva.ARITY[functions].max()))
        self.alphabet = self._alphabet(functions, varying=np.flatnonzero(ranges[0] < ranges[1]))
        per_symbol = 3 if self.is_weighted else 1  # it may come with a factor and a ×
        largest = model.n_genes * per_symbol * (model.head_size + self.tail_size + 1) + 1
        self.max_size = int(min(model.max_size or largest, largest))
        self._check_scale()

    def _alphabet(self, functions: IntArray, varying: IntArray) -> Alphabet:
        """Functions fill at least half of a head, however wide the table."""
        model = self.model
        inputs = FIRST_INPUT + (varying if len(varying) else np.zeros(1, dtype=np.int64))
        n_marks = max(1, len(inputs) // 4) if model.n_constants else 0
        tail = np.append(inputs, np.full(n_marks, CONSTANT))
        repeats = max(len(tail), len(functions))
        head = np.append(np.tile(functions, repeats), np.tile(tail, len(functions)))
        n_constants, largest = int(model.n_constants), float(model.largest_constant)
        n_free = n_constants + (len(self.units) if self.is_weighted else 0)
        return Alphabet(head, tail, int(model.head_size), n_constants, largest, n_free)

    def _check_scale(self) -> None:
        model, length = self.model, self.model.head_size + 2 * self.tail_size
        n_rows = min(len(self.y), model.search_rows)
        n_genes = model.n_islands * (model.population_size + self.max_size) * model.n_genes
        cells = max(
            n_genes * (length + model.n_constants + len(self.units)),
            model.n_genes * length * n_rows,
        )
        if cells > MAX_CELLS or model.population_size * model.n_genes * length * n_rows > MAX_WORK:
            raise ValueError(
                "This search is too large. Lower population_size, n_islands, n_genes, head_size or "
                "search_rows, or use fewer inputs."
            )

    def charge(self, n_rows: int) -> float:
        """The share of the RMSE that one more node must save.

        By default a small table is charged much more, since the search can fit its noise.
        """
        if self.model.size_charge is not None:
            return float(self.model.size_charge)
        return min(max(0.1 / n_rows, (25 / n_rows) ** 3 / 10, 1.5e-4), 0.1)

    def random_population(self, size: int, rng: np.random.Generator) -> Population:
        """Chromosomes drawn at random, not yet scored."""
        model, alphabet = self.model, self.alphabet
        shape = (size, model.n_genes)
        heads = rng.choice(alphabet.head, (*shape, model.head_size))
        tails = rng.choice(alphabet.tail, (*shape, self.tail_size))
        dc = rng.integers(max(1, model.n_constants), size=tails.shape)
        constants = rng.uniform(-1, 1, (*shape, model.n_constants)) * model.largest_constant
        numbers = np.concatenate([constants, np.ones((*shape, len(self.units)))], axis=2)
        scores = np.zeros(size, SCORE)
        scores["cost"] = scores["rmse"] = np.inf
        return Population(np.concatenate([heads, tails, dc], axis=2), numbers, scores)


class Workbench:
    """Some rows of the problem, and one thread's memory of what it has worked out on them."""

    def __init__(self, problem: Problem, rows: IntArray) -> None:
        self.problem, self.n_rows = problem, len(rows)
        n_genes, alphabet, units = int(problem.model.n_genes), problem.alphabet, problem.units
        X, y, box = problem.X[rows] / units, problem.y[rows], problem.box / units
        self.store = new_subtrees(X, y, box, n_genes, alphabet.head_size, alphabet.n_constants)
        self.judge = new_judge(problem.linking, problem.charge(len(rows)), n_genes)

    def active_genes(self, genes: IntArray, numbers: Array, max_size: int) -> BoolArray:
        """Which genes of a chromosome are not silenced."""
        if not self.problem.is_weighted:
            return np.ones(len(genes), dtype=bool)
        roots = np.empty(len(genes), dtype=np.int64)
        express(self.store, genes, numbers, roots)
        weigh_genes(self.store.values, self.store.nodes, roots, self.judge, max_size)
        return roots >= 0

    def tune(self, genes: IntArray, numbers: Array, max_size: int, max_steps: int) -> None:
        """Fit, in place, the numbers of a chromosome's active genes."""
        active, linking = self.active_genes(genes, numbers, max_size), self.problem.linking
        if active.any():
            numbers[active] = tune(self.store, genes[active], numbers[active], linking, max_steps)
