"""The compiled search against naive twins: NumPy's operators, `lstsq` and plain counting."""

from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minilearn.formula import OPERATORS, Formula
from minilearn.formula.evaluating import evaluate
from minilearn.formula.expression import walk
from minilearn.models.gep import FUNCTIONS, Chromosome, GEPRegressor, Rates
from minilearn.models.gep.arithmetic import apply_to_rows
from minilearn.models.gep.evolution import SCORE, evolve, hold_tournaments, score, spin_roulette
from minilearn.models.gep.folding import fold
from minilearn.models.gep.karva import CONSTANT, FIRST_INPUT, gene_tree
from minilearn.models.gep.problem import Problem, Workbench, widen
from minilearn.models.gep.subtrees import express
from minilearn.models.gep.variation import mate, mutate, rearrange

seeds = st.integers(0, 2**32)
RATE_NAMES = [field.name for field in fields(Rates)]
X = np.random.default_rng(0).uniform([1, 0.5, -2], [9, 2, 2], (40, 3))
Y = X[:, 0] / X[:, 1] + np.sin(X[:, 2])

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # unprotected arithmetic


def only(**rates):
    return Rates(**dict.fromkeys(RATE_NAMES, 0.0) | rates).as_record()


class Run:
    """One scored population on the table above."""

    def __init__(self, model, seed, size=20, y=Y):
        self.rng = np.random.default_rng(seed)
        self.problem = problem = Problem(model, X, y)
        self.bench = bench = Workbench(problem, np.arange(len(X)))
        self.population = problem.random_population(size, self.rng)
        front = problem.random_population(problem.max_size + 1, self.rng)
        self.state = (self.population, front, bench.store, bench.judge, problem.max_size)
        score(*self.state)

    def evolve(self, generations, rates):
        history = np.empty(generations, SCORE)
        evolve(*self.state, self.problem.alphabet, rates, 0, self.rng, history)
        return history

    def vary(self, rates):
        genes, numbers, _ = self.population
        mutate(genes, numbers, self.problem.alphabet, rates, self.rng)
        rearrange(genes, numbers, self.problem.alphabet.head_size, rates, self.rng)
        mate(genes, numbers, rates, self.rng)

    def trees(self, c):
        genes, numbers, _ = self.population
        shape = self.problem.alphabet.head_size, self.problem.alphabet.n_constants
        return [gene_tree(*gene, *shape) for gene in zip(genes[c], numbers[c], strict=True)]

    def values(self, tree):
        return evaluate(tree, X / self.problem.units, set())


@pytest.mark.parametrize("name", FUNCTIONS.values())
def test_each_compiled_function_means_what_it_does_in_a_formula(name):
    operator = OPERATORS[name]
    points = np.array([-800, -27, -1.5, -1e-9, 0, 1e-9, 0.3, 0.3, 1, 32, 800, 1e200])
    for a, b in [(np.full(2, p), np.full(2, q)) for p in points for q in (-2.0, 0.0)]:
        out, expected = np.zeros(2), operator.meaning(*(a, b)[: operator.arity])
        apply_to_rows(operator.code, a, b, np.arange(2, dtype=np.uint32), out)
        if np.isfinite(expected).all():
            np.testing.assert_allclose(out, expected, rtol=1e-13)
        else:
            assert not np.isfinite(out).all()


@pytest.mark.parametrize("name", RATE_NAMES)
def test_each_operator_changes_something(name):
    run = Run(GEPRegressor.classic(), 0)
    genes, numbers = run.population.genes.copy(), run.population.numbers.copy()
    run.vary(only())
    assert (genes == run.population.genes).all() and (numbers == run.population.numbers).all()
    run.vary(only(**{name: 1.0}))
    assert (genes != run.population.genes).any() or (numbers != run.population.numbers).any()


@given(seeds, st.integers(1, 4), st.integers(1, 9), st.integers(0, 3), st.booleans())
def test_each_operator_leaves_valid_chromosomes(seed, n_genes, head, n_constants, unary):
    functions = ["Sqrt", "Ln"] if unary else list(FUNCTIONS)
    settings = {"n_genes": n_genes, "head_size": head, "n_constants": n_constants}
    run = Run(GEPRegressor.classic(functions=functions, **settings), seed, size=9)
    tail = 1 if unary else head + 1
    terminals = {*range(FIRST_INPUT, FIRST_INPUT + 3), *([CONSTANT] if n_constants else [])}
    codes = {OPERATORS[FUNCTIONS[name]].code for name in functions}
    for name in RATE_NAMES:
        run.vary(only(**{name: 0.9}))
        heads, tails, dc = np.split(run.population.genes, [head, head + tail], axis=2)
        assert set(heads.flat) <= terminals | codes
        assert set(tails.flat) <= terminals
        assert dc.shape[2] == tail and set(dc.flat) <= set(range(max(1, n_constants)))
        assert (run.population.numbers[:, :, n_constants:] == 1).all()


def test_mutation_hits_at_its_rate():
    run = Run(GEPRegressor.classic(), 0, size=2000)
    before = run.population.numbers[:, :, :10].copy()
    run.vary(only(constant_mutation=0.044))
    changed = before != run.population.numbers[:, :, :10]
    assert changed.mean(axis=(0, 1)) == pytest.approx(np.full(10, 0.044), abs=0.01)


