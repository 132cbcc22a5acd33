"""Genes, and how Karva notation turns one into a tree (Ferreira 2001, 2002).

A gene is a row of integers in three parts, with an array of constants beside it:

    head   h symbols of any kind
    tail   t = h·(a − 1) + 1 terminals, where a is the largest arity
    Dc     t indices into the array of constants

The tree is read breadth first: symbol 0 is the root, and each function in turn takes the next
unused symbols as its arguments. The tail is just long enough to complete any head, so every gene
is a tree. What is left over is silent.

After its constants, a gene's array ends with one factor for each input. These stay at 1 in classic
GEP. The default search tunes them, so that `+ a b` can mean a + 0.7·b.
"""

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.core.types import Array, IntArray
from minilearn.formula import OPERATORS, Expression, apply, constant, variable

# The functions of Shah et al. 2022, Table 2: the paper's name, and the operator's in a formula.
FUNCTIONS = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "Inv": "inv",
    "X2": "square", "X3": "cube", "X4": "pow4", "X5": "pow5",
    "Sqrt": "sqrt", "3Rt": "cbrt", "4Rt": "root4", "5Rt": "root5",
    "Exp": "exp", "Ln": "ln", "Log": "log10",
    "Sin": "sin", "Cos": "cos", "Tan": "tan", "Cot": "cot", "Sec": "sec",
    "Cosh": "cosh", "Tanh": "tanh", "Coth": "coth", "Sech": "sech",
}  # fmt: skip
FUNCTION_SYMBOLS = {name: OPERATORS[operator].code for name, operator in FUNCTIONS.items()}
FUNCTION_SYMBOLS |= {operator: OPERATORS[operator].code for operator in FUNCTIONS.values()}

# A symbol is an operator's code, or CONSTANT (Ferreira's "?"), or FIRST_INPUT + a column.
CONSTANT = len(OPERATORS)
FIRST_INPUT = CONSTANT + 1
OPERATOR_NAMES = list(OPERATORS)
ARITY = np.array([operator.arity for operator in OPERATORS.values()])


def tail_size(head_size: int, largest_arity: int) -> int:
    """t = h·(a − 1) + 1."""
    return head_size * (largest_arity - 1) + 1


@compiled
def decode(gene: IntArray, head_size: int, n_constants: int, links: IntArray) -> int:
    """Read a gene breadth first, and return the number of symbols that it expresses.

    For a function at position i, `links[i]` becomes the position of its first argument; a second
    comes next. For a terminal, it becomes the place of its number in the gene's array: the k-th
    "?" takes Dc[k], and an input takes its factor.
    """
    next_in_dc = (len(gene) + head_size) // 2
    position, next_unused = 0, 1
    while position < next_unused:
        symbol = gene[position]
        if symbol < CONSTANT:
            links[position] = next_unused
            next_unused += ARITY[symbol]
        elif symbol == CONSTANT:
            links[position] = gene[next_in_dc]
            next_in_dc += 1
        else:
            links[position] = n_constants + symbol - FIRST_INPUT
        position += 1
    return next_unused


def gene_tree(gene: IntArray, numbers: Array, head_size: int, n_constants: int) -> Expression:
    """The expression tree of a gene, whose array is `numbers`."""
    links = np.empty(len(gene), dtype=np.int64)
    nodes: dict[int, Expression] = {}
    for position in reversed(range(decode(gene, head_size, n_constants, links))):
        symbol, link = gene[position], links[position]
        if symbol < CONSTANT:
            arguments = [nodes[link + k] for k in range(ARITY[symbol])]
            nodes[position] = apply(OPERATOR_NAMES[symbol], *arguments)
        elif symbol == CONSTANT:
            nodes[position] = constant(numbers[link])
        else:
            x = variable(symbol - FIRST_INPUT)
            nodes[position] = x if numbers[link] == 1 else numbers[link] * x
    return nodes[0]
