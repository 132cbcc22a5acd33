"""Giving each task a process and a time limit of its own, so that one accident costs one mark."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from minilearn.core.progress import progress
from minilearn.core.threads import thread_count
from minilearn.course.exercises import Task
from minilearn.course.marking import Mark

TIME_LIMIT = 20.0  # seconds for one task; a right answer needs a few at most
NAP = 0.01  # seconds between looks at the processes

Job = tuple[Task, Path]  # a task, and the student's file


def mark_in_own_processes(jobs: Sequence[Job], seconds: float = TIME_LIMIT) -> list[Mark]:
    """A mark for each job, with a process running on each core. Ctrl-C ends them all."""
    waiting, n_cores = deque(enumerate(jobs)), thread_count(None)
    running: dict[int, _Attempt] = {}
    marks = {}
    try:
        for _ in progress(jobs, "Grading"):
            while waiting and len(running) < n_cores:
                number, (task, submission) = waiting.popleft()
                running[number] = _Attempt(task, submission, seconds)
            number = _next_to_end(running)
            marks[number] = running[number].mark()
            running.pop(number).close()
    finally:
        for attempt in running.values():
            attempt.close()
    return [marks[number] for number in range(len(jobs))]


class _Attempt:
    """A new Python that marks one task, with an empty working folder, no keyboard and no screen."""

    def __init__(self, task: Task, submission: Path, seconds: float) -> None:
        self.seconds, self.waited = seconds, 0.0
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.result = Path(self.scratch.name) / "mark.json"
        arguments = (task.source, task.name, submission.resolve(), self.result, seconds)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "minilearn.course.worker", *map(str, arguments)],
            cwd=self.scratch.name,
            env=_environment(self.scratch.name),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def mark(self) -> Mark:
        if self.process.poll() is None:
            return Mark(0.0, [f"Stopped after {self.seconds:g} s. Hint: look for an endless loop."])
        try:
            return Mark(**json.loads(self.result.read_text(encoding="utf-8")))
        except (FileNotFoundError, ValueError):
            return Mark(0.0, ["Python itself stopped. Hint: run the file yourself to see why."])

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.scratch.cleanup()


def _next_to_end(running: dict[int, _Attempt]) -> int:
    """Time is counted in naps, so that a computer that goes to sleep costs nobody a mark."""
    while True:
        for number, attempt in running.items():
            if attempt.process.poll() is not None or attempt.waited >= attempt.seconds:
                return number
        time.sleep(NAP)
        for attempt in running.values():
            attempt.waited += NAP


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
