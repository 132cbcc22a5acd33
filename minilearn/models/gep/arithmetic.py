"""One function applied to a whole column of rows. Nothing is protected: 1/0 is inf."""

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.core.types import Array
from minilearn.formula import intervals as op


@compiled
def apply_to_rows(symbol: int, a: Array, b: Array, out: Array) -> None:
    """out = symbol(a, b). A function of one argument ignores b.

    Each has a loop of its own, with no branch inside it, so that it can use SIMD.
    """
    rows = range(len(out))
    if symbol == op.ADD:
        for i in rows:
            out[i] = a[i] + b[i]
    elif symbol == op.SUB:
        for i in rows:
            out[i] = a[i] - b[i]
    elif symbol == op.MUL:
        for i in rows:
            out[i] = a[i] * b[i]
    elif symbol == op.DIV:
        for i in rows:
            out[i] = a[i] / b[i]
    elif symbol == op.SQUARE:
        for i in rows:
            out[i] = a[i] * a[i]
    elif symbol == op.SQRT:
        for i in rows:
            out[i] = np.sqrt(a[i])
    elif symbol == op.LN:
        for i in rows:
            out[i] = np.log(a[i])
    elif symbol == op.EXP:
        for i in rows:
            out[i] = np.exp(a[i])
    else:
        for i in rows:
            out[i] = op._at(symbol, a[i], 0.0)
