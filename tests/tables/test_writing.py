"""Written tables open in other programs, and text stays text."""

from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from minilearn.tables import read_cells, read_table, write_table, writing

read_excel = partial(pd.read_excel, engine="openpyxl")
TABLE = pd.DataFrame({"stone": ["Grès, wet", 'a "b"'], "n": [1, -2], "ρ": [0.1 + 0.7, np.nan]})


@pytest.mark.parametrize(
    ("name", "reader"),
    [("t.csv", pd.read_csv), ("t.TSV", pd.read_table), ("t.xlsx", read_excel)],
)
def test_pandas_and_read_table_get_the_table_back(tmp_path, name, reader):
    write_table(TABLE, tmp_path / name)
    assert_frame_equal(reader(tmp_path / name), TABLE)
    assert_frame_equal(read_table(tmp_path / name), TABLE)


def test_the_byte_order_mark_is_written_only_where_needed(tmp_path):
    write_table(TABLE[["stone"]], tmp_path / "a.csv")
    write_table(TABLE[["n"]], tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfstone")
    assert (tmp_path / "b.csv").read_bytes() == b"n\r\n1\r\n-2\r\n"


def test_text_never_becomes_a_formula(tmp_path):
    table = pd.DataFrame({"=1+1": ["=A1", "@SUM(A1)", "-2+3", "-2.5", "-"]})
    write_table(table, tmp_path / "t.csv")
    lines = (tmp_path / "t.csv").read_text(encoding="utf-8").split()
    assert lines == ["'=1+1", "'=A1", "'@SUM(A1)", "'-2+3", "-2.5", "-"]
    write_table(table, tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=1+1", *table["=1+1"]]
    assert {cell.data_type for cell in cells} == {"s"}


def test_typed_cells_go_back_in_the_files_own_style(tmp_path):
    (tmp_path / "in.csv").write_bytes(b"id;w\n007;0,450\n008;n/a\n")
    cells = read_cells(tmp_path / "in.csv")
    for name in ("out.csv", "out.xlsx"):
        write_table(
            cells.typed.assign(p=[1.5, 2.5]), tmp_path / name, cells.separator, cells.decimal
        )
    assert (tmp_path / "out.csv").read_bytes() == b"id;w;p\r\n007;0,450;1,5\r\n008;n/a;2,5\r\n"
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[1:] == [("007", 0.45, 1.5), ("008", "n/a", 2.5)]


@pytest.mark.parametrize(("name", "message"), [("t.xlsx", "too large"), ("t.xls", "end the name")])
def test_a_refusal_leaves_no_file(tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(writing, "EXCEL_ROWS", 2)
    with pytest.raises(ValueError, match=message):
        write_table(TABLE, tmp_path / name)
    assert list(tmp_path.iterdir()) == []
