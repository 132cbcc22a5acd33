"""Exercises for lesson 9: gene expression programming.

Replace each `raise NotImplementedError` with your code, using NumPy and not minilearn. Then, in
the course folder, run:  minilearn grade exercises/ex09_gep.py
"""

import numpy as np

from minilearn.course.checks import check, expect, mistake, require

# Q is the square root. Any other symbol is a terminal, which takes no arguments.
ARITY = {"+": 2, "-": 2, "*": 2, "/": 2, "Q": 1}


def levels(gene):
    """The rows of a gene's tree, from the root down, as a list of strings.

    For example, "Q*+-abcdaab" gives ["Q", "*", "+-", "abcd"]. The silent symbols are left out.
    """
    # BEGIN SOLUTION
    rows, width = [], 1
    while width:
        rows.append(gene[:width])
        gene, width = gene[width:], sum(ARITY.get(symbol, 0) for symbol in rows[-1])
    return rows
    # END SOLUTION


def encode(tree):
    """The reverse of decoding: return the string of symbols that expresses a tree.

    A tree is a terminal such as "a", or a tuple of a function and its arguments, which are trees.
    For example, (a + b)·√c is ("*", ("+", "a", "b"), ("Q", "c")), and gives "*+Qabc".
    Keep a list of the trees that are waiting their turn.
    """
    # BEGIN SOLUTION
    waiting = [tree]
    for node in waiting:  # the list grows as it is read
        waiting.extend(node[1:])
    return "".join(node[0] for node in waiting)
    # END SOLUTION


def transpose(gene, head_size, start, stop, to):
    """Ferreira's IS transposition: insert a copy of gene[start:stop] at position `to` of the head.

    The later symbols of the head move to the right, and any that no longer fit in it are lost.
    The tail does not change, so the result is a valid gene of the same length. Return it.
    """
    # BEGIN SOLUTION
    head = gene[:to] + gene[start:stop] + gene[to:head_size]
    return head[:head_size] + gene[head_size:]
    # END SOLUTION


def tight_bounds(bound, low, high, n_pieces):
    """Bound a formula of one input more tightly, by cutting its range into equal pieces.

    Interval arithmetic is too cautious when an input appears twice, but less so on a narrow range.
    `bound(a, b)` returns the formula's (lowest, highest) for an input from a to b, or (NaN, NaN) if
    it cannot prove it finite there. Call it on each of `n_pieces` pieces of low to high. Return
    (lowest, highest) for the whole range, or (NaN, NaN) if any one piece is unproven.
    """
    # BEGIN SOLUTION
    edges = np.linspace(low, high, n_pieces + 1)
    pieces = np.array([bound(a, b) for a, b in zip(edges[:-1], edges[1:], strict=True)])
    return pieces[:, 0].min(), pieces[:, 1].max()  # NumPy's min and max pass a NaN on
    # END SOLUTION


# CHECKS: nothing from here on is handed out.


def random_gene(rng, head_size, head_symbols):
    head = rng.choice(list(head_symbols), head_size)
    return "".join([*head, *rng.choice(list("abcd"), head_size + 1)])


@check(levels)
def genes_with_nothing_silent(answer, rng):
    """The first row is one symbol. Each later row has one for every argument of the row above."""
    for head_size in (2, 4, 7):
        gene = random_gene(rng, head_size, "+-*/")
        expect(answer(gene), levels(gene))


@check(levels)
def any_genes(answer, rng):
    """Q takes one argument and a terminal none. Stop after a row that holds only terminals."""
    for _ in range(20):
        gene = random_gene(rng, 8, "+-*/QQab")
        expect(answer(gene), levels(gene))


def random_tree(rng, depth, symbols):
    symbol = str(rng.choice(list(symbols if depth else "abcd")))
    arguments = [random_tree(rng, depth - 1, symbols) for _ in range(ARITY.get(symbol, 0))]
    return (symbol, *arguments) if arguments else symbol


@check(encode)
def one_function(answer, rng):
    """The function comes first, and then its arguments from left to right, all in one string."""
    for _ in range(10):
        tree = random_tree(rng, 1, "+-*/Q")
        expect(answer(tree), encode(tree))


@check(encode)
def deep_trees(answer, rng):
    """Take trees from the front of your list, and add their arguments to its end."""
    for symbols in ["+-*/"] + 10 * ["+-*/Qa"]:
        tree = random_tree(rng, 3, symbols)
        expect(answer(tree), encode(tree))


@mistake(encode)
def reads_depth_first(tree):
    """You followed each branch to its end. A gene is read row by row, like the lines of a page."""
    return tree[0] + "".join(reads_depth_first.function(argument) for argument in tree[1:])


def transposition(rng):
    start = int(rng.integers(12))
    stop, to = start + int(rng.integers(1, 4)), int(rng.integers(1, 7))
    return random_gene(rng, 7, "+-*/Q"), 7, start, stop, to


@check(transpose)
def the_tail_is_safe(answer, rng):
    """Build the new head, trim it to head_size symbols, and then add the old tail."""
    for _ in range(10):
        gene, *settings = transposition(rng)
        child = answer(gene, *settings)
        require(isinstance(child, str) and child[7:] == gene[7:], "The tail has changed.")


@check(transpose)
def the_head_makes_room(answer, rng):
    """The new head is the old one up to `to`, then the copy, then the rest of the old one."""
    for _ in range(10):
        case = transposition(rng)
        expect(answer(*case), transpose(*case))


@mistake(transpose)
def pushes_into_the_tail(gene, head_size, start, stop, to):
    """You trimmed the gene, not the head. A function pushed into the tail may lack arguments."""
    return (gene[:to] + gene[start:stop] + gene[to:])[: len(gene)]


@check(tight_bounds)
def a_safe_formula(answer, rng):
    """n pieces have n + 1 edges. Take the least of the lows, and the greatest of the highs."""
    top = rng.uniform(8, 12)

    def bound(a, b):  # of x·(top − x)
        return a * (top - b), b * (top - a)

    case = bound, rng.uniform(1, 2), rng.uniform(6, 7), int(rng.integers(3, 20))
    expect(answer(*case), tight_bounds(*case))


@check(tight_bounds)
def a_pole(answer, rng):
    """One unproven piece spoils the proof. Python's min and max may skip a NaN; NumPy's do not."""
    pole = rng.uniform(3, 7)

    def bound(a, b):  # of 1 / (x − pole) + x − x
        if a <= pole <= b:
            return np.nan, np.nan
        return 1 / (b - pole) + a - b, 1 / (a - pole) + b - a

    expect(answer(bound, 0, 10, 8), (np.nan, np.nan))
    expect(answer(bound, 0, 2, 8), tight_bounds(bound, 0, 2, 8))


@mistake(tight_bounds)
def skips_the_unproven_piece(bound, low, high, n_pieces):
    """A piece gave NaN, and your min and max passed over it. Use np.min and np.max."""
    edges = np.linspace(low, high, n_pieces + 1)
    lows, highs = np.transpose(list(map(bound, edges[:-1], edges[1:])))
    return np.nanmin(lows), np.nanmax(highs)


@mistake(tight_bounds)
def tries_only_the_edges(bound, low, high, n_pieces):
    """You tried single points. A pole can hide between any two, so bound each whole piece."""
    values = [bound(x, x)[0] for x in np.linspace(low, high, n_pieces + 1)]
    return min(values), max(values)
