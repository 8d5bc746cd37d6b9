"""fslib replaces only what it wrote, and only while nobody has edited it."""

import json
import shutil

import pytest

from fslib.errors import InputError
from fslib.ownership import Output


def files(text, names="abc"):
    return dict.fromkeys(names, text.encode())


def test_a_write_that_was_cut_short_can_be_repeated(tmp_path, monkeypatch):
    output = Output(tmp_path, "test")
    output.write(files("one"))
    moves = iter([shutil.move])
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(shutil, "move", lambda *paths: next(moves)(*paths))
        output.write(files("two"))
    output.write(files("three"))
    assert {path.read_text() for path in tmp_path.glob("[a-z]")} == {"three"}


@pytest.mark.parametrize("name", ["a", "c", "d"], ids=["to be replaced", "to be removed", "never ours"])
def test_a_users_version_stops_the_whole_write(tmp_path, contents, name):
    output = Output(tmp_path, "test")
    output.write(files("one"))
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} would be replaced"):
        output.write(files("two", "abd"))
    assert contents(tmp_path) == before


def test_only_its_own_outdated_files_are_removed(tmp_path):
    (tmp_path / "x").write_text("mine")
    Output(tmp_path, "other").write(files("theirs", "y"))
    Output(tmp_path, "test").write(files("one"))
    Output(tmp_path, "test").write(files("two", "a"))
    assert sorted(path.name for path in tmp_path.glob("[a-z]")) == ["a", "x", "y"]


def test_a_file_that_is_already_right_is_no_obstacle(tmp_path):
    (tmp_path / "a").write_text("one")
    Output(tmp_path, "test").write(files("one"))
    assert (tmp_path / "b").exists()


def test_a_record_cannot_claim_a_file_outside_its_folder(tmp_path):
    output = Output(tmp_path / "out", "test")
    output.write(files("same", "a"))
    (tmp_path / "precious").write_text("same")
    record = tmp_path / "out/.fslib-test.json"
    record.write_text(json.dumps({"../precious": json.loads(record.read_text())["a"]}))
    output.write({})
    assert (tmp_path / "precious").exists()
