"""A training table and the settings, in the form that the compiled search needs."""

from typing import TYPE_CHECKING

import numpy as np

from minilearn.core.types import Array, BoolArray, IntArray
from minilearn.models.gep import karva
from minilearn.models.gep.evolution import SCORE, Population
from minilearn.models.gep.fitness import LINKINGS, WEIGHTED, new_judge, weigh_genes
from minilearn.models.gep.karva import CONSTANT, FIRST_INPUT
from minilearn.models.gep.subtrees import Subtrees, express, new_subtrees
from minilearn.models.gep.tuning import tune
from minilearn.models.gep.variation import Alphabet

if TYPE_CHECKING:
    from minilearn.models.gep.regressor import GEPRegressor

TERM = 1.0


def widen(ranges: Array, margin: float) -> Array:
    """Ranges (2 × inputs) with `margin` of their width added at each end.

    An end stops half way to zero, so that ln(age) and 1/water stay possible.
    """
    low, high = ranges
    extra = margin * (high - low)
    lower = np.where(low >= 0, np.maximum(low - extra, low / 2), low - extra)
    return np.array([lower, np.where(high <= 0, np.minimum(high + extra, high / 2), high + extra)])


class Problem:
    """What all the islands of one fit share."""

    def __init__(self, model: "GEPRegressor", X: Array, y: Array) -> None:
        self.model, self.X, self.y = model, X, y
        self.linking = LINKINGS.index(model.linking)
        self.is_weighted = self.linking == WEIGHTED
        ranges = model.input_ranges_
        self.box = ranges[:0] if model.margin is None else widen(ranges, model.margin)
        # With weights, inputs are measured in units of their typical size. They keep their zero.
        typical = np.abs(X).mean(axis=0)
        self.units = np.where(self.is_weighted & (typical > 1e-100), typical, 1.0)
        functions = np.array([karva.FUNCTION_SYMBOLS[name] for name in model.functions])
        self.tail_size = karva.tail_size(model.head_size, int(karva.ARITY[functions].max()))
        self.alphabet = self._alphabet(functions, varying=np.flatnonzero(ranges[0] < ranges[1]))
        largest = model.n_genes * (3 * (model.head_size + self.tail_size) + 3) + 1
        self.max_size = min(model.max_size or largest, largest)

    def _alphabet(self, functions: IntArray, varying: IntArray) -> Alphabet:
        """Functions are repeated until they fill at least half of a head, however wide the table."""
        model = self.model
        inputs = FIRST_INPUT + (varying if len(varying) else np.zeros(1, dtype=np.int64))
        tail = (
            np.append(inputs, [CONSTANT] * max(1, len(inputs) // 4))
            if model.n_constants
            else inputs
        )
        head = np.append(
            np.tile(functions, max(len(tail), len(functions))),
            np.tile(tail, round(len(functions) * TERM)),
        )
        n_free = model.n_constants + (len(self.units) if self.is_weighted else 0)
        return Alphabet(
            head,
            tail,
            int(model.head_size),
            int(model.n_constants),
            float(model.largest_constant),
            int(n_free),
        )

    def charge(self, n_rows: int) -> float:
        """The share of the RMSE that one more node must save. Few rows call for more."""
        if self.model.size_charge is not None:
            return float(self.model.size_charge)
        return max(0.25 / n_rows, 30 / n_rows**2, 1e-4)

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
        self.problem = problem
        alphabet, units = problem.alphabet, problem.units
        self.store: Subtrees = new_subtrees(
            problem.X[rows] / units,
            problem.y[rows],
            problem.box / units,
            problem.model.n_genes,
            alphabet.head_size,
            alphabet.n_constants,
        )
        self.judge = new_judge(problem.linking, problem.charge(len(rows)), problem.model.n_genes)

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
        active = self.active_genes(genes, numbers, max_size)
        if active.any():
            numbers[active] = tune(
                self.store, genes[active], numbers[active], self.problem.linking, max_steps
            )
