"""What every lesson must satisfy. New notebooks are found, not listed."""

import json
import re
from pathlib import Path

import pytest

import minilearn
from minilearn.core.files import shipped_folder
from minilearn.course import exercises, hand_out

TUTORIALS = shipped_folder("tutorials")
LESSONS = sorted(TUTORIALS.glob("*.ipynb"))

every_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)


def cells_of(lesson, kind):
    cells = json.loads(lesson.read_text(encoding="utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == kind]


def text_of(lesson, kind):
    return "\n".join("".join(cell["source"]) for cell in cells_of(lesson, kind))


def test_every_lesson_has_exercises_and_a_line_in_the_index():
    assert LESSONS
    assert [f"ex{lesson.stem}" for lesson in LESSONS] == [
        source.stem for source in exercises.exercise_sources()
    ]
    index = (TUTORIALS / "README.md").read_text(encoding="utf-8")
    assert all(f"({lesson.name})" in index for lesson in LESSONS)


@every_lesson
def test_a_lesson_is_small_and_was_run_in_order_with_clean_outputs(lesson):
    assert lesson.stat().st_size < 1_000_000
    cells = cells_of(lesson, "code")
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    for output in outputs:
        assert output["output_type"] != "error" and output.get("name") != "stderr"
        text = "".join(output.get("text") or output["data"]["text/plain"])
        assert not re.search(r"(^|[\s'\"(])/\w+/\w+|[A-Z]:\\| at 0x", text)  # paths and addresses


@every_lesson
def test_a_lesson_checks_itself_and_needs_no_other_library(lesson):
    code = text_of(lesson, "code")
    assert "assert " in code
    assert not re.search(r"(import|from) (scipy|sklearn)", code)


@every_lesson
def test_a_lesson_names_its_tasks_a_rubric_and_source_files_that_exist(lesson):
    prose = text_of(lesson, "markdown")
    source = TUTORIALS / exercises.FOLDER / f"ex{lesson.stem}.py"
    assert source.name in prose and "rubric" in prose.lower()
    assert all(f"`{task.name}`" in prose for task in exercises.load_tasks(source))
    pointers = re.findall(r"`minilearn/([\w/.]+)`", prose)
    assert pointers
    assert all((Path(minilearn.__file__).parent / pointer).exists() for pointer in pointers)


@pytest.mark.slow
@every_lesson
def test_a_lesson_runs_in_a_handed_out_folder(lesson, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    hand_out(tmp_path)
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(Path(minilearn.__file__).parents[1]))
    notebook = nbformat.read(tmp_path / lesson.name, as_version=4)
    no_peers = "import sys; sys.modules.update(scipy=None, sklearn=None)"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(no_peers))
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=300)
    printed = [
        output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert printed and not any("Warning:" in text for text in printed)
