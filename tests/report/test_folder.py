import pytest

from minilearn.report.folder import LIST_NAME, output_folder


def write(folder, **files):
    with output_folder(folder) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.name != LIST_NAME}


def test_a_second_run_replaces_its_own_files_and_keeps_the_users(tmp_path):
    write(tmp_path, scores="1", stale="1", annotated="1")
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "annotated").write_text("mine")
    write(tmp_path, scores="2")
    assert contents(tmp_path) == {"scores": "2", "notes": "mine", "annotated": "mine"}


@pytest.mark.parametrize("written_before", [True, False])
def test_a_users_or_an_edited_file_stops_the_whole_write(tmp_path, written_before):
    if written_before:
        write(tmp_path, scores="1")
    (tmp_path / "scores").write_text("mine")
    with pytest.raises(FileExistsError, match="scores"):
        write(tmp_path, report="2", scores="2")
    assert contents(tmp_path) == {"scores": "mine"}


def test_an_interrupted_run_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path) as draft:
        (draft / "scores").write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {}
