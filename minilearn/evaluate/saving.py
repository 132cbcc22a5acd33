"""Saving and loading fitted models, as data only.

A file is a plain ZIP archive: `model.json` describes the object, and `arrays/N` hold its arrays'
bytes. Loading builds only the classes listed here, and runs no code from the file.
docs/saving.md describes the format.
"""

import json
import math
import warnings
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from minilearn import __version__
from minilearn.core.estimator import Regressor
from minilearn.core.files import FilePath, atomic_write
from minilearn.evaluate.predictor import Predictor
from minilearn.evaluate.saved_classes import SAVED_CLASSES

FORMAT = "minilearn model"
FORMAT_VERSION = 1
DTYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8")


def save(model: Regressor | Predictor, path: FilePath) -> None:
    """Write a fitted model, or `result.best`, to `path`: whole, or not at all."""
    if not isinstance(model, Regressor | Predictor):
        raise ValueError(f"save takes a fitted model or result.best, not a {type(model).__name__}.")
    if isinstance(model, Regressor):
        model.check_fitted()
    arrays: list[np.ndarray] = []
    header = {"format": FORMAT, "version": FORMAT_VERSION, "written_by": __version__}
    description = json.dumps({**header, "model": _describe(model, arrays)}, allow_nan=False)
    with atomic_write(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), description)
        for number, array in enumerate(arrays):
            archive.writestr(zipfile.ZipInfo(f"arrays/{number}"), array.tobytes())


def load(path: FilePath) -> Any:
    """Read what `save` wrote. A damaged, foreign or newer file raises ValueError."""
    with Path(path).open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            unread = set(archive.namelist())

            def read_once(name: str) -> bytes:
                # Nothing is compressed or used twice, so memory stays within the file's size.
                unread.remove(name)
                if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
                    raise ValueError("compressed contents")
                return archive.read(name)

            contents = json.loads(read_once("model.json"))
            if contents["format"] != FORMAT or contents["version"] < 1:
                raise ValueError("another format")
            if contents["version"] <= FORMAT_VERSION:
                return _tried_out(_build(contents["model"], read_once))
        except Exception as error:  # whatever a damaged file trips over, the advice is the same
            raise ValueError(
                f"{path} is not a minilearn model, or is damaged or cut short ({error})."
            ) from error
    raise ValueError(
        f"{path} has format version {contents['version']}, from a newer minilearn. "
        f"This one reads up to version {FORMAT_VERSION}: please upgrade."
    )


def _describe(value: Any, arrays: list[np.ndarray]) -> Any:
    """`value` as JSON data. Arrays are appended to `arrays`, and described by their number."""
    match value:
        case np.generic():
            return _describe(value.item(), arrays)
        case float() if not math.isfinite(value):
            return {"float": repr(value)}
        case None | bool() | int() | float() | str():
            return value
        case np.random.Generator():
            return None  # a generator given as random_state has done its work
        case np.ndarray() if value.dtype.kind in "OU":
            return {"names": [str(name) for name in value]}
        case np.ndarray():
            arrays.append(value.astype(value.dtype.newbyteorder("<"), copy=False))
            return {"array": len(arrays) - 1, "dtype": arrays[-1].dtype.str, "shape": value.shape}
        case list():
            return [_describe(item, arrays) for item in value]
        case tuple() | range():
            return {"tuple": _describe(list(value), arrays)}
        case dict():
            return {"dict": {key: _describe(item, arrays) for key, item in value.items()}}
    name = type(value).__name__
    if SAVED_CLASSES.get(name) is not type(value) or not is_dataclass(value):
        raise ValueError(f"A {name} cannot be saved: only minilearn's own models can.")
    settings = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
    fitted = {key: item for key, item in vars(value).items() if _is_fitted_name(key)}
    return {
        "class": name,
        "fields": _describe(settings, arrays),
        "fitted": _describe(fitted, arrays),
    }


def _build(data: Any, read: Any) -> Any:
    """The inverse of `_describe`."""
    match data:
        case None | bool() | int() | float() | str():
            return data
        case list():
            return [_build(item, read) for item in data]
        case {"float": text}:
            return float(text)
        case {"names": list(names)}:
            return np.array([str(name) for name in names], dtype=object)
        case {"array": int(number), "dtype": dtype, "shape": list(shape)} if dtype in DTYPES:
            return np.frombuffer(read(f"arrays/{number}"), dtype).reshape(shape).copy()
        case {"tuple": list(items)}:
            return tuple(_build(items, read))
        case {"dict": dict(items)}:
            return {key: _build(item, read) for key, item in items.items()}
        case {"class": name, "fields": settings, "fitted": fitted} if name in SAVED_CLASSES:
            built = SAVED_CLASSES[name](**_build(settings, read))
            for key, item in _build(fitted, read).items():
                if not (isinstance(built, Regressor) and _is_fitted_name(key)):
                    raise ValueError(f"{name} has no {key}")
                setattr(built, key, item)
            if isinstance(built, Regressor) and hasattr(built, "n_features_in_"):
                built.check_state()
            return built
    raise ValueError("an unknown kind of entry")


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _tried_out(loaded: Any) -> Regressor | Predictor:
    """Predict once, so that parts that do not fit together fail now and not later."""
    with warnings.catch_warnings(action="ignore"):  # these rows are made up
        if isinstance(loaded, Predictor):
            loaded.try_out()
        else:
            corners = pd.DataFrame(np.nan_to_num(loaded.input_ranges_), columns=loaded.input_names)
            if loaded.predict(corners).shape != (2,):
                raise ValueError("its parts do not fit together")
    return loaded
