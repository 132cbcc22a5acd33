"""From the best chromosome of each size to finished formulas in raw units."""

from dataclasses import dataclass
from functools import reduce
from operator import add, mul
from typing import Self

import numpy as np

from minilearn.core.progress import progress
from minilearn.core.scaling import Scaling
from minilearn.core.types import Array, IntArray
from minilearn.formula import OPERATORS, Expression, apply, constant, variable, weighted_sum
from minilearn.formula.bounding import bounds
from minilearn.formula.evaluating import evaluate
from minilearn.formula.simplifying import simplify
from minilearn.models.gep.evolution import Population
from minilearn.models.gep.fitness import EXACT, SUM
from minilearn.models.gep.folding import fold
from minilearn.models.gep.karva import gene_tree
from minilearn.models.gep.problem import Problem, Workbench
from minilearn.optimize import levenberg_marquardt

TUNING_STEPS = 10
DIGITS = (6, 10)  # constants are rounded to the first of these that costs nothing
HARMLESS = 1e-6  # a rise in the RMSE by this share is nothing


@dataclass(frozen=True)
class Postfix:
    """A formula as plain data: each operator follows its arguments.

    `numbers[i]` is the value of a "constant", or the column of a "variable".
    """

    operators: list[str]
    numbers: Array

    @classmethod
    def of(cls, expression: Expression) -> Self:
        """Write an expression down."""
        stack, nodes = [expression], []
        while stack:
            nodes.append(stack.pop())
            stack += nodes[-1].arguments
        numbers = np.array([node.value or 0 for node in reversed(nodes)], dtype=float)
        return cls([node.operator for node in reversed(nodes)], numbers)

    def expression(self) -> Expression:
        """Read it back. Raises ValueError if it is not one whole formula."""
        stack: list[Expression] = []
        for operator, number in zip(self.operators, self.numbers.tolist(), strict=True):
            if operator == "constant":
                stack.append(constant(number))
            elif operator == "variable":
                stack.append(variable(int(number) if number % 1 == 0 else number))
            else:
                arity = OPERATORS[operator].arity if operator in OPERATORS else 1
                stack[-arity:] = [apply(operator, *stack[-arity:])]
        if len(stack) != 1:
            raise ValueError(f"A stored formula has {len(stack)} roots, not 1.")
        return stack[0]


def finish(problem: Problem, front: Population, rows: IntArray) -> list[tuple[Postfix, float]]:
    """The promising chromosomes as formulas, each with its RMSE on every training row.

    Constants and weights are fitted once more, on `rows`, which may be more than the search saw.
    """
    bench = Workbench(problem, rows)
    found = []
    for size in progress(_improving(front.scores["rmse"]), "Finishing formulas"):
        genes, numbers = front.genes[size], front.numbers[size]
        if problem.model.tune_constants:
            bench.tune(genes, numbers, size, TUNING_STEPS)
        active = bench.active_genes(genes, numbers, size)
        with np.errstate(all="ignore"):
            found.append(_written(problem, _link(problem, genes[active], numbers[active], rows)))
    if problem.is_weighted:
        found.append(_written(problem, constant(float(Scaling.standard(problem.target).centre))))
    return [pair for pair in found if len(pair[0].operators) <= problem.max_size]


def unbeaten(found: list[tuple[Postfix, float]], y: Array) -> list[tuple[Postfix, float]]:
    """The formulas whose RMSE beats that of all smaller ones, from the smallest up."""
    found = sorted(found, key=lambda pair: (len(pair[0].operators), pair[1]))
    errors = np.maximum([rmse for _, rmse in found], np.sqrt(EXACT) * y.std())
    return [found[k] for k in _improving(errors)]


def _improving(errors: Array) -> list[int]:
    """The places of the errors that are finite and lower than all before them."""
    best_before = np.minimum.accumulate(np.append(np.inf, errors))[:-1]
    return np.flatnonzero(errors < best_before).tolist()


