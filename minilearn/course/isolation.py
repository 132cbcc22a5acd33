"""Giving each task a process and a time limit of its own, so that one accident costs one mark."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from minilearn.core.threads import check_interrupt
from minilearn.course.exercises import Task
from minilearn.course.marking import Mark

TIME_LIMIT = 20.0  # seconds for one task; a right answer needs a few at most


def mark_in_own_process(task: Task, submission: Path, seconds: float = TIME_LIMIT) -> Mark:
    """Mark a task in a new Python, with an empty working folder, no keyboard and no screen."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        result = Path(scratch) / "mark.json"
        arguments = (task.source, task.name, submission.resolve(), result, seconds)
        command = [sys.executable, "-m", "minilearn.course.worker", *map(str, arguments)]
        if not _finishes(command, scratch, seconds):
            return Mark(0.0, [f"Stopped after {seconds:g} s. Hint: look for an endless loop."])
        try:
            return Mark(**json.loads(result.read_text(encoding="utf-8")))
        except (FileNotFoundError, ValueError):
            return Mark(0.0, ["Python itself stopped. Hint: run the file yourself to see why."])


def _finishes(command: list[str], folder: str, seconds: float) -> bool:
    nothing, deadline = subprocess.DEVNULL, time.monotonic() + seconds
    with subprocess.Popen(
        command, cwd=folder, env=_environment(folder), stdin=nothing, stdout=nothing, stderr=nothing
    ) as process:
        try:
            while process.poll() is None and time.monotonic() < deadline:
                check_interrupt()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.02)
            return process.poll() is not None
        finally:
            process.kill()


def _environment(scratch: str) -> dict[str, str]:
    search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, search_path)),  # the grader's own minilearn
        "PYTHONUTF8": "1",  # print("σ") must not fail on Windows
        "PYTHONDONTWRITEBYTECODE": "1",  # this and the next keep the student's folder as it was
        "NUMBA_CACHE_DIR": scratch,
        "NUMBA_DISABLE_JIT": "0",  # some checks ask whether a loop compiles
        "MPLBACKEND": "Agg",  # plt.show() must not wait for a click
        "OPENBLAS_NUM_THREADS": "1",  # the other cores are marking too
    }
