"""A tree as text and as an expression. Nothing here recurses, so any depth will do."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from minilearn.core.types import Array
from minilearn.models.trees.tree import Tree

if TYPE_CHECKING:
    from minilearn.formula import Expression

MAX_INDENT = 40  # deeper lines give their depth as a number


def condition_text(name: str, threshold: float, goes_left: bool) -> str:
    """For example "age <= 21"."""
    return f"{name} {'<=' if goes_left else '>'} {threshold:.12g}"


def tree_text(tree: Tree, names: Sequence[str], leaf_texts: Mapping[int, str]) -> str:
    """One line per branch, indented by depth."""
    parents, lines = tree.parent, []
    for node, depth in tree.walk()[1:]:
        indent = "|   " * min(depth - 1, MAX_INDENT) + (f"[{depth}] " if depth > MAX_INDENT else "")
        parent = parents[node]
        name, threshold = names[tree.feature[parent]], tree.threshold[parent]
        condition = condition_text(name, threshold, goes_left=node == tree.left[parent])
        lines.append(f"{indent}{condition}: {leaf_texts.get(node, '')}".rstrip())
    return "\n".join(lines) or leaf_texts[0]


def equation_text(target: str, names: Sequence[str], equation: Array) -> str:
    """For example "y = 2.5 - 0.31 * age", from the intercept followed by the slopes."""
    terms = [
        f" {'-' if slope < 0 else '+'} {abs(slope):.6g} * {name}"
        for name, slope in zip(names, equation[1:], strict=True)
        if slope != 0
    ]
    return f"{target} = {equation[0]:.6g}{''.join(terms)}"


def tree_expression(
    tree: Tree, inputs: Sequence["Expression"], leaves: Mapping[int, "Expression"]
) -> "Expression":
    """Nested conditions on `inputs`, built from the leaves upwards."""
    from minilearn.formula import where

    built = dict(leaves)
    for node, _ in reversed(tree.walk()):
        if node not in built:
            left = int(tree.left[node])
            goes_left = inputs[tree.feature[node]] <= float(tree.threshold[node])
            built[node] = where(goes_left, built[left], built[left + 1])
    return built[0]


def equation_expression(inputs: Sequence["Expression"], equation: Array) -> "Expression":
    """The intercept plus each input times its slope."""
    from minilearn.formula import weighted_sum

    return weighted_sum(equation[1:], inputs, intercept=equation[0])
