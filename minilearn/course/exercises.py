"""A lesson's exercises have one source, which gives its tasks and the student's blank.

A source holds functions with their solutions between marker comments, then the line `CHECKS`,
then the checks. A task is a function that has at least one check.
"""

import importlib.util
import re
from dataclasses import dataclass
from pathlib import Path

from minilearn.core.files import shipped_folder
from minilearn.course.checks import Check, Function, Mistake

FOLDER = "exercises"
PATTERN = "ex[0-9][0-9]_*.py"
CHECKS = "# CHECKS: nothing from here on is handed out."
CHECKS_IMPORT = re.compile(r"\n?^from minilearn\.course\.checks import .*\n", re.MULTILINE)
SOLUTION = re.compile(r"# BEGIN SOLUTION\n.*?# END SOLUTION", re.DOTALL)
PLACEHOLDER = "raise NotImplementedError  # replace this line with your code"


@dataclass(frozen=True)
class Task:
    """One function for the student to write, from the exercise file `source`."""

    source: Path
    solution: Function
    checks: list[Check]
    mistakes: list[Mistake]

    @property
    def name(self) -> str:
        """The function's name."""
        return self.solution.__name__


def exercise_sources() -> list[Path]:
    """Every lesson's exercise file, in the order of the course."""
    return sorted((shipped_folder("tutorials") / FOLDER).glob(PATTERN))


def solved_text(source: Path) -> str:
    """The file as a student with full marks would hand it in: no checks, but the solutions."""
    text = source.read_text(encoding="utf-8")
    return CHECKS_IMPORT.sub("", text[: text.index(CHECKS)]).rstrip() + "\n"


def blank_text(source: Path) -> str:
    """The file as it is handed out."""
    return SOLUTION.sub(PLACEHOLDER, solved_text(source))


def load_tasks(source: Path) -> list[Task]:
    """Run an exercise file, and gather the checks and mistakes of each task."""
    spec = importlib.util.spec_from_file_location(source.stem, source)
    assert spec and spec.loader  # always so for a .py file
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    checks = [item for item in vars(module).values() if isinstance(item, Check)]
    mistakes = [item for item in vars(module).values() if isinstance(item, Mistake)]
    return [
        Task(
            source,
            solution,
            [check for check in checks if check.solution is solution],
            [mistake for mistake in mistakes if mistake.solution is solution],
        )
        for solution in dict.fromkeys(check.solution for check in checks)
    ]
