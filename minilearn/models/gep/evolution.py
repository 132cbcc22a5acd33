"""The generation loop: select parents, vary their copies, score them, and keep the best."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from minilearn.core.compiling import compiled
from minilearn.core.types import Array, IntArray
from minilearn.models.gep.fitness import WEIGHTED, Judge, linked_rmse, weigh_genes
from minilearn.models.gep.subtrees import Subtrees, express
from minilearn.models.gep.variation import Alphabet, draw, mate, mutate, rearrange

SCORE = np.dtype([("cost", float), ("rmse", float), ("size", int)])


class Population(NamedTuple):
    """Chromosomes along the first axis of each array."""

    genes: IntArray
    numbers: Array
    scores: np.ndarray  # a SCORE for each


@compiled
def evolve(
    population: Population,
    front: Population,
    store: Subtrees,
    judge: Judge,
    max_size: int,
    alphabet: Alphabet,
    rates: np.void,
    tournament_size: int,
    rng: Generator,
    history: np.ndarray,
) -> None:
    """Run one generation for each entry of `history`, which receives the best SCORE."""
    genes, numbers, scores = population
    before = Population(np.empty_like(genes), np.empty_like(numbers), scores)
    parents = np.empty(len(genes), dtype=np.int64)
    for generation in range(len(history)):
        if tournament_size:
            hold_tournaments(scores["cost"], tournament_size, rng, parents)
        else:
            spin_roulette(scores["cost"], rng, parents)
        parents[0] = fittest(scores["cost"])  # elitism: place 0 is never varied
        for c in range(len(genes)):
            _copy(population, c, before, c)
        for c in range(len(genes)):
            _copy(before, parents[c], population, c)
        mutate(genes[1:], numbers[1:], alphabet, rates, rng)
        rearrange(genes[1:], numbers[1:], alphabet.head_size, rates, rng)
        mate(genes[1:], numbers[1:], rates, rng)
        score(population, front, store, judge, max_size)
        history[generation] = scores[fittest(scores["cost"])]


@compiled
def score(
    population: Population, front: Population, store: Subtrees, judge: Judge, max_size: int
) -> None:
    """Fill in the scores. `front` keeps, at place s, the best chromosome yet of size s."""
    genes, numbers, scores = population
    n_genes = genes.shape[1]
    roots, total = np.empty(n_genes, dtype=np.int64), np.empty(store.values.shape[1])
    for c in range(len(genes)):
        size = express(store, genes[c], numbers[c], roots) + n_genes - 1
        if judge.linking == WEIGHTED:
            cost, rmse, size = weigh_genes(store.values, store.nodes, roots, judge, max_size)
        else:
            rmse = linked_rmse(store.values, roots, judge.linking, total)
            cost = rmse * math.exp(judge.charge * size)
        if size > max_size or not cost < math.inf:
            cost = math.inf
        scores[c]["cost"], scores[c]["rmse"], scores[c]["size"] = cost, rmse, size
        if cost < math.inf and cost < front.scores[size]["cost"]:
            front.scores[size] = scores[c]
            _copy(population, c, front, size)


@compiled
def _copy(source: Population, c: int, destination: Population, place: int) -> None:
    """Copy one chromosome. Loops compile far sooner than slice assignment."""
    for g in range(source.genes.shape[1]):
        for i in range(source.genes.shape[2]):
            destination.genes[place, g, i] = source.genes[c, g, i]
        for i in range(source.numbers.shape[2]):
            destination.numbers[place, g, i] = source.numbers[c, g, i]


@compiled
def fittest(costs: Array) -> int:
    """The place of the lowest cost. Of equals the last wins, so that silent changes spread."""
    best = 0
    for c in range(len(costs)):
        if costs[c] <= costs[best]:
            best = c
    return best


@compiled
def spin_roulette(costs: Array, rng: Generator, chosen: IntArray) -> None:
    """Fill `chosen` with chances in proportion to fitness = 1000 / (1 + cost)."""
    wheel, total = np.empty(len(costs)), 0.0
    for c in range(len(costs)):
        total += 1000 / (1 + costs[c])
        wheel[c] = total
    for k in range(len(chosen)):
        ball, low, high = rng.random() * total, 0, len(costs) - 1
        while low < high:  # bisect for the first sector that ends beyond the ball
            middle = (low + high) // 2
            low, high = (low, middle) if wheel[middle] > ball else (middle + 1, high)
        chosen[k] = low if total > 0 else k  # if all are invalid, all go on


@compiled
def hold_tournaments(costs: Array, size: int, rng: Generator, chosen: IntArray) -> None:
    """Fill `chosen` with winners: each has the lowest cost of `size` drawn at random."""
    for k in range(len(chosen)):
        chosen[k] = draw(rng, len(costs))
        for _ in range(size - 1):
            rival = draw(rng, len(costs))
            if costs[rival] < costs[chosen[k]]:
                chosen[k] = rival
