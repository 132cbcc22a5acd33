"""Evaluating a gene on all rows, without working out any subtree twice.

A child differs from its parents in a symbol or two, so nearly all of its subtrees have been seen.
Each subtree has a slot, which holds its values on every row, and a serial number. It is recognised
by its root symbol and the serial numbers of its arguments. An unchanged gene therefore costs a few
look-ups, and a mutation costs the nodes between it and the root.
"""

import math
from typing import NamedTuple

import numpy as np

from minilearn.core.compiling import compiled, compiled_sums
from minilearn.core.types import Array, IntArray
from minilearn.formula.intervals import interval
from minilearn.models.gep.arithmetic import apply_to_rows
from minilearn.models.gep.folding import folded_size
from minilearn.models.gep.karva import ARITY, CONSTANT, FIRST_INPUT, decode

TARGET = 0  # this slot holds y
SPARE_SLOTS = 512
DIRECTORY_SIZE = 2**14

NODE = np.dtype(
    [
        ("symbol", int), ("left", float), ("right", float),  # which subtree this is
        ("serial", float),
        ("column", int),  # an input that it depends on
        ("user", int),  # the last chromosome to use it, or 0 if it may be overwritten
        ("mean", float),  # of its values, and NaN if it is invalid
        ("low", float), ("high", float),  # its bounds, by interval arithmetic
        ("size", int), ("kind", int),  # see `folding`
    ]
)  # fmt: skip
CLOCK = np.dtype([("hand", int), ("chromosome", int), ("serial", int)])


class Subtrees(NamedTuple):
    """The training rows, and the subtrees that have been evaluated on them."""

    columns: Array  # inputs × rows
    orders: IntArray  # for each input, the rows sorted by it
    box: Array  # 2 × inputs: where a subtree must be proven finite; 0 × inputs for no proof
    n_genes: int
    head_size: int
    n_constants: int
    values: Array  # slots × rows
    nodes: np.ndarray  # a NODE for each slot
    directory: IntArray  # hash → slot
    clock: np.ndarray  # one CLOCK
    links: IntArray  # room to decode a gene
    slots: IntArray  # the slot of each position of that gene


def new_subtrees(
    X: Array, y: Array, box: Array, n_genes: int, head_size: int, n_constants: int
) -> Subtrees:
    """An empty store, with more slots than one chromosome can fill."""
    most_nodes = 2 * head_size + 1
    nodes = np.zeros(n_genes * most_nodes + SPARE_SLOTS, NODE)
    values = np.empty((len(nodes), len(y)))
    values[TARGET], nodes["mean"][TARGET] = y, y[0] + (y - y[0]).mean()
    nodes["symbol"], nodes["low"], nodes["high"] = -1, np.nan, np.nan
    directory, clock = np.zeros(DIRECTORY_SIZE, np.int32), np.zeros(1, CLOCK)
    links, slots = np.zeros((2, most_nodes), np.int64)
    columns = np.array(X.T, order="C")
    orders = columns.argsort(axis=1, kind="stable").astype(np.uint32)
    return Subtrees(
        columns,
        orders,
        box,
        n_genes,
        head_size,
        n_constants,
        values,
        nodes,
        directory,
        clock,
        links,
        slots,
    )


@compiled
def express(store: Subtrees, genes: IntArray, numbers: Array, roots: IntArray) -> int:
    """Put the slot of each gene's values into `roots`, and count the symbols expressed.

    A gene is invalid, with root −1, if any step is not finite on some row or not proven finite.
    """
    nodes, directory, links, slots = store.nodes, store.directory, store.links, store.slots
    clock = store.clock[0]
    clock["chromosome"] += 1
    n_symbols = 0
    for g in range(len(genes)):
        length = decode(genes[g], store.head_size, store.n_constants, links)
        n_symbols += length
        for i in range(length - 1, -1, -1):
            symbol, a, b = genes[g, i], TARGET, TARGET
            if symbol < CONSTANT:
                a, b = slots[links[i]], slots[links[i] + ARITY[symbol] - 1]
                left, right = nodes[a]["serial"], nodes[b]["serial"]
            else:
                left, right = numbers[g, links[i]], 0.0
            place = spread_out(symbol, left, right, len(directory))
            node = nodes[directory[place]]
            if node["symbol"] != symbol or node["left"] != left or node["right"] != right:
                directory[place] = _free_slot(nodes, clock)
                node = nodes[directory[place]]
                node["symbol"], node["left"], node["right"] = symbol, left, right
                _evaluate(store, directory[place], a, b)
            node["user"], slots[i] = clock["chromosome"], directory[place]
            if math.isnan(node["mean"]):
                slots[0] = -1
                break
        roots[g] = slots[0]
    return n_symbols


@compiled
def spread_out(symbol: int, left: float, right: float, n_places: int) -> int:
    """A hash, from 0 to n_places − 1: the fractional part of a sum of irrational multiples."""
    total = symbol * 0.7320508075688772 + left * 1618.033988749895 + right * 414.21356237309505
    fraction = total - np.floor(total)
    return int(fraction * n_places) if 0 <= fraction < 1 else 0


@compiled
def _free_slot(nodes: np.ndarray, clock: np.void) -> int:
    """Go round the slots like a clock's hand, and take one not used since the hand last passed."""
    while True:
        clock["hand"] = clock["hand"] + 1 if clock["hand"] + 1 < len(nodes) else TARGET + 1
        node = nodes[clock["hand"]]
        if node["user"] == 0:
            clock["serial"] += 1
            node["serial"] = clock["serial"]
            return clock["hand"]
        if node["user"] != clock["chromosome"]:
            node["user"] = 0


@compiled
def _evaluate(store: Subtrees, slot: int, a: int, b: int) -> None:
    """Fill in a new subtree, whose arguments are in slots a and b."""
    node, first, second, out = store.nodes[slot], store.nodes[a], store.nodes[b], store.values[slot]
    symbol, number = node["symbol"], node["left"]
    node["size"], node["kind"] = folded_size(
        symbol, first["size"], first["kind"], second["size"], second["kind"]
    )
    if len(store.box):
        if symbol < CONSTANT:
            p, q = interval(symbol, first["low"], first["high"], second["low"], second["high"])
        elif symbol == CONSTANT:
            p, q = number, number
        else:
            j = symbol - FIRST_INPUT
            p, q = number * store.box[0, j], number * store.box[1, j]
        node["low"], node["high"] = min(p, q), max(p, q)
        if math.isnan(p):
            node["mean"] = math.nan
            return
    if symbol < CONSTANT:
        node["column"] = max(first["column"], second["column"])
        apply_to_rows(symbol, store.values[a], store.values[b], store.orders[node["column"]], out)
    elif symbol == CONSTANT:
        node["column"] = 0
        for row in range(len(out)):
            out[row] = number
    else:
        node["column"] = symbol - FIRST_INPUT
        column = store.columns[node["column"]]
        for row in range(len(out)):
            out[row] = number * column[row]
    node["mean"] = _finite_mean(out)


@compiled_sums
def _finite_mean(values: Array) -> float:
    total = 0.0
    for row in range(len(values)):
        total += values[row]
    return total / len(values) if math.isfinite(total) else math.nan
