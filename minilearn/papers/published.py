"""The scores that the papers print, misprints included. They come from data that we lack."""

import pandas as pd

from minilearn.core.checks import check_choice

# Li et al. 2022, Table 5.
ROCK_COLUMNS = ["RMSE", "R²", "MAE", "U1", "U2 over Σp²", "VAF (%)"]
ROCK = {
    ("training", "ELM"): (22.3844, 0.8049, 15.9951, 0.1041, 0.0443, 80.4891),
    ("training", "KELM"): (22.2684, 0.8069, 15.9380, 0.1038, 0.0442, 80.7237),
    ("training", "KELM-GWO"): (17.2176, 0.8846, 12.0577, 0.0798, 0.0259, 88.4566),
    ("training", "DELM"): (28.4753, 0.6843, 22.4743, 0.1306, 0.0677, 69.1651),
    ("training", "BPNN"): (19.2109, 0.8563, 13.6784, 0.0905, 0.0344, 85.9230),
    ("training", "Empirical"): (26.3309, 0.7300, 19.8876, 0.1223, 0.0610, 73.0331),
    ("testing", "ELM"): (21.3123, 0.8225, 17.0308, 0.1038, 0.0452, 82.4108),
    ("testing", "KELM"): (17.5050, 0.8803, 12.4699, 0.0854, 0.0308, 88.1894),
    ("testing", "KELM-GWO"): (14.7327, 0.9152, 11.4315, 0.0706, 0.0259, 91.5207),
    ("testing", "DELM"): (27.6213, 0.7019, 22.9152, 0.1332, 0.0730, 70.3401),
    ("testing", "BPNN"): (17.1627, 0.8849, 11.9449, 0.0945, 0.0305, 89.4529),
    ("testing", "Empirical"): (24.0864, 0.7733, 18.2310, 0.1181, 0.0595, 77.6171),
}
ROCK_MIV = {"Pn": 15.47, "SHR": 9.50, "Vp": 8.47, "PLS": 10.74}  # §6

# Shah et al. 2022, Tables 4, 6 and 7.
CONCRETE_COLUMNS = ["R", "RMSE", "RRMSE", "RSE", "ρ"]
CONCRETE = {
    "compressive": {
        ("training", "GEP"): (0.9, 9.3, 0.19, 0.19, 0.1),
        ("training", "ANN"): (0.97, 5.49, 0.12, 0.063, 0.061),
        ("training", "RF"): (0.997, 2.03, 0.044, 0.01, 0.02),
        ("testing", "GEP"): (0.9, 9.43, 0.2, 0.19, 0.12),
        ("testing", "ANN"): (0.97, 5.18, 0.1, 0.063, 0.051),
        ("testing", "RF"): (0.996, 1.86, 0.04, 0.01, 0.02),
    },
    "tensile": {
        ("training", "GEP"): (0.93, 0.378, 0.111, 0.14, 0.06),
        ("training", "ANN"): (0.96, 0.2816, 0.0836, 0.08, 0.043),
        ("training", "M5P"): (0.94, 0.3547, 0.1053, 0.12, 0.05),
        ("training", "RF"): (0.99, 0.135, 0.04, 0.02, 0.02),
        ("testing", "GEP"): (0.95, 0.339, 0.096, 0.11, 0.05),
        ("testing", "ANN"): (0.98, 0.198, 0.0548, 0.04, 0.03),
        ("testing", "M5P"): (0.93, 0.4053, 0.112, 0.17, 0.06),
        ("testing", "RF"): (0.99, 0.122, 0.0337, 0.015, 0.02),
    },
    "flexural": {
        ("training", "GEP"): (0.94, 0.5326, 0.07226, 0.125, 0.04),
        ("training", "ANN"): (0.98, 0.3522, 0.048, 0.055, 0.02),
        ("training", "M5P"): (0.85, 0.858, 0.1146, 0.3, 0.06),
        ("training", "RF"): (0.99, 0.247, 0.0366, 0.03, 0.018),
        ("testing", "GEP"): (0.93, 0.455, 0.0616, 0.16, 0.03),
        ("testing", "ANN"): (0.97, 0.2753, 0.0373, 0.06, 0.02),
        ("testing", "M5P"): (0.87, 0.7054, 0.099, 0.66, 0.05),
        ("testing", "RF"): (0.99, 0.147, 0.0207, 0.03, 0.01),
    },
}


def published_scores(target: str) -> pd.DataFrame:
    """The printed scores for "rock", or for "compressive", "tensile" or "flexural" strength."""
    check_choice("target", target, ["rock", *CONCRETE])
    rows, columns = (
        (ROCK, ROCK_COLUMNS) if target == "rock" else (CONCRETE[target], CONCRETE_COLUMNS)
    )
    return pd.DataFrame(
        list(rows.values()), pd.MultiIndex.from_tuples(rows, names=["rows", "model"]), columns
    )
