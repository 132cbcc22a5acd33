"""Make the simulated tables in this folder: `python data/simulate.py`.

Inputs are drawn at random, strength follows from textbook laws with noise, and each column is
then fitted to the statistics that its paper prints. No measured row is used.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

SEED = 2022


class Summary(NamedTuple):
    """A column's statistics."""

    low: float
    high: float
    mean: float
    sd: float


# Shah et al. 2022, Table 1, for the inputs in the order of DECIMALS, then the strength.
TABLE_1 = {
    "compressive": [
        (176.25, 680, 384.77, 87), (0, 256, 44.35, 36.26), (0.21, 0.8, 0.447, 0.124),
        (272.5, 1502, 765, 186.3), (0, 1510, 991, 278.33), (0, 24, 3.6, 3.91),
        (4, 107, 48.86, 22.85),
    ],
    "tensile": [
        (266, 570, 400, 65.69), (0, 256, 44.1, 39), (0.21, 0.75, 0.44, 0.12),
        (272.5, 989, 756, 180.83), (175.1, 1265, 866, 267), (0, 12.4, 4.23, 3.34),
        (1.1, 5.88, 3.44, 1.01),
    ],
    "flexural": [
        (304, 570, 399.5, 57.21), (0, 100, 44.22, 32.05), (0.28, 0.48, 0.415, 0.051),
        (624.8, 843, 716, 90.83), (822, 1265, 1051, 164.5), (0, 8.55, 1.97, 1.94),
        (4.5, 10.75, 7.38, 1.42),
    ],
}  # fmt: skip
DECIMALS = {
    "cement_kg_m3": 2,
    "metakaolin_kg_m3": 1,
    "water_binder_ratio": 3,
    "fine_aggregate_kg_m3": 1,
    "coarse_aggregate_kg_m3": 1,
    "superplasticizer_kg_m3": 2,
}
# Rows at each age in days, chosen to give Table 1's ages. Every mix is tested at 28 days.
AGES = {
    "compressive": {1: 60, 3: 105, 7: 230, 14: 75, 28: 250, 56: 95, 90: 110, 180: 57},
    "tensile": {1: 4, 3: 10, 7: 54, 14: 10, 28: 64, 56: 28, 90: 29, 120: 5},
    "flexural": {7: 17, 28: 22, 56: 11, 90: 13},
}
# Each strength grows as this power of the compressive one.
POWERS = {"compressive": 1, "tensile": 2 / 3, "flexural": 1 / 2}

# Kinds of rock: share of the rows, median porosity (%), then for the solid without pores its
# strength (MPa), P-wave velocity (m/s) and ratio of strength to point load index.
ROCKS = {
    "granite": (0.28, 0.5, 150, 6000, 24),
    "limestone": (0.22, 1.2, 125, 6300, 26),
    "sandstone": (0.16, 5.0, 120, 5300, 20),
    "schist": (0.14, 1.0, 80, 5200, 17),
    "travertine": (0.20, 7.0, 55, 6200, 11),
}
# The mean and spread follow from the rock paper's scores; the range is our own choice.
ROCK_STRENGTH = Summary(low=10, high=240, mean=95, sd=50.7)


def rock(rng: np.random.Generator, n_rows: int = 271) -> pd.DataFrame:
    """Cores whose strength and index tests all follow from porosity and unseen cracking."""

    def scatter(sd: float) -> np.ndarray:
        return rng.lognormal(0, sd, n_rows)

    kinds = np.array(list(ROCKS.values()))
    _, pores, solid_strength, solid_velocity, ratio = rng.choice(kinds, n_rows, p=kinds[:, 0]).T
    porosity = np.minimum(pores * scatter(0.5), 20) / 100
    soundness = scatter(0.25)
    strength = solid_strength * soundness * np.exp(-8 * porosity)  # Ryshkewitch: σ₀·exp(−b·n)
    slowness = (1 - porosity) / solid_velocity + porosity / 1500  # Wyllie's time average
    rebound = 45 + 17 * np.log(strength / 85)  # strength is exponential in the rebound number
    columns = {
        "porosity_pct": (100 * porosity).round(2),
        "schmidt_rebound": (rebound + rng.normal(0, 3.5, n_rows)).round(1),
        "vp_m_s": (soundness**0.3 / slowness * scatter(0.04)).round().astype(int),
        "is50_mpa": (strength / ratio * scatter(0.2)).round(2),
        "ucs_mpa": fitted_to(ROCK_STRENGTH, strength * scatter(0.08)).round(2),
    }
    return pd.DataFrame(columns)


