"""One function applied to a whole column of rows. Nothing is protected: 1/0 is inf.

The meanings are those of `minilearn.formula.OPERATORS`, whose NumPy calls a kernel cannot make.
"""

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.core.types import Array, IntArray
from minilearn.formula import intervals as op


@compiled
def apply_to_rows(symbol: int, a: Array, b: Array, order: IntArray, out: Array) -> None:
    """out = symbol(a, b). A function of one argument ignores b.

    The common functions have loops of their own, with no branch inside, which lets them use SIMD.
    The rest take the rows in `order`, and are worked out again only when a changes. Lab tables
    repeat their values: in order of age, ln(age) takes a dozen logarithms for a thousand rows.
    """
    rows = range(len(out))
    if symbol == op.ADD or symbol == op.SUB:
        sign = 1.0 if symbol == op.ADD else -1.0
        for i in rows:
            out[i] = a[i] + sign * b[i]
    elif symbol == op.MUL or symbol == op.SQUARE:
        other = b if symbol == op.MUL else a
        for i in rows:
            out[i] = a[i] * other[i]
    elif symbol == op.DIV:
        for i in rows:
            out[i] = a[i] / b[i]
    elif symbol == op.INV:
        for i in rows:
            out[i] = 1 / a[i]
    elif symbol == op.CUBE:
        for i in rows:
            out[i] = a[i] * a[i] * a[i]
    elif symbol == op.POW4 or symbol == op.POW5:
        for i in rows:
            out[i] = (a[i] * a[i]) * (a[i] * a[i]) * (a[i] if symbol == op.POW5 else 1.0)
    elif symbol == op.SQRT:
        for i in rows:
            out[i] = np.sqrt(a[i])
    else:
        argument, value = np.nan, np.nan
        for i in order:
            if a[i] != argument:
                argument, value = a[i], _apply(symbol, a[i])
            out[i] = value
            if not np.isfinite(value):
                break  # one such row makes the gene invalid


@compiled
def _apply(symbol: int, a: float) -> float:
    if symbol == op.LN:
        return np.log(a)
    if symbol == op.EXP:
        return np.exp(a)
    if symbol == op.LOG10:
        return np.log10(a)
    if symbol == op.ROOT4:
        return np.sqrt(np.sqrt(a))
    if symbol == op.CBRT or symbol == op.ROOT5:
        return np.copysign(abs(a) ** (1 / 3 if symbol == op.CBRT else 0.2), a)
    if symbol == op.SIN:
        return np.sin(a)
    if symbol == op.COS or symbol == op.SEC:
        return np.cos(a) if symbol == op.COS else 1 / np.cos(a)
    if symbol == op.TAN or symbol == op.COT:
        return np.tan(a) if symbol == op.TAN else 1 / np.tan(a)
    if symbol == op.COSH or symbol == op.SECH:
        return np.cosh(a) if symbol == op.COSH else 1 / np.cosh(a)
    return np.tanh(a) if symbol == op.TANH else 1 / np.tanh(a)
