"""Several populations, run in batches of generations, that trade genes between batches.

One population soon fills with copies of its best chromosome, and piles up terms around whatever it
found first. So, with least-squares weights and more than one island, the search has two stages:

    explore   each island looks for a small formula, and starts afresh every few batches
    build     the limit on size rises, and islands take in genes from the best formulas so far
"""

import time
from functools import partial

import numpy as np

from minilearn.core.progress import progress
from minilearn.core.threads import check_interrupt, map_in_threads, thread_count
from minilearn.core.types import Array, IntArray
from minilearn.models.gep.evolution import SCORE, Population, evolve, score
from minilearn.models.gep.fitness import EXACT
from minilearn.models.gep.problem import Problem, Workbench

BATCH = 25  # generations
GROWING = 0.4  # the share of the budget over which the limit rises to `max_size`
SMALL_SIZES = (14, 20, 24)  # the limits while exploring, dealt to the islands in turn
LIFETIME = 4  # batches between fresh starts while exploring, and after an exact fit
FOREIGN_SHARE = 0.25  # of a migrant's genes
N_TUNED = 2  # chromosomes of each island, after each batch
TUNING_STEPS = 4
WORK_PER_CALL = 2e8  # symbols × rows in one compiled call, so that Ctrl-C is soon heard


class Island:
    """A population, the best chromosome that it has had of each size, and its own dice."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.rng, self.max_size = (
            problem,
            np.random.default_rng(seed),
            problem.max_size,
        )
        self.front = problem.random_population(problem.max_size + 1, self.rng)
        self.tuned: set[float] = set()  # the costs of chromosomes that tuning has seen
        self.start_afresh()

    def start_afresh(self) -> None:
        """Draw a new population. The front stays."""
        self.population = self.problem.random_population(
            self.problem.model.population_size, self.rng
        )

    def run(self, bench: Workbench, n_generations: int) -> np.ndarray:
        """One batch. Returns the best SCORE of each generation."""
        problem, model = self.problem, self.problem.model
        state = (self.population, self.front, bench.store, bench.judge, self.max_size)
        tournament = int(model.tournament_size) if model.selection == "tournament" else 0
        step = max(1, int(WORK_PER_CALL / (self.population.genes.size * bench.n_rows)))
        history = np.empty(n_generations, SCORE)
        score(*state)
        for start in range(0, n_generations, step):
            check_interrupt()
            part = history[start : start + step]
            evolve(*state, problem.alphabet, problem.rates, tournament, self.rng, part)
        if model.tune_constants:
            self._tune_the_best(bench)
            score(*state)
            history[-1] = self.population.scores[self.population.scores["cost"].argmin()]
        return history

    def _tune_the_best(self, bench: Workbench) -> None:
        genes, numbers, scores = self.population
        costs, places = np.unique(scores["cost"], return_index=True)
        for cost, c in zip(costs[:N_TUNED], places, strict=False):
            if cost not in self.tuned:
                self.tuned.add(cost)
                bench.tune(genes[c], numbers[c], self.max_size, TUNING_STEPS)

    def take_in(self, foreign_genes: IntArray, foreign_numbers: Array) -> None:
        """Replace the worse half by copies of the best, each with a few of these genes instead."""
        genes, numbers, scores = self.population
        order = np.argsort(scores["cost"], kind="stable")
        best, worse = order[0], order[(len(order) + 1) // 2 :]
        is_foreign = self.rng.random((len(worse), genes.shape[1], 1)) < FOREIGN_SHARE
        drawn = self.rng.integers(len(foreign_genes), size=is_foreign.shape[:2])
        genes[worse] = np.where(is_foreign, foreign_genes[drawn], genes[best])
        numbers[worse] = np.where(is_foreign, foreign_numbers[drawn], numbers[best])


def search(
    problem: Problem, rows: IntArray, rng: np.random.Generator, exploring: float, seconds: float
) -> tuple[Population, Array]:
    """The best chromosome of each size, and the RMSE of the best so far after each generation.

    The share `exploring` of the budget goes to the first stage.
    """
    model, started = problem.model, time.monotonic()
    islands = [Island(problem, seed) for seed in rng.integers(2**63, size=model.n_islands)]
    n_threads = min(thread_count(model.n_jobs), len(islands))
    teams = [(Workbench(problem, rows), islands[k::n_threads]) for k in range(n_threads)]
    exact = 1.01 * np.sqrt(EXACT) * problem.y[rows].std()
    history: list[np.ndarray] = []
    exact_batches = 0
    for batch, done in enumerate(progress(range(0, model.generations, BATCH), "GEP")):
        spent = max(done / model.generations, (time.monotonic() - started) / max(seconds, 1e-9))
        if history and (spent >= 1 or exact_batches > LIFETIME):
            break
        if len(islands) > 1 and problem.is_weighted and spent < exploring:
            _explore(islands, batch)
        elif len(islands) > 1:
            _build(islands, teams[0][0], (spent - exploring) / GROWING)
        run_team = partial(_run_team, n_generations=min(BATCH, model.generations - done))
        scores = np.vstack(list(map_in_threads(run_team, teams, n_threads)))
        history.append(np.sort(scores, axis=0)[0])
        exact_batches += exact_batches > 0 or history[-1]["rmse"][-1] <= exact
    return _merged_front(islands), _best_so_far(np.concatenate(history))


def _run_team(team: tuple[Workbench, list[Island]], n_generations: int) -> np.ndarray:
    bench, islands = team
    return np.array([island.run(bench, n_generations) for island in islands])


def _explore(islands: list[Island], batch: int) -> None:
    for k, island in enumerate(islands):
        island.max_size = min(SMALL_SIZES[k % len(SMALL_SIZES)], island.problem.max_size)
        if batch and batch % LIFETIME == 0:
            island.start_afresh()


def _build(islands: list[Island], bench: Workbench, grown: float) -> None:
    largest = bench.problem.max_size - (bench.problem.link == "square")
    rising = SMALL_SIZES[-1] + max(grown, 0) * abs(largest - SMALL_SIZES[-1])
    limit = min(int(rising), largest) if bench.problem.is_weighted else largest
    genes, numbers = [], []
    for donor in (group for island in islands for group in (island.population, island.front)):
        best = donor.scores["cost"].argmin()
        active = bench.active_genes(donor.genes[best], donor.numbers[best], limit)
        genes += list(donor.genes[best, active])
        numbers += list(donor.numbers[best, active])
    for island in islands:
        island.max_size = limit
        if genes:
            island.take_in(np.array(genes), np.array(numbers))


def _merged_front(islands: list[Island]) -> Population:
    fronts = zip(*(island.front for island in islands), strict=True)
    genes, numbers, scores = map(np.stack, fronts)
    best = scores["cost"].argmin(axis=0), np.arange(scores.shape[1])
    return Population(genes[best], numbers[best], scores[best])


def _best_so_far(history: np.ndarray) -> Array:
    is_record = history["cost"] == np.minimum.accumulate(history["cost"])
    return history["rmse"][np.maximum.accumulate(is_record * np.arange(len(history)))]
