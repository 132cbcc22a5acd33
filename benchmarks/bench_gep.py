"""GEP beside pyoperon and geppy, and on ten textbook laws."""

import numpy as np

# Name: (law, range of each input). Each is sampled at 200 uniform points, without noise. A law
# is recovered if the default fit is right to 1e-6, relative, at 1,000 new points from ranges
# that reach 20% lower and 20% higher, which no mere approximation achieves.
LAWS = {
    "Abrams": (lambda w, c: 96.5 / 8.2 ** (w / c), [(140, 220), (250, 500)]),
    "Bolomey": (lambda w, c: 25 * (c / w - 0.5), [(140, 220), (250, 500)]),
    "Féret": (
        lambda c, w, air: 290 * (c / (c + w + air)) ** 2,
        [(80, 160), (140, 220), (10, 60)],
    ),
    "Brazilian test": (
        lambda P, D, L: 2 * P / (np.pi * D * L),
        [(2e4, 3e5), (50, 150), (100, 300)],
    ),
    "Euler buckling": (
        lambda E, moment, L: np.pi**2 * E * moment / L**2,
        [(2e10, 2e11), (1e-6, 1e-4), (2, 8)],
    ),
    "Hoek–Brown": (lambda s3, ucs: s3 + ucs * np.sqrt(10 * s3 / ucs + 1), [(1, 40), (30, 200)]),
    "Shear modulus": (lambda E, nu: E / (2 * (1 + nu)), [(10, 90), (0.1, 0.4)]),
    "Strength gain (ACI 209)": (lambda f28, t: f28 * t / (4 + 0.85 * t), [(20, 70), (1, 90)]),
    "Kozeny–Carman": (lambda d, n: d**2 * n**3 / (180 * (1 - n) ** 2), [(0.1, 2), (0.2, 0.5)]),
    "Consolidation": (
        lambda H, e0, before, after: 0.3 * H / (1 + e0) * np.log10(after / before),
        [(2, 10), (0.6, 1.5), (40, 100), (160, 400)],
    ),
}
