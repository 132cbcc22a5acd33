"""The process that runs a student's code: it marks one task, and writes the mark to a file.

    python -m minilearn.course.worker SOURCE TASK SUBMISSION RESULT SECONDS

This contains accidents. It is no defence against a student who sets out to do harm.
"""

import ast
import faulthandler
import json
import os
import sys
from dataclasses import asdict
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from minilearn.course.exercises import Task, load_tasks
from minilearn.course.marking import LibraryCallError, Mark, describe, mark

OFF_LIMITS = ("minilearn", "sklearn")


class StandIn(ModuleType):
    """Takes the place of a library, or of any name in it. Importing is harmless; a call fails."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return StandIn(f"{self.__name__}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        """Refuse."""
        raise LibraryCallError(f"It calls {self.__name__}. Write this one yourself, with NumPy.")


class StandInImporter:
    """Answers every import from a library that is off limits with a `StandIn`."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        """Claim the module if it is off limits."""
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if _is_off_limits(name) else None

    def create_module(self, spec: ModuleSpec) -> StandIn:
        """Make the stand-in."""
        return StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A stand-in has no code to run."""


def mark_file(task: Task, submission: Path) -> Mark:
    """Load the student's file, and mark one of its functions."""
    try:
        statements = ast.parse(submission.read_bytes(), str(submission)).body
    except SyntaxError as error:
        return Mark(0.0, [f"Python cannot read line {error.lineno or 1}: {error.msg}."])
    module = sys.modules[submission.stem] = ModuleType(submission.stem)
    module.__file__ = str(submission)
    errors = []
    for statement in statements:  # one by one, so that a stray line spoils nothing else
        try:
            exec(compile(ast.Module([statement], []), submission, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            errors.append(f"While the file was loading: {describe(error, task)}")

    function = getattr(module, task.name, None)
    missing = Mark(0.0, [f"The file has no function {task.name}. Keep the names as handed out."])
    result = mark(task, function) if callable(function) else missing
    return result if result.score == 1 else Mark(result.score, result.hints + errors[:1])


def main(source: str, name: str, submission: str, result: str, seconds: str) -> None:
    """Mark the task `name`, with the libraries that hold the answer put out of reach."""
    faulthandler.dump_traceback_later(10 * float(seconds), exit=True)  # in case the grader dies
    task = next(task for task in load_tasks(Path(source)) if task.name == name)
    for loaded in list(filter(_is_off_limits, sys.modules)):
        del sys.modules[loaded]
    sys.meta_path.insert(0, StandInImporter())
    sys.path.append(str(Path(submission).parent))  # a student may import their earlier answers
    found = mark_file(task, Path(submission))
    Path(result).write_text(json.dumps(asdict(found)), encoding="utf-8")
    os._exit(0)  # without waiting for any thread that the student left running


def _is_off_limits(module: str) -> bool:
    return module.partition(".")[0] in OFF_LIMITS


if __name__ == "__main__":
    main(*sys.argv[1:])
