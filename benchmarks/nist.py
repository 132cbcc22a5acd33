"""NIST's 27 nonlinear regression problems, each with two starts and a certified answer."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy import arctan, cos, exp, pi, sin

from minilearn.core.types import Array


def rise(b, x):
    return b[0] * (1 - exp(-b[1] * x))


def chwirut(b, x):
    return exp(-b[0] * x) / (b[1] + b[2] * x)


def gauss(b, x):
    peaks = sum(b[i] * exp(-(((x - b[i + 1]) / b[i + 2]) ** 2)) for i in (2, 5))
    return b[0] * exp(-b[1] * x) + peaks


def lanczos(b, x):
    return sum(b[i] * exp(-b[i + 1] * x) for i in (0, 2, 4))


def rational(b, x):
    above, below = np.split(b, [len(b) // 2 + 1])
    return np.polyval(above[::-1], x) / (1 + x * np.polyval(below[::-1], x))


def enso(b, x):
    waves = ((12, b[1], b[2]), b[3:6], b[6:9])
    return b[0] + sum(c * cos(2 * pi * x / t) + s * sin(2 * pi * x / t) for t, c, s in waves)


MODELS = {
    "Bennett5": lambda b, x: b[0] * (b[1] + x) ** (-1 / b[2]),
    "BoxBOD": rise,
    "Chwirut1": chwirut,
    "Chwirut2": chwirut,
    "DanWood": lambda b, x: b[0] * x ** b[1],
    "ENSO": enso,
    "Eckerle4": lambda b, x: b[0] / b[1] * exp(-0.5 * ((x - b[2]) / b[1]) ** 2),
    "Gauss1": gauss,
    "Gauss2": gauss,
    "Gauss3": gauss,
    "Hahn1": rational,
    "Kirby2": rational,
    "Lanczos1": lanczos,
    "Lanczos2": lanczos,
    "Lanczos3": lanczos,
    "MGH09": lambda b, x: b[0] * (x**2 + x * b[1]) / (x**2 + x * b[2] + b[3]),
    "MGH10": lambda b, x: b[0] * exp(b[1] / (x + b[2])),
    "MGH17": lambda b, x: b[0] + b[1] * exp(-x * b[3]) + b[2] * exp(-x * b[4]),
    "Misra1a": rise,
    "Misra1b": lambda b, x: b[0] * (1 - (1 + b[1] * x / 2) ** -2),
    "Misra1c": lambda b, x: b[0] * (1 - (1 + 2 * b[1] * x) ** -0.5),
    "Misra1d": lambda b, x: b[0] * b[1] * x / (1 + b[1] * x),
    "Nelson": lambda b, x1, x2: b[0] - b[1] * x1 * exp(-b[2] * x2),
    "Rat42": lambda b, x: b[0] / (1 + exp(b[1] - b[2] * x)),
    "Rat43": lambda b, x: b[0] / (1 + exp(b[1] - b[2] * x)) ** (1 / b[3]),
    "Roszman1": lambda b, x: b[0] - b[1] * x - arctan(b[2] / (x - b[3])) / pi,
    "Thurber": rational,
}


@dataclass(frozen=True)
class Run:
    """One problem from one start."""

    name: str
    residuals: Callable[[Array], Array]
    start: Array
    certified: Array

    def is_solved_by(self, x: Array) -> bool:
        """Whether every parameter has four certified digits."""
        return bool(np.allclose(x, self.certified, rtol=1e-4, atol=0))


def runs(folder: Path) -> Iterator[Run]:
    """All 54 runs, from NIST's own .dat files."""
    for name, model in MODELS.items():
        lines = (folder / f"{name}.dat").read_text(encoding="ascii").splitlines()
        values = np.loadtxt([line.split("=")[1] for line in lines if re.match(r" +b\d+ =", line)])
        y, *inputs = np.loadtxt(lines[60:]).T
        target = np.log(y) if name == "Nelson" else y

        def residuals(b, model=model, inputs=inputs, target=target):
            return model(b, *inputs) - target

        for start in (1, 2):
            yield Run(f"{name} from start {start}", residuals, values[:, start - 1], values[:, 2])
