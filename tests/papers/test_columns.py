import numpy as np
import pandas as pd
import pytest

from minilearn import read_table
from minilearn.papers.columns import CONCRETE_INPUTS, ROCK_INPUTS, paper_columns

CORES = [[1.5, 40, 5000, 4, 100], [9, 30, 3200, 2, 45]]
USUAL = ["n[%]", "SHR", "Vp [m/s]", "Is(50) [Mpa]", "UCS [Mpa]"]


def rock(names, given=None, rows=CORES):
    return paper_columns(pd.DataFrame(rows, columns=names), ROCK_INPUTS, ["UCS"], given or {})


@pytest.mark.parametrize(
    "names",
    [
        USUAL,
        ["porosity_pct", "schmidt_rebound", "vp_m_s", "is50_mpa", "ucs_mpa"],
        ["Porosity (%)", "Schmidt hammer", "P-wave velocity", "Is(50)", "UCS (N/mm2)"],
        ["Pn", "SH", "VP", "PLS", "Uniaxial compressive strength"],
    ],
)
def test_usual_names_are_recognised_in_any_order(names):
    found, _ = rock(names[::-1], rows=np.fliplr(CORES))
    assert list(found) == ["Pn (%)", "SHR", "Vp (m/s)", "PLS (MPa)", "UCS (MPa)"]
    np.testing.assert_array_equal(found, CORES)


@pytest.mark.parametrize("name", ["Vp", "Vp (km/s)", "Vp [m/s]"])
def test_the_values_decide_the_unit_of_each_velocity(name):
    rows = [[1, 40, 5.25, 4, 100], [1, 40, 3200, 4, 100]]
    found, notes = rock(["n", "SHR", name, "PLS", "UCS"], rows=rows)
    assert found["Vp (m/s)"].tolist() == [5250, 3200]
    assert "km/s in 1 row" in notes[-1]


def test_a_given_name_beats_a_usual_one_and_is_not_used_twice():
    found, notes = rock(["n", "sh", "speed", "Vp", "UCS"], {"vp": "Speed", "PLS": "Vp"})
    np.testing.assert_array_equal(found, CORES)
    assert "Vp = speed; PLS = Vp" in notes[0]


def test_sand_beats_fly_ash_and_columns_add_up():
    names = ["Cement", "MK", "w/b", "FA", "Sand", "10 mm", "20 mm", "SP", "Age (days)", "f'c (MPa)"]
    table = pd.DataFrame([[400, 40, 0.4, 99, 700, 450, 550, 3, 28, 50]], columns=names)
    found, _ = paper_columns(table, CONCRETE_INPUTS, ["fc", "FS"], {"CA": "10 mm + 20 mm"})
    assert found.iloc[0].tolist() == [400, 40, 0.4, 700, 1000, 3, 28, 50]


@pytest.mark.parametrize(
    ("changes", "given", "message"),
    [
        ({2: "speed"}, {}, "recognised as Vp. Name it with --column Vp=NAME.*'speed'"),
        ({4: "result"}, {}, "recognised as UCS"),
        ({4: "UCS (psi)"}, {}, "is in psi, but the paper uses MPa"),
        ({3: "vp_km_s"}, {}, "Vp could be any of"),
        ({}, {"E": "SHR"}, "no symbol 'E'"),
        ({}, {"Vp": "speed"}, "no column 'speed'"),
        ({}, {"UCS": "SHR", "SHR": "SHR"}, "more than once"),
    ],
)
def test_trouble_is_named(changes, given, message):
    with pytest.raises(ValueError, match=message):
        rock([changes.get(i, name) for i, name in enumerate(USUAL)], given)


def test_a_word_among_the_numbers_is_named():
    with pytest.raises(ValueError, match="SHR.*hard|hard.*SHR"):
        rock(USUAL, rows=[*CORES * 5, [1, "hard", 5000, 4, 100]])


def test_the_published_rock_rows_read_alike_from_both_files(outside_data):
    files = ["as-saved/mahmoodzadeh.csv", "tables/rock_mahmoodzadeh2021.csv"]
    tables = [
        paper_columns(read_table(outside_data / f), ROCK_INPUTS, ["UCS"], {})[0] for f in files
    ]
    pd.testing.assert_frame_equal(*tables)
    assert tables[0].shape == (170, 5)
