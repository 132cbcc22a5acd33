"""Holding one function against a task's checks, and finding the most helpful hint."""

import copy
import textwrap
import traceback
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from minilearn.course.checks import Function, Mistake, WrongAnswerError, expect
from minilearn.course.exercises import Task

NOT_STARTED = "Not started."
LONGEST_ERROR = 300  # characters


class LibraryCallError(Exception):
    """A student's function leant on a library that already holds the answer."""


@dataclass(frozen=True)
class Mark:
    """The share of a task's checks that passed, from 0 to 1, and a hint for each that failed."""

    score: float
    hints: list[str]


class Answer:
    """A student's `function` as a check sees it: it gets copies of arrays, and is remembered."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.last_call: tuple[Any, Any, Any] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Call the student's function."""
        before = copy.deepcopy((args, kwargs))
        copies = [arg.copy() if isinstance(arg, np.ndarray) else arg for arg in args]
        result = self.function(*copies, **kwargs)
        self.last_call = (*before, result)
        return result

    def agrees_with(self, other: Function) -> bool:
        """Whether `other`, given the last call's arguments, returns what the student's did."""
        if self.last_call is not None:
            with suppress(Exception):
                args, kwargs = copy.deepcopy(self.last_call[:2])
                expect(self.last_call[2], other(*args, **kwargs))
                return True
        return False


def mark(task: Task, function: Function, seed: int | None = None) -> Mark:
    """Run every check of `task` on `function`. Without a seed the inputs are new each time."""
    rng = np.random.default_rng(seed)
    failures: list[tuple[str, str]] = []
    for check in task.checks:
        answer = Answer(function)
        try:
            check.function(answer, rng)
        except NotImplementedError as error:
            return Mark(0.0, [_unfinished(task, error)])
        except LibraryCallError as error:
            return Mark(0.0, [str(error)])
        except WrongAnswerError as error:
            failures.append((str(error), (_recognise(task, answer) or check).hint))
        except (Exception, SystemExit) as error:
            failures.append((describe(error, task), check.hint))
    what_happened = {hint: what for what, hint in failures}  # each hint once
    hints = [f"{what} Hint: {hint}" for hint, what in what_happened.items()]
    return Mark(1 - len(failures) / len(task.checks), hints)


def describe(error: BaseException, task: Task) -> str:
    """An error in one sentence, with the line of the student's file where it arose."""
    files_and_lines = [
        (Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)
    ]
    source = task.source  # the student's file has its name, but lies elsewhere
    lines = [line for file, line in files_and_lines if file.name == source.name and file != source]
    place = f" on line {lines[-1]}" if lines else ""
    message = textwrap.shorten(str(error)[: 10 * LONGEST_ERROR], LONGEST_ERROR).rstrip(".")
    return f"{type(error).__name__}{place}{': ' if message else ''}{message}."


def _unfinished(task: Task, error: NotImplementedError) -> str:
    name = traceback.extract_tb(error.__traceback__)[-1].name
    return NOT_STARTED if name == task.name else f"It calls {name}, which is not written yet."


def _recognise(task: Task, answer: Answer) -> Mistake | None:
    """The known mistake that explains the student's last result, if there is one."""
    if answer.agrees_with(task.solution):
        return None
    return next((known for known in task.mistakes if answer.agrees_with(known.function)), None)
