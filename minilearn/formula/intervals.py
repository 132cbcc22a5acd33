"""Interval arithmetic: where an operator's result lies, given where its arguments lie.

If every step of a formula has finite bounds, the formula has no pole and no undefined point there.
The converse fails: x − x on [0, 1] is bounded by [−1, 1], so 1/(x − x + 0.5) is not proven finite.
The ends are worked out in the same floating-point arithmetic as the values that they bound.
"""

import math

import numpy as np

from minilearn.core.compiling import compiled
from minilearn.formula.operators import OPERATORS

Interval = tuple[float, float]

UNPROVEN = (math.nan, math.nan)
LARGEST_ANGLE = 1e12  # beyond this, rounding hides where in its period an angle lies


def _codes(names: str) -> list[int]:
    return [OPERATORS[name].code for name in names.split()]


ADD, SUB, MUL, DIV, MIN, MAX, FILL, POWER = _codes("add sub mul div min max fill power")
NEG, INV, ABS, SQUARE, CUBE, POW4, POW5 = _codes("neg inv abs square cube pow4 pow5")
SQRT, CBRT, ROOT4, ROOT5 = _codes("sqrt cbrt root4 root5")
EXP, LN, LOG10, LOG1P, LOGSIG = _codes("exp ln log10 log1p logsig")
SIN, COS, TAN, COT, SEC, COSH, TANH, COTH, SECH = _codes("sin cos tan cot sec cosh tanh coth sech")


@compiled
def interval(code: int, low_a: float, high_a: float, low_b: float, high_b: float) -> Interval:
    """Bounds of the operator with this code over a and b, or (NaN, NaN) if not proven finite.

    An operator with one argument ignores b. Conditions and `where` are the job of `bounding`.
    """
    if code in (ADD, SUB, MUL, DIV, MIN, MAX, FILL):
        is_known = low_a <= high_a and low_b <= high_b  # false for NaN
        low, high = _of_two(code, low_a, high_a, low_b, high_b) if is_known else UNPROVEN
    elif not low_a <= high_a:
        low, high = UNPROVEN
    elif code in (SIN, COS, TAN, COT, SEC):
        low, high = _periodic(code, low_a, high_a)
    else:
        low, high = _of_one(code, low_a, high_a, low_b)
    return (low, high) if math.isfinite(low) and math.isfinite(high) else UNPROVEN


@compiled
def _of_two(code: int, low_a: float, high_a: float, low_b: float, high_b: float) -> Interval:
    if code == ADD:
        return low_a + low_b, high_a + high_b
    if code == SUB:
        return low_a - high_b, high_a - low_b
    if code == MIN:
        return min(low_a, low_b), min(high_a, high_b)
    if code == MAX:
        return max(low_a, low_b), max(high_a, high_b)
    if code == FILL:
        return min(low_a, low_b), max(high_a, high_b)
    if code == MUL:
        p, q, r, s = low_a * low_b, low_a * high_b, high_a * low_b, high_a * high_b
    elif low_b <= 0 <= high_b:
        return UNPROVEN
    else:
        p, q, r, s = low_a / low_b, low_a / high_b, high_a / low_b, high_a / high_b
    return min(min(p, q), min(r, s)), max(max(p, q), max(r, s))


@compiled
def _of_one(code: int, low: float, high: float, exponent: float) -> Interval:
    """Each of these only rises or only falls on either side of 0, so its ends bound it."""
    if code in (INV, COTH) and low <= 0 <= high:
        return UNPROVEN
    if code in (ABS, SQUARE, POW4, COSH, SECH) or (code == POWER and exponent % 2 == 0):
        low, high = max(0.0, max(low, -high)), max(-low, high)  # even: take the range of |a|
    p, q = _at(code, low, exponent), _at(code, high, exponent)
    return (p, q) if p <= q else (q, p)


@compiled
def _at(code: int, a: float, exponent: float) -> float:
    """The operator's meaning for one number. Compiled code cannot call the table's functions."""
    if code == NEG:
        return -a
    if code == INV:
        return 1 / a
    if code == ABS:
        return abs(a)
    if code in (SQUARE, CUBE):
        return a * a if code == SQUARE else a * a * a
    if code in (POW4, POW5):
        return (a * a) * (a * a) * (a if code == POW5 else 1.0)
    if code == POWER:
        return np.power(a, exponent)
    if code in (SQRT, ROOT4):
        return np.sqrt(a) if code == SQRT else np.sqrt(np.sqrt(a))
    if code in (CBRT, ROOT5):
        return math.copysign(abs(a) ** (1 / 3 if code == CBRT else 0.2), a)
    if code in (EXP, LOGSIG):
        return np.exp(a) if code == EXP else 1 / (1 + np.exp(-a))
    if code in (LN, LOG10):
        return np.log(a) if code == LN else np.log10(a)
    if code == LOG1P:
        return np.log1p(a)
    if code in (COSH, SECH):
        return np.cosh(a) if code == COSH else 1 / np.cosh(a)
    if code in (TANH, COTH):
        return np.tanh(a) if code == TANH else 1 / np.tanh(a)
    return math.nan


@compiled
def _periodic(code: int, low: float, high: float) -> Interval:
    if code in (SIN, COS):
        peak = math.pi / 2 if code == SIN else 0.0
        p, q = (np.sin(low), np.sin(high)) if code == SIN else (np.cos(low), np.cos(high))
        return (
            -1.0 if _may_hold(low, high, peak + math.pi, 2 * math.pi) else min(p, q),
            1.0 if _may_hold(low, high, peak, 2 * math.pi) else max(p, q),
        )
    if _may_hold(low, high, 0.0 if code == COT else math.pi / 2, math.pi):  # a pole
        return UNPROVEN
    if code == TAN:
        return np.tan(low), np.tan(high)
    if code == COT:
        return 1 / np.tan(high), 1 / np.tan(low)
    p, q = 1 / np.cos(low), 1 / np.cos(high)
    if _may_hold(low, high, 0.0, math.pi):  # sec turns here, at ±1
        return (1.0, max(p, q)) if p > 0 else (min(p, q), -1.0)
    return min(p, q), max(p, q)


@compiled
def _may_hold(low: float, high: float, point: float, period: float) -> bool:
    """Whether point + k·period lies in [low, high] for some whole k, allowing for rounding."""
    slack = max(abs(low), abs(high)) / LARGEST_ANGLE
    return np.ceil((low - slack - point) / period) <= np.floor((high + slack - point) / period)
