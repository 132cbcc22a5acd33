"""docs/equations.md lists every numbered equation, and names only what exists."""

import ast
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "equations.md").read_text(encoding="utf-8")


def rows_under(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n#")[0]
    return re.findall(r"^\| (\d+) \|.*\| (.*) \| (.*) \|$", section, re.MULTILINE)


def quoted(cell):
    return re.findall("`(.+?)`", cell)


@pytest.mark.parametrize(("paper", "count", "left_out"), [("Rock", 19, []), ("Concrete", 17, [12])])
def test_every_equation_has_a_function_and_a_test(paper, count, left_out):
    rows = rows_under(paper)
    assert [int(number) for number, _, _ in rows] == list(range(1, count + 1))
    assert [int(n) for n, code, test in rows if not (quoted(code) and quoted(test))] == left_out


@pytest.mark.parametrize("row", rows_under("Rock") + rows_under("Concrete"), ids=lambda row: row[0])
def test_every_name_exists(row):
    _, functions, tests = row
    for name in quoted(functions):
        assert callable(resolve_name(f"minilearn.{name}"))
    for test in quoted(tests):
        file, name = test.split("::")
        tree = ast.parse((ROOT / "tests" / file).read_text(encoding="utf-8"))
        assert name in [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
