"""The tables that come with minilearn. In each, the last column is the one to predict.

`attrs["source"]` credits a table, and `attrs["simulated"]` says whether it is simulated.
"""

import hashlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
from platformdirs import user_cache_path

from minilearn.core.files import FilePath, atomic_write, shipped_folder

ROCK_URL = (
    "https://raw.githubusercontent.com/LGoliatt/forecasting-3934429/"
    "abd3ad27db99732cf8909528a9ab9f74527b1d98/data/data_mahmoodzadeh/mahmoodzadeh.csv"
)
ROCK_SHA256 = "2646724f9490757249a0fb50b638012f14f15e24149283859b7434575aaa0ff8"
MAX_DOWNLOAD_BYTES = 1_000_000
TIMEOUT_SECONDS = 30

STRENGTHS = ("compressive", "tensile", "flexural")
_ROCK_NAMES = {
    "n[%]": "porosity_pct",
    "SHR": "schmidt_rebound",
    "Vp [m/s]": "vp_m_s",
    "Is(50) [Mpa]": "is50_mpa",
    "UCS [Mpa]": "ucs_mpa",
}


def load_concrete() -> pd.DataFrame:
    """Yeh's 1,030 measured compressive strengths of concrete, with each mix and its age."""
    source = (
        "Concrete strengths, copyright Prof. I-Cheng Yeh "
        "(Cement and Concrete Research 28(12), 1797–1808, 1998)"
    )
    return _load(shipped_folder("data") / "concrete.csv", source, simulated=False)


def load_simulated_rock() -> pd.DataFrame:
    """271 simulated rock cores: four index tests and the uniaxial compressive strength.

    A stand-in for the rock paper's table. A score on it says nothing about real rock.
    """
    source = "Simulated rock cores, made from physical laws; not measurements"
    return _load(shipped_folder("data") / "simulated_rock.csv", source, simulated=True)


def load_simulated_metakaolin(strength: str = "compressive") -> pd.DataFrame:
    """Simulated metakaolin concretes, each mix tested at one or more ages.

    A stand-in for the concrete paper's tables. A score on it says nothing about real concrete.

    strength: "compressive" (982 rows), "tensile" (204) or "flexural" (63).
    """
    if strength not in STRENGTHS:
        raise ValueError(f"strength must be one of {STRENGTHS}, not {strength!r}.")
    source = (
        f"Simulated {strength} strengths of metakaolin concrete, made from physical laws and "
        "Table 1 of Shah et al. 2022; not measurements"
    )
    path = shipped_folder("data") / f"simulated_metakaolin_{strength}.csv"
    return _load(path, source, simulated=True)


def fetch_rock(cache: FilePath | None = None, url: str = ROCK_URL) -> pd.DataFrame:
    """The 170 rock samples of Mahmoodzadeh et al. 2021, with `load_simulated_rock`'s columns.

    They are downloaded once, checked against their SHA-256 sum, and kept.

    cache: the folder to keep them in. By default, the user's cache folder.
    url: where to get the file, if from a mirror.
    """
    path = Path(user_cache_path("minilearn") if cache is None else cache) / "mahmoodzadeh.csv"
    if not (path.is_file() and _is_rock_table(path.read_bytes())):
        _download_rock(url, path)
    source = "Rock samples published by Mahmoodzadeh et al. 2021 (doi:10.1016/j.trgeo.2020.100499)"
    return _load(path, source, simulated=False)[list(_ROCK_NAMES)].rename(columns=_ROCK_NAMES)


def _load(path: Path, source: str, *, simulated: bool) -> pd.DataFrame:
    table = pd.read_csv(path, encoding="utf-8")
    table.attrs = {"source": source, "simulated": simulated}
    return table


def _download_rock(url: str, path: Path) -> None:
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content = response.read(MAX_DOWNLOAD_BYTES)
    except (OSError, HTTPException) as error:
        raise OSError(f"Could not download {url} ({error}). Save that file as {path}.") from None
    if not _is_rock_table(content):
        raise OSError(f"The file at {url} is not the published table: its SHA-256 sum differs.")
    with atomic_write(path) as draft:
        draft.write_bytes(content)


def _is_rock_table(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == ROCK_SHA256
