import os
import subprocess
import sys
from pathlib import Path

import pytest

import minilearn

pytestmark = pytest.mark.slow

CALLER = """
from minilearn.core.compiling import compiled
from callee import answer

@compiled
def ask():
    return answer()

print(ask(), sum(ask.stats.cache_hits.values()))
"""
CALLEE = "from minilearn.core.compiling import compiled\n@compiled\ndef answer():\n    return {}\n"


def run(folder, answer, cache):
    """Prints the kernel's answer, and whether it came from the cache."""
    folder.mkdir(exist_ok=True)
    if not (folder / "caller.py").exists():
        (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(answer))
    env = os.environ | {
        "NUMBA_CACHE_DIR": str(cache),
        "PYTHONPATH": str(Path(minilearn.__file__).parents[1]),
    }
    command = [sys.executable, "-B", str(folder / "caller.py")]
    return subprocess.run(
        command, env=env, capture_output=True, text=True, check=True
    ).stdout.split()


def test_an_edited_callee_in_another_file_is_never_stale(tmp_path):
    assert run(tmp_path / "code", 1, tmp_path / "cache") == ["1", "0"]
    assert run(tmp_path / "code", 1, tmp_path / "cache") == ["1", "1"]
    assert run(tmp_path / "code", 2, tmp_path / "cache") == ["2", "0"]


def test_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "blocked").write_text("a file, so nothing can be made below it")
    assert run(tmp_path / "code", 7, tmp_path / "blocked" / "cache") == ["7", "0"]
    assert sorted(file.name for file in (tmp_path / "code").iterdir()) == ["callee.py", "caller.py"]
