"""Running Weka as a peer. It needs a JDK, and the path of weka.jar in the variable WEKA_JAR."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from minilearn.core.types import Array

M5P = "weka.classifiers.trees.M5P"
M5RULES = "weka.classifiers.rules.M5Rules"
FOREST = "weka.classifiers.trees.RandomForest"

JAR = os.environ.get("WEKA_JAR")
NO_JAR = "WEKA_JAR is not set to the path of weka.jar"


@dataclass(frozen=True)
class Job:
    """Fit `model` on the first `n_train` rows, again and again for `seconds`; predict the rest.

    The target is the table's last column.
    """

    table: pd.DataFrame
    n_train: int
    model: str
    options: str = ""
    seconds: float = 0.0


def run_weka(jobs: list[Job]) -> list[tuple[float, Array]]:
    """For each job, the seconds that one fit takes and the predictions."""
    runner = Path(__file__).with_name("WekaRunner.java")
    command = ["java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-cp", JAR, runner]
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for number, job in enumerate(jobs):
            train, test = (Path(folder, f"{number}-{part}.arff") for part in ("train", "test"))
            train.write_text(_arff(job.table[: job.n_train]), encoding="utf-8")
            test.write_text(_arff(job.table[job.n_train :]), encoding="utf-8")
            lines.append(f"{train}\t{test}\t{job.seconds}\t{job.model}\t{job.options}\n")
        output = subprocess.check_output(
            command, input="".join(lines), encoding="utf-8", env={**os.environ, "WEKA_HOME": folder}
        )
    answers = [np.array(line.split(), dtype=float) for line in output.splitlines()]
    return [(answer[0], answer[1:]) for answer in answers]


def _arff(table: pd.DataFrame) -> str:
    lines = ["@relation table"]
    for name, cells in table.items():
        kind = f"{{{','.join(cells.cat.categories)}}}" if cells.dtype == "category" else "numeric"
        lines.append(f"@attribute x{name} {kind}")
    rows = table.to_csv(header=False, index=False, na_rep="?", lineterminator="\n")
    return "\n".join([*lines, "@data", rows])
