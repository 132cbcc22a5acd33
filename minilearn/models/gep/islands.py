"""Several populations, run in batches of generations, that trade genes between batches.

One population soon fills with copies of its best chromosome, and piles up terms around whatever it
found first. So, with least-squares weights and more than one island, the search has two stages:

    explore   each island looks for a small formula, and starts afresh every few batches
    build     the limit on size rises, and islands take in genes from the best formulas so far
"""

import time
from dataclasses import dataclass

import numpy as np

from minilearn.core.progress import progress
from minilearn.core.threads import check_interrupt, map_in_threads, thread_count
from minilearn.core.types import IntArray
from minilearn.models.gep.evolution import SCORE, Population, evolve, score
from minilearn.models.gep.fitness import EXACT
from minilearn.models.gep.problem import Problem, Workbench

BATCH = 25  # generations
EXPLORING = 0.4  # the share of the generations spent on small formulas
GROWING = 0.3  # and then on raising the limit to `max_size`
RESTART = 4  # batches between fresh starts, while exploring
SMALL_SIZES = (14, 18, 24)  # the limits while exploring, dealt to the islands in turn
FOREIGN_SHARE = 0.25  # of a migrant's genes
TUNING_STEPS = 4
N_TUNED = 1
N_TUNED_E = 3
WORK_PER_CALL = 2e8  # nodes × rows that one compiled call may face, so that Ctrl-C is heard


@dataclass
class Island:
    """A population, the best chromosome that it has had of each size, and its own dice."""

    population: Population
    front: Population
    rng: np.random.Generator
    max_size: int
    last_tuned: float = np.nan  # the cost of the last chromosome that was tuned

    def run(self, bench: Workbench, rates: np.void, n_generations: int, nt: int) -> np.ndarray:
        """One batch. Returns the best SCORE of each generation."""
        model, alphabet = bench.problem.model, bench.problem.alphabet
        state = (
            self.population,
            self.front,
            bench.store,
            bench.judge,
            self.max_size,
        )
        tournament = int(model.tournament_size) if model.selection == "tournament" else 0
        work = self.population.genes.size * bench.store.values.shape[1]
        step = max(1, int(WORK_PER_CALL / work))
        history = np.empty(n_generations, SCORE)
        score(*state)
        for start in range(0, n_generations, step):
            check_interrupt()
            evolve(*state, alphabet, rates, tournament, self.rng, history[start : start + step])
        if model.tune_constants:
            genes, numbers, scores = self.population
            for c in np.unique(scores["cost"], return_index=True)[1][:nt]:
                if scores["cost"][c] != self.last_tuned:
                    bench.tune(genes[c], numbers[c], self.max_size, TUNING_STEPS)
            self.last_tuned = scores["cost"].min()
            score(*state)
            history[-1] = scores[scores["cost"].argmin()]
        return history

    def take_in(self, genes: IntArray, numbers: np.ndarray) -> None:
        """Replace the worse half by copies of the best, each with some of these genes instead."""
        population = self.population
        order = np.argsort(population.scores["cost"], kind="stable")
        worse = order[(len(order) + 1) // 2 :]
        is_foreign = self.rng.random((len(worse), population.genes.shape[1], 1)) < FOREIGN_SHARE
        drawn = self.rng.integers(len(genes), size=is_foreign.shape[:2])
        population.genes[worse] = np.where(is_foreign, genes[drawn], population.genes[order[0]])
        population.numbers[worse] = np.where(
            is_foreign, numbers[drawn], population.numbers[order[0]]
        )


def search(
    problem: Problem, rows: IntArray, rates: np.void, rng: np.random.Generator
) -> tuple[Population, np.ndarray]:
    """The best chromosome of each size, and the best SCORE so far after each generation."""
    model, started = problem.model, time.monotonic()
    islands = [
        Island(
            problem.random_population(model.population_size, dice),
            problem.random_population(problem.max_size + 1, dice),
            dice,
            problem.max_size,
        )
        for dice in map(np.random.default_rng, rng.integers(2**63, size=model.n_islands))
    ]
    n_threads = min(thread_count(model.n_jobs), len(islands))
    benches = [Workbench(problem, rows) for _ in range(n_threads)]
    exact = 1.01 * np.sqrt(EXACT) * problem.y[rows].std()
    histories = []
    exact_for = 0
    for batch, done in enumerate(progress(range(0, model.generations, BATCH), "GEP")):
        share = done / model.generations
        if model.time_limit is not None:
            share = max(share, (time.monotonic() - started) / model.time_limit)
        if histories and share >= 1:
            break
        if len(islands) > 1:
            _prepare(islands, benches[0], batch, share)
        n = min(BATCH, model.generations - done)

        def run_share(thread: int, n: int = n) -> list[np.ndarray]:
            return [
                island.run(benches[thread], rates, n, N_TUNED_E if share < EXPLORING else N_TUNED)
                for island in islands[thread::n_threads]
            ]

        shares = list(map_in_threads(run_share, range(n_threads), n_threads))
        histories.append(np.sort(np.vstack(sum(shares, [])), axis=0)[0])
        exact_for += histories[-1]["rmse"][-1] <= exact
        if exact_for > RESTART:
            break
    history = np.concatenate(histories)
    is_record = history["cost"] == np.minimum.accumulate(history["cost"])
    return _merged_front(islands), history[
        np.maximum.accumulate(is_record * np.arange(len(history)))
    ]


def _prepare(islands: list[Island], bench: Workbench, batch: int, share: float) -> None:
    """Before a batch: set the limits on size, and start afresh or trade genes."""
    problem = bench.problem
    if problem.is_weighted and share < EXPLORING:
        for k, island in enumerate(islands):
            island.max_size = min(SMALL_SIZES[k % len(SMALL_SIZES)], problem.max_size)
            if batch % RESTART == 0:
                island.population = problem.random_population(
                    problem.model.population_size, island.rng
                )
        return
    if problem.is_weighted:
        limit = np.interp(
            share, [EXPLORING, EXPLORING + GROWING], [SMALL_SIZES[-1], problem.max_size]
        )
        for island in islands:
            island.max_size = min(int(limit), problem.max_size)
    genes, numbers = [], []
    for island in islands:
        for donor in (island.population, island.front):
            c = donor.scores["cost"].argmin()
            active = bench.active_genes(donor.genes[c], donor.numbers[c], island.max_size)
            genes += list(donor.genes[c, active])
            numbers += list(donor.numbers[c, active])
    for island in islands if genes else ():
        island.take_in(np.array(genes), np.array(numbers))


def _merged_front(islands: list[Island]) -> Population:
    genes, numbers, scores = (
        np.stack(arrays) for arrays in zip(*(i.front for i in islands), strict=True)
    )
    best = scores["cost"].argmin(axis=0), np.arange(scores.shape[1])
    return Population(genes[best], numbers[best], scores[best])