def metakaolin(rng: np.random.Generator, strength: str) -> pd.DataFrame:
    """Mixes tested at several ages. The rows of one mix share an error, as one batch would."""
    *inputs, target = (Summary(*row) for row in TABLE_1[strength])
    n_mixes = AGES[strength][28]
    tests = [(m, age) for age, n in AGES[strength].items() for m in rng.permutation(n_mixes)[:n]]
    mix, age = np.array(sorted(tests)).T
    table = pd.DataFrame()
    for name, summary, tendency in zip(DECIMALS, inputs, tendencies(rng, n_mixes), strict=True):
        values = np.sort(draw(rng, summary, n_mixes))[tendency.argsort().argsort()]
        table[name] = fitted_to(summary, values[mix]).round(DECIMALS[name])
    table["age_days"] = age
    error = rng.lognormal(0, 0.09, n_mixes)[mix] * rng.lognormal(0, 0.04, len(mix))
    values = (compressive_strength(table) * error) ** POWERS[strength]
    table[f"{strength}_strength_mpa"] = fitted_to(target, values).round(2)
    return table


def tendencies(rng: np.random.Generator, n_mixes: int) -> list[np.ndarray]:
    """How the mixes rank in each input: a rich mix is drier and needs more superplasticizer."""
    rich, sandy, *own = rng.normal(size=(8, n_mixes))
    cement, clay, water, fine, coarse, plasticizer = own
    return [
        rich + 0.7 * cement - 0.3 * clay,
        0.3 * rich + clay,
        -rich + 0.7 * water,
        sandy - 0.4 * rich + 0.5 * fine,
        -sandy - 0.2 * rich + 0.5 * coarse,
        0.7 * rich + 0.3 * clay + plasticizer,
    ]


def compressive_strength(table: pd.DataFrame) -> np.ndarray:
    """Abrams' law, A / B^(w/c), times the hyperbolic gain with age, t / (a + b·t)."""
    cement, clay, water_ratio, fine, coarse, plasticizer, age = table.to_numpy().T
    binder = cement + clay
    # Metakaolin reacts with the cement's lime: it needs time, and the lime runs out.
    efficiency = 3 * age / (age + 4) * np.exp(-2.5 * clay / binder)
    water_cement = water_ratio * binder / (cement + efficiency * clay)
    packing = 1 - 0.5 * (fine / (fine + coarse) - 0.4) ** 2
    dispersion = 1 + 0.1 * np.tanh(100 * plasticizer / binder)
    return 150 / 12**water_cement * age / (3.4 + 0.88 * age) * packing * dispersion


def draw(rng: np.random.Generator, summary: Summary, n: int) -> np.ndarray:
    """Values from the beta distribution that has this range, mean and standard deviation."""
    span = summary.high - summary.low
    mean, variance = (summary.mean - summary.low) / span, (summary.sd / span) ** 2
    size = mean * (1 - mean) / variance - 1
    return summary.low + span * rng.beta(mean * size, (1 - mean) * size, n)


def fitted_to(summary: Summary, values: np.ndarray) -> np.ndarray:
    """Shift and stretch the values to this mean and spread, with the extremes at the range."""
    is_lowest, is_highest = values == values.min(), values == values.max()
    for _ in range(100):
        values = summary.mean + summary.sd * (values - values.mean()) / values.std(ddof=1)
        values = values.clip(summary.low, summary.high)
        values[is_lowest], values[is_highest] = summary.low, summary.high
    return values


def simulate() -> dict[str, pd.DataFrame]:
    """Every simulated table, by the name of its file."""
    rng = np.random.default_rng(SEED)
    concretes = {f"simulated_metakaolin_{kind}.csv": metakaolin(rng, kind) for kind in TABLE_1}
    return {"simulated_rock.csv": rock(rng), **concretes}


if __name__ == "__main__":
    for file_name, simulated in simulate().items():
        simulated.to_csv(Path(__file__).parent / file_name, index=False, lineterminator="\n")
