"""The shipped tables, the script that simulates some of them, and the download."""

import hashlib
import runpy
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from minilearn import datasets
from minilearn.core.files import shipped_folder

MADE_UP = b"No.,n[%],SHR,Vp [m/s],Is(50) [Mpa],UCS [Mpa],Rock-type\n1,2.5,40,5000,3.5,90,Li\n"


def test_concrete_is_measured_and_credited():
    table = datasets.load_concrete()
    assert table.shape == (1030, 9)
    assert table.iloc[:, -1].mean() == pytest.approx(35.82, abs=0.005)
    assert "Yeh" in table.attrs["source"] and table.attrs["simulated"] is False


def test_simulated_rock_has_the_papers_size_spread_and_trends():
    table = datasets.load_simulated_rock()
    assert table.shape == (271, 5)
    assert table["ucs_mpa"].std() == pytest.approx(50.7, abs=0.05)
    assert np.sign(table.corr()["ucs_mpa"]).tolist() == [-1, 1, 1, 1, 1]
    assert table.attrs["simulated"] and "Simulated" in table.attrs["source"]


@pytest.mark.parametrize(
    ("strength", "n_rows", "means"),
    [  # Shah et al. 2022, Table 1
        ("compressive", 982, [384.77, 44.35, 0.447, 765, 991, 3.6, 36, 48.86]),
        ("tensile", 204, [400, 44.1, 0.44, 756, 866, 4.23, 34.62, 3.44]),
        ("flexural", 63, [399.5, 44.22, 0.415, 716, 1051, 1.97, 39.98, 7.38]),
    ],
)
def test_simulated_metakaolin_has_the_papers_means_and_gains_with_age(strength, n_rows, means):
    table = datasets.load_simulated_metakaolin(strength)
    assert len(table) == n_rows
    assert table.mean().tolist() == pytest.approx(means, rel=0.01)
    gains = table.groupby(list(table.columns[:6]))[table.columns[-1]].diff().dropna()
    assert len(gains) > n_rows / 2 and (gains > 0).mean() > 0.8
    assert table.attrs["simulated"] and "Simulated" in table.attrs["source"]


def test_an_unknown_strength_lists_the_choices():
    with pytest.raises(ValueError, match="'compressive', 'tensile', 'flexural'"):
        datasets.load_simulated_metakaolin("shear")


def test_the_script_makes_the_shipped_files():
    folder = shipped_folder("data")
    tables = runpy.run_path(str(folder / "simulate.py"))["simulate"]()
    assert set(tables) == {path.name for path in folder.glob("simulated_*.csv")}
    for name, table in tables.items():
        assert_frame_equal(pd.read_csv(folder / name), table)


@pytest.fixture
def url(tmp_path, monkeypatch):
    """The address at which a loopback server offers tmp_path/rock.csv."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/rock.csv"
        server.shutdown()


def test_fetch_rock_gives_the_published_rows(outside_data, tmp_path, url):
    (tmp_path / "rock.csv").write_bytes((outside_data / "as-saved/mahmoodzadeh.csv").read_bytes())
    table = datasets.fetch_rock(tmp_path / "cache", url)
    published = pd.read_csv(outside_data / "tables/rock_mahmoodzadeh2021.csv")
    assert_frame_equal(table, published[datasets.load_simulated_rock().columns])
    assert "Mahmoodzadeh" in table.attrs["source"] and table.attrs["simulated"] is False


def test_fetch_rock_replaces_a_damaged_copy_and_then_needs_no_server(tmp_path, url, monkeypatch):
    monkeypatch.setattr(datasets, "ROCK_SHA256", hashlib.sha256(MADE_UP).hexdigest())
    (tmp_path / "rock.csv").write_bytes(MADE_UP)
    (tmp_path / "mahmoodzadeh.csv").write_bytes(MADE_UP[:20])
    assert datasets.fetch_rock(tmp_path, url)["ucs_mpa"].tolist() == [90]
    (tmp_path / "rock.csv").unlink()
    assert datasets.fetch_rock(tmp_path, url)["ucs_mpa"].tolist() == [90]


def test_a_missing_or_wrong_download_is_not_kept(tmp_path, url):
    with pytest.raises(OSError, match="Could not download.*404"):
        datasets.fetch_rock(tmp_path / "cache", url)
    (tmp_path / "rock.csv").write_bytes(MADE_UP)
    with pytest.raises(OSError, match="SHA-256 sum differs"):
        datasets.fetch_rock(tmp_path / "cache", url)
    assert not (tmp_path / "cache").exists()