def _link(problem: Problem, genes: IntArray, numbers: Array, rows: IntArray) -> Expression:
    """The linked genes, as an expression in the raw inputs."""
    head_size, n_constants = problem.alphabet.head_size, problem.alphabet.n_constants
    numbers = numbers / np.append(np.ones(n_constants), problem.units)
    trees = [gene_tree(*gene, head_size, n_constants) for gene in zip(genes, numbers, strict=True)]
    if not problem.is_weighted:
        return reduce(add if problem.linking == SUM else mul, trees)
    return _weigh(problem, [term for term in map(_as_term, trees) if term is not None], rows)


def _weigh(problem: Problem, terms: list[Expression], rows: IntArray) -> Expression:
    """w₀ + Σ wᵢ·termᵢ by least squares, inside the problem's link."""
    X, y = problem.X[rows], problem.y[rows]
    G = np.array([evaluate(term, X, set()) for term in terms]).reshape(len(terms), len(y)).T
    scaling, mean = Scaling.standard(G), float(Scaling.standard(y).centre)
    if not (np.isfinite(scaling.spread).all() and np.isfinite(scaling.factor).all()):
        return constant(np.nan)  # in raw units it overflows
    weights: Array = np.linalg.lstsq(scaling.apply(G), y - mean)[0].astype(float)
    if problem.link == "square":
        mean, weights = _refit_square(scaling.apply(G), problem.target[rows], mean, weights)
    weights = weights * scaling.factor
    intercept = mean - float(weights @ scaling.centre)
    if problem.link == "square":
        return weighted_sum(weights, terms, intercept) ** 2
    if problem.link == "exp":
        return _exponential(weights, terms, intercept)
    return weighted_sum(weights, terms, intercept if abs(intercept) > 1e-9 * y.std() else 0.0)


def _refit_square(G: Array, y: Array, intercept: float, weights: Array) -> tuple[float, Array]:
    """The search made w₀ + G·w close to √y. This makes its square close to y."""
    A = np.column_stack([np.ones(len(y)), G])
    start = np.append(intercept, weights)
    fit = levenberg_marquardt(
        lambda w: (A @ w) ** 2 - y, start, lambda w: 2 * (A @ w)[:, None] * A, max_steps=3
    )
    return fit.x[0], fit.x[1:]


def _exponential(weights: Array, terms: list[Expression], intercept: float) -> Expression:
    """exp(w₀ + Σ wᵢ·termᵢ), with exp(n·ln x) written as xⁿ where n is whole."""
    product, others = constant(np.exp(intercept)), weights.copy()
    for k in np.argsort(-weights):
        n = np.rint(weights[k])
        if terms[k].operator == "ln" and 0 < abs(n) <= 5 and abs(weights[k] - n) < HARMLESS:
            power = terms[k].arguments[0] ** int(abs(n))
            product, others[k] = product * power if n > 0 else product / power, 0.0
    return product * apply("exp", weighted_sum(others, terms))


def _as_term(tree: Expression) -> Expression | None:
    """A gene, less what its weight and the intercept take over: w·ln(k·x) = w·ln x + w·ln k."""
    if tree.operator in ("ln", "log10"):
        factor, inner = fold(tree.arguments[0])
        return None if inner is None else apply(tree.operator, np.sign(factor) * inner)
    return fold(tree)[1]


def _written(problem: Problem, expression: Expression) -> tuple[Postfix, float]:
    """The simplified formula and its RMSE. With weights, its constants are kept short."""
    exact = Postfix.of(simplify(expression))
    rmse = _rmse(problem, exact)
    allowed = max(rmse * (1 + HARMLESS), 1e-9 * problem.target.std())
    for digits in DIGITS if problem.is_weighted and np.isfinite(rmse) else ():
        numbers = np.array([float(f"{number:.{digits}g}") for number in exact.numbers])
        short = Postfix.of(simplify(Postfix(exact.operators, numbers).expression()))
        if (short_rmse := _rmse(problem, short)) <= allowed:
            return short, short_rmse
    return exact, rmse


def _rmse(problem: Problem, formula: Postfix) -> float:
    """Infinite if the formula is undefined on a row, or lacks a proof that it must have."""
    expression = formula.expression()
    if len(problem.box) and np.isnan(bounds(expression, problem.box)[0]):
        return np.inf
    rmse = np.sqrt(np.mean(np.square(evaluate(expression, problem.X, set()) - problem.target)))
    return float(rmse) if np.isfinite(rmse) else np.inf
