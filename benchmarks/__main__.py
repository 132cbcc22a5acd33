"""`python -m benchmarks` runs every benchmark; `python -m benchmarks trees gep` only those."""

import importlib
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import as_markdown

NAMES = sorted(
    file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py")
)

if __name__ == "__main__":
    chosen = sys.argv[1:] or NAMES
    if not set(chosen) <= set(NAMES):
        sys.exit(f"Choose from: {' '.join(NAMES)}")
    if len(chosen) > 1:  # a process each, so that one peer's thread pool cannot slow the next
        runs = [subprocess.run([sys.executable, "-m", "benchmarks", name]) for name in chosen]
        sys.exit(max(run.returncode for run in runs))
    print(f"\n### {chosen[0]}\n")
    module = importlib.import_module(f"benchmarks.bench_{chosen[0]}")
    for line in module.lines() if hasattr(module, "lines") else as_markdown(module.run()):
        print(line, flush=True)
