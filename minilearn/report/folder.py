"""Filling an output folder without ever overwriting a file that minilearn did not write.

A hidden list in the folder holds a checksum of each file written. A file that is not on the
list, or that was edited since, belongs to the user.
"""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from minilearn.core.files import FilePath, atomic_write

LIST_NAME = ".minilearn-files.json"


def check_folder(folder: FilePath, names: Iterable[str] = ()) -> None:
    """Raise unless `names` may be written in `folder`. Call it before long work, to fail early."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder for the results.")
    ours = _untouched_files(folder)
    for name in names:
        parents = [folder / parent for parent in Path(name).parents]
        in_the_way = [parent for parent in parents if parent.is_file()]
        if in_the_way or ((folder / name).exists() and name not in ours):
            raise FileExistsError(
                f"{(in_the_way or [folder / name])[0]} was not written by minilearn, or was "
                "edited since, so it is left alone. Move it, or name another folder."
            )


@contextmanager
def output_folder(folder: FilePath) -> Iterator[Path]:
    """Yield an empty draft folder, and move its files into `folder` if the block succeeds.

    Untouched files of an earlier run that this one does not write again are removed.
    """
    folder = Path(folder)
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as draft_name:
        draft = Path(draft_name)
        yield draft
        files = (file for file in sorted(draft.rglob("*")) if file.is_file())
        new = {file.relative_to(draft).as_posix(): _checksum(file) for file in files}
        check_folder(folder, new)
        old = _untouched_files(folder)
        _write_list(folder, [*old.items(), *new.items()])  # right even if the moves are cut short
        for name in new:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
        for name in old.keys() - new.keys():
            (folder / name).unlink()
        _write_list(folder, list(new.items()))


def _untouched_files(folder: Path) -> dict[str, str]:
    try:
        listed = json.loads((folder / LIST_NAME).read_text(encoding="utf-8"))
        return {
            name: checksum
            for name, checksum in listed
            if (folder / name).resolve().is_relative_to(folder.resolve())
            and (folder / name).is_file()
            and _checksum(folder / name) == checksum
        }
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _write_list(folder: Path, entries: list[tuple[str, str]]) -> None:
    with atomic_write(folder / LIST_NAME) as draft:
        draft.write_text(json.dumps(entries, indent=1), encoding="utf-8")


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
