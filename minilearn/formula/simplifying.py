"""Folding constants and dropping dead terms, without changing what a formula means.

Brackets are never multiplied out: w·(x − 1e9) is accurate, but w·x − w·1e9 is not. A term that may
be undefined stays, so 0·ln(x) is still NaN at x = −1, as it is in the model.
"""

import math

import numpy as np

from minilearn.formula.expression import Expression, constant, shared_nodes, walk
from minilearn.formula.operators import COMPARISONS, OPERATORS

ALWAYS_DEFINED = {
    *("add", "sub", "mul", "neg", "square", "abs", "min", "max", "fill"),
    *("cbrt", "root5", "sin", "cos", "tanh", "sech", "logsig"),
}
# These can turn a change in the last digit of their argument into a different answer.
TOUCHY = {*COMPARISONS, "sin", "cos", "tan", "cot", "sec"}
SIMILAR_SIZE = 1e3  # constants are summed only if neither is more than this times the other


def simplify(root: Expression) -> Expression:
    """An expression with the same values, and no more nodes."""
    nodes = walk(root)
    shared, touchy = shared_nodes(nodes), _touchy_nodes(nodes)
    rules = _Rules()
    simpler: dict[Expression, Expression] = {}
    for node in nodes:
        result = node
        if node.arguments:
            arguments = [simpler[argument] for argument in node.arguments]
            result = rules.rewrite(node.operator, arguments, may_round=node not in touchy)
        if node in shared:
            rules.keep_whole.add(result)
        simpler[node] = result
    return simpler[root]


def _touchy_nodes(nodes: list[Expression]) -> set[Expression]:
    """The nodes below a TOUCHY operator."""
    touchy: set[Expression] = set()
    for node in reversed(nodes):
        if node.operator in TOUCHY or node in touchy:
            touchy.update(node.arguments)
    return touchy


def _is(node: Expression, number: float) -> bool:
    return node.operator == "constant" and node.value == number


def _same(a: Expression, b: Expression) -> bool:
    return a is b or (not a.arguments and (a.operator, a.value) == (b.operator, b.value))


class _Rules:
    """Rewrites one operator whose arguments are already simple."""

    def __init__(self) -> None:
        self.keep_whole: set[Expression] = set()  # shared nodes: opening one would copy it
        self.risky: set[Expression] = set()  # nodes that are undefined for some inputs

    def rewrite(self, operator: str, arguments: list[Expression], may_round: bool) -> Expression:
        if all([argument.operator == "constant" for argument in arguments]):
            with np.errstate(all="ignore"):
                numbers = [np.float64(argument.value) for argument in arguments]
                return constant(OPERATORS[operator].meaning(*numbers))
        match operator, *arguments:
            case "add" | "sub", a, b:
                return self._sum(operator, a, b, may_round)
            case "mul", a, b:
                return self._product(*((b, a) if b.operator == "constant" else (a, b)), may_round)
            case "neg", a:
                return self._product(constant(-1), a, may_round)
            case "div" | "power", a, b if _is(b, 1):
                return a
            case "where", condition, a, b if condition.operator == "constant":
                return a if condition.value else b
            case "where", _, a, b if _same(a, b):
                return a
            case "and", a, b if "constant" in (a.operator, b.operator):
                decided, other = (a, b) if a.operator == "constant" else (b, a)
                return other if decided.value else decided
            case "fill", a, b if a.operator == "constant":
                return b if math.isnan(a.value) else a
        return self._node(operator, *arguments)

    def _sum(self, operator: str, a: Expression, b: Expression, may_round: bool) -> Expression:
        if _is(b, 0):
            return a
        if _is(a, 0):
            return b if operator == "add" else self._product(constant(-1), b, may_round)
        if operator == "sub" and _same(a, b) and self._is_defined(a):
            return constant(0)
        if self._opens(b, "neg"):  # a + (−b) = a − b
            return self._node("sub" if operator == "add" else "add", a, b.arguments[0])
        if may_round and b.operator == "constant" and self._opens(a, "add", "sub"):
            x, c = a.arguments
            if c.operator == "constant" and _similar(c.value, b.value):  # (x + 2) + 3 = x + 5
                total = _signed(a.operator, c.value) + _signed(operator, b.value)
                return self._node("add", x, constant(total)) if total else x
        return self._node(operator, a, b)

    def _product(self, a: Expression, b: Expression, may_round: bool) -> Expression:
        """a·b, where a constant factor, if there is one, comes first."""
        if may_round and self._opens(b, "inv"):  # a·(1/b) = a/b
            return self._node("div", a, b.arguments[0])
        if a.operator != "constant":
            return self._node("mul", a, b)
        factor = a.value
        if factor == 0 and self._is_defined(b):
            return a
        if self._opens(b, "neg"):
            factor, b = -factor, b.arguments[0]
        elif self._opens(b, "mul", "div") and b.arguments[0].operator == "constant":
            merged = factor * b.arguments[0].value  # 2·(3·x) = 6·x and 2·(3/x) = 6/x
            if (may_round or abs(factor) == 1) and 1e-100 < abs(merged) < 1e100:
                if b.operator == "div":
                    return self._node("div", constant(merged), b.arguments[1])
                factor, b = merged, b.arguments[1]
        if abs(factor) == 1:
            return b if factor == 1 else self._node("neg", b)
        return self._node("mul", constant(factor), b)

    def _node(self, operator: str, *arguments: Expression) -> Expression:
        node = Expression(operator, arguments)
        if operator not in ALWAYS_DEFINED or not all(map(self._is_defined, arguments)):
            self.risky.add(node)
        return node

    def _is_defined(self, node: Expression) -> bool:
        return math.isfinite(node.value) if node.operator == "constant" else node not in self.risky

    def _opens(self, node: Expression, *operators: str) -> bool:
        return node.operator in operators and node not in self.keep_whole


def _signed(operator: str, value: float) -> float:
    return value if operator == "add" else -value


def _similar(a: float, b: float) -> bool:
    return max(abs(a), abs(b)) < SIMILAR_SIZE * min(abs(a), abs(b))