def test_roulette_is_proportional_to_fitness_and_skips_the_invalid():
    chosen = np.empty(60_000, dtype=np.int64)
    spin_roulette(np.array([np.inf, 0, 1, np.inf, 3]), np.random.default_rng(0), chosen)
    shares = np.bincount(chosen, minlength=5) / len(chosen)
    assert shares == pytest.approx(np.array([0, 1000, 500, 0, 250]) / 1750, abs=0.01)
    assert shares[0] == shares[3] == 0


def test_tournaments_of_two():
    chosen = np.empty(60_000, dtype=np.int64)
    hold_tournaments(np.array([2.0, 1.0, np.inf]), 2, np.random.default_rng(0), chosen)
    assert np.bincount(chosen) / len(chosen) == pytest.approx([3 / 9, 5 / 9, 1 / 9], abs=0.01)


@given(seeds, st.sampled_from(["sum", "product"]))
def test_scores_equal_a_plain_evaluation_after_the_store_has_turned_over(seed, linking):
    functions = ["+", "-", "*", "/", "Sqrt", "Ln", "X2", "Tanh"]
    run = Run(GEPRegressor.classic(linking=linking, functions=functions), seed)
    run.evolve(40, Rates(mutation=0.2).as_record())
    assert run.bench.store.clock["serial"] > len(run.bench.store.nodes)
    for c, rmse in enumerate(run.population.scores["rmse"]):
        trees = run.trees(c)
        if all(np.isfinite(run.values(node)).all() for tree in trees for node in walk(tree)):
            linked = getattr(np, linking[:4])([run.values(tree) for tree in trees], axis=0)
            assert rmse == pytest.approx(np.sqrt(np.mean((linked - Y) ** 2)), rel=1e-6)
        else:
            assert rmse == np.inf


def test_unchanged_genes_are_not_evaluated_again():
    run = Run(GEPRegressor.classic(), 0)
    evaluated = run.bench.store.clock["serial"].item()
    run.evolve(20, only(gene_transposition=1.0, gene_recombination=1.0))
    assert run.bench.store.clock["serial"] == evaluated > 0


@given(seeds)
def test_weighted_error_is_that_of_least_squares_on_the_active_genes(seed):
    run = Run(GEPRegressor(max_size=30), seed, size=6)
    for c, (genes, numbers, scores) in enumerate(zip(*run.population, strict=True)):
        active = run.bench.active_genes(genes, numbers, 30)
        G = np.array([np.ones(len(Y)), *map(run.values, np.array(run.trees(c))[active])]).T
        G /= np.abs(G).max(axis=0)
        residuals = Y - G @ np.linalg.lstsq(G, Y)[0]
        assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(residuals**2)), rel=1e-6)
        assert scores["size"] <= 30


@given(seeds)
def test_folding_keeps_the_values_and_its_size_is_foreseen(seed):
    functions = ["+", "-", "*", "/", "Inv", "X2", "X3", "Sqrt", "3Rt", "Ln", "Tanh"]
    run = Run(GEPRegressor(functions=functions), seed, size=2)
    run.vary(only(nudge=1.0))
    store, roots = run.bench.store, np.empty(run.population.genes.shape[1], dtype=np.int64)
    express(store, run.population.genes[0], run.population.numbers[0], roots)
    for tree, root in zip(run.trees(0), roots, strict=True):
        if root >= 0:
            factor, rest = fold(tree)
            folded = factor * (1 if rest is None else run.values(rest))
            np.testing.assert_allclose(store.values[root], folded, rtol=1e-6, atol=1e-5)
            assert rest is None or Formula(rest, "abc").size <= store.nodes["size"][root] + 1


def test_a_pole_between_the_rows_is_refused_only_when_a_proof_is_asked_for():
    gene = Chromosome.parse("/?-a?", 3, constants=[1.0, 5.0])
    numbers, root = np.array([[1.0, 5, 1, 1, 1]]), np.empty(1, dtype=np.int64)
    for margin, is_valid in ((None, True), (0.0, False)):
        run = Run(GEPRegressor.classic(head_size=3, n_constants=2, margin=margin), 0)
        express(run.bench.store, gene.genes, numbers, root)
        assert (root[0] >= 0) == is_valid


@pytest.mark.parametrize("linking", ["sum", "product", "weighted"])
def test_tuning_finds_the_constants(linking):
    chromosome = Chromosome.parse("/a+?a|*?b", 3, constants=[1.0])
    first, second = X[:, 0] / (4 + X[:, 0]), 3 * X[:, 1]
    y = first * second if linking == "product" else first + second
    run = Run(GEPRegressor.classic(n_genes=2, head_size=3, n_constants=1, linking=linking), 0, y=y)
    genes, numbers, scores = run.population
    genes[0], numbers[0] = chromosome.genes, 1.0
    run.bench.tune(genes[0], numbers[0], run.problem.max_size, max_steps=30)
    score(*run.state)
    assert scores["rmse"][0] < 1e-6


def test_the_margin_does_not_cross_zero():
    ranges = np.array([[1.0, 0, 100, -10, -10], [365, 10, 200, 10, -1]])
    expected = [[0.5, 0, 90, -12, -10.9], [401.4, 11, 210, 12, -0.5]]
    np.testing.assert_allclose(widen(ranges, 0.1), expected)
