"""Column names: the unit that one carries, its label on an axis, and finding one as typed."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

MAX_LISTED = 60

# How a unit ends a name such as `cement_kg_m3`, and how it is printed.
SUFFIXES = {
    "kg_m3": "kg/m³", "g_cm3": "g/cm³", "kn_m3": "kN/m³", "l_m3": "L/m³", "n_mm2": "N/mm²",
    "km_s": "km/s", "m_s": "m/s", "cm_hg": "cm Hg", "mpa": "MPa", "gpa": "GPa", "kpa": "kPa",
    "psi": "psi", "ksi": "ksi", "mbar": "mbar", "kn": "kN", "kg": "kg", "mm": "mm", "cm": "cm",
    "m": "m", "pct": "%", "percent": "%", "days": "days", "day": "day", "hours": "hours",
    "deg": "°", "hz": "Hz", "db": "dB", "mw": "MW", "kw": "kW",
}  # fmt: skip
_OTHER_UNITS = "d h s sec min g t l ml n pa bar μm km m2 m3 mm2 cm2 cm3 °c °f k in ft lb pcf tage"
_UNITS = {unicodedata.normalize("NFKC", unit).casefold() for unit in SUFFIXES.values()}
_UNITS |= set(_OTHER_UNITS.split())

_SUFFIX = re.compile(rf"(.+?)[_.]({'|'.join(SUFFIXES)})", re.IGNORECASE)
_BRACKETS = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]")


def is_unit(text: str) -> bool:
    """Whether the text is a usual unit, or one over another."""
    return all(part in _UNITS for part in _plain(text).replace("^", "").split("/"))


def unit_of(column: str) -> str:
    """The unit in a column's name, or "" if it has none.

    >>> unit_of("strength_mpa"), unit_of("Vp [m/s]"), unit_of("Is(50)")
    ('MPa', 'm/s', '')
    """
    return _split_unit(column)[1]


def axis_label(column: str) -> str:
    """A column's name as a reader would write it. A name that is already so stays as it is.

    >>> axis_label("fly_ash_kg_m3"), axis_label("Vp [m/s]")
    ('fly ash (kg/m³)', 'Vp [m/s]')
    """
    name = str(column)
    if _SUFFIX.fullmatch(name):
        name = "{} ({})".format(*_split_unit(name))
    return name.replace("_", " ")


def find_column(columns: Iterable[Any], name: str) -> Any:
    """The column that `name` means, forgiving case, spaces and a unit left off.

    >>> find_column(["Age (days)", "UCS [MPa]"], "ucs")
    'UCS [MPa]'
    """
    columns = list(columns)
    if name in columns:
        return name
    for spelling in (str, axis_label, _without_unit):
        matches = [column for column in columns if _key(spelling(column)) == _key(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ValueError(f"{name!r} could mean {listed(matches)}. Give the name in full.")
    raise ValueError(f"There is no column {name!r}. The columns are {listed(columns)}.")


def listed(names: list[Any], most: int = MAX_LISTED) -> str:
    """The names in quotes, cut short where there are many."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(str(name)[:100]) for name in names[:most]) + rest


def _split_unit(column: str) -> tuple[str, str]:
    name = str(column).strip()
    if match := _SUFFIX.fullmatch(name):
        return match[1], SUFFIXES[match[2].casefold()]
    if match := _BRACKETS.fullmatch(name):
        for part in match[2].split(","):  # "(MPa, megapascals)"
            if is_unit(part):
                return match[1], SUFFIXES.get(_plain(part), part.strip())
    return name, ""


def _without_unit(column: str) -> str:
    match = _BRACKETS.fullmatch(str(column).strip())
    return match[1] if match else _split_unit(column)[0]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _key(name: str) -> str:
    return re.sub(r"[\s_()\[\]]", "", _plain(str(name)))
