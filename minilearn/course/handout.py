"""Copying the lessons and the blank exercises into a student's folder."""

from pathlib import Path

from minilearn.core.files import FilePath, atomic_write, shipped_folder
from minilearn.course.exercises import FOLDER, blank_text, exercise_sources


def hand_out(folder: FilePath) -> str:
    """Write the files of the course that `folder` lacks, and return a message for the student.

    A file that is already there is never touched. To start one afresh, move it away first.
    """
    folder = Path(folder)
    for needed in (folder, folder / FOLDER):
        if needed.exists() and not needed.is_dir():
            raise NotADirectoryError(f"{needed} is a file. Name another folder for the course.")
    files = _course_files()
    missing = [name for name in files if not (folder / name).exists()]
    for name in missing:
        with atomic_write(folder / name) as draft:
            draft.write_text(files[name], encoding="utf-8")

    kept = len(files) - len(missing)
    return (
        f"Wrote {len(missing)} of the course's {len(files)} files to {folder}."
        + (f" The other {kept} were there already, and are untouched." if kept else "")
        + f'\nOpen the lessons:     jupyter lab "{folder}"   (pip install jupyterlab, if need be)'
        + f'\nMark your exercises:  minilearn grade "{folder}"'
    )


def _course_files() -> dict[str, str]:
    tutorials = shipped_folder("tutorials")
    lessons = sorted([*tutorials.glob("*.ipynb"), *tutorials.glob("*.md")])
    files = {lesson.name: lesson.read_text(encoding="utf-8") for lesson in lessons}
    return files | {f"{FOLDER}/{source.name}": blank_text(source) for source in exercise_sources()}
