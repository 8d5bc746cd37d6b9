"""A program written against a release keeps working, and a run that it stored opens and resumes."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import release_pin

import fslib
from fslib.errors import InputError
from fslib.publish.chapters import find_chapters
from fslib.publish.references import document
from fslib.sources import BOOK, ROOT
from fslib.study.recorded import recorded_runs

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/promised.json"))
CHAPTERS = {chapter.name: chapter for chapter in find_chapters(ROOT)}
UNFINISHED = RELEASES[0] / "unfinished-run"
# The old name stays as a keyword. The default model and methods follow the evidence, or the task.
RENAMED = {("recommend", "classifier"): "model"}
FREE_DEFAULTS = {"recommend": ["model", "methods"], "run_study": ["classifiers"]}
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def promised(request):
    return json.loads((request.param / "promised.json").read_text())


def test_public_names_keep_their_arguments(promised):
    for name, before in promised["arguments"].items():
        now = release_pin.arguments(getattr(fslib, name))
        before = {RENAMED.get((name, each), each): value for each, value in before.items()}
        for each in before.keys() & FREE_DEFAULTS.get(name, ()):
            before[each][1] = now[each][1]
        assert {each: now.get(each) for each in before} == before, name
        by_position = [each for each, (positional, _) in before.items() if positional]
        assert list(now)[: len(by_position)] == by_position, name
        assert all(now[each][1] is not None for each in now.keys() - before), name


def test_released_calls_mean_what_they_did():
    run = fslib.run_study(datasets="iris", methods="gini", settings={"folds": 2, "exponents": [0.5]}, jobs=1)
    assert set(run.results["classifier"]) == {"nb", "knn", "lda", "mlp"}
    iris, quick = fslib.load_table("iris"), {"methods": "gini", "n_jobs": 1}
    by_name, by_position = (
        fslib.recommend(iris.X, iris.y, classifier="nb", **quick),
        fslib.recommend(iris.X, iris.y, "nb", **quick),
    )
    assert by_name.curves.equals(by_position.curves)
    assert not by_name.curves.equals(fslib.recommend(iris.X, iris.y, **quick).curves)


def test_classes_keep_their_members(promised):
    for name, before in promised["members"].items():
        assert set(before) <= set(release_pin.members(getattr(fslib, name))), name


def test_commands_keep_their_flags(promised):
    for command, before in promised["flags"].items():
        now = release_pin.flags()[command]
        assert before.keys() <= now.keys(), command
        assert all(before.get(flag) for flag, required in now.items() if required), command


def test_chapters_keep_their_parameters(promised):
    for chapter, parameters in promised["parameters"].items():
        for name, default in parameters.items():
            assert CHAPTERS[chapter].parameters[name].check(default) == default


def test_pages_and_runs_keep_their_addresses(promised):
    pages = [*map(document, CHAPTERS), *(path.stem for path in BOOK.glob("*.md")), "search", "genindex"]
    assert set(promised["addresses"]["pages"]) <= {f"{page}.html" for page in pages}
    assert set(promised["addresses"]["runs"]) <= set(recorded_runs())


def test_selectors_pick_the_same(promised):
    assert release_pin.picks({name.split()[0] for name in promised["picks"]}) == promised["picks"]


@pytest.mark.parametrize(
    ("release", "name"),
    [(folder, name) for folder in RELEASES for name in zipfile.ZipFile(folder / "notebooks.zip").namelist()],
    ids=lambda value: Path(value).stem,
)
def test_a_released_notebook_still_runs(release, name, run_notebook):
    """The teacher's copy, which holds every line of the students' and the solutions too."""
    notebook = nbformat.reads(zipfile.ZipFile(release / "notebooks.zip").read(name).decode(), 4)
    text = run_notebook(notebook)
    assert text.count("Correct.") == sum("check" in cell.metadata.get("tags", ()) for cell in notebook.cells)
    assert "cannot be made here" not in text


def test_a_format_1_run_opens_whole_and_reading_changes_nothing(tmp_path, contents):
    folder = shutil.copytree(UNFINISHED, tmp_path / "run")
    stored = pd.concat(map(pd.read_parquet, sorted(folder.rglob("results*.parquet"))))
    key = ["dataset", "classifier", "fold", "method", "exponent"]
    pd.testing.assert_frame_equal(
        fslib.load_run(folder).results[stored.columns], stored.sort_values(key, ignore_index=True)
    )
    assert contents(folder) == contents(UNFINISHED)


def test_a_format_1_run_resumes(tmp_path):
    folder = shutil.copytree(UNFINISHED, tmp_path / "run")
    before = fslib.load_run(folder).results
    asked = {
        "datasets": "wine,iris",
        "methods": "jmi,gini",
        "classifiers": "nb,lda",
        "settings": {"folds": 3},
    }
    resumed, fresh = (fslib.run_study(out, **asked, jobs=1, progress=False).results for out in (folder, None))
    scores = ["dataset", "fold", "method", "exponent", "classifier", "accuracy", "balanced_accuracy"]
    pd.testing.assert_frame_equal(resumed[scores], fresh[scores])
    assert len(before[[*scores, "fit_seconds"]].merge(resumed)) == len(before) < len(resumed)


def test_a_format_1_run_of_plugins_resumes_unless_they_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASES[0], tmp_path / "copy"))
    monkeypatch.syspath_prepend(".")
    asked = {
        "datasets": "iris",
        "classifiers": "nb,lda",
        "settings": {"folds": 2, "exponents": [0.5]},
        "jobs": 1,
    }
    with pytest.raises(InputError, match="coarse"):
        fslib.run_study("plugin-run", methods={"coarse": fslib.RandomSelector()}, **asked)
    methods = {"mine": "released_plugin:Spread", "coarse": fslib.JMI(n_bins=3)}
    assert len(fslib.run_study("plugin-run", methods=methods, **asked).results) == 12


def test_released_notebooks_are_left_beside_new_ones(tmp_path, cli, contents):
    zipfile.ZipFile(RELEASES[0] / "notebooks.zip").extractall(tmp_path)
    before = contents(tmp_path)
    assert cli("notebooks", "--out", tmp_path).returncode == 0
    assert before.items() < contents(tmp_path).items()


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_sections_keep_their_addresses(release):
    def sections(notebook):
        text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        return set(re.findall("^## (.+)", text, re.M))

    archive = zipfile.ZipFile(release / "notebooks.zip")
    for name in archive.namelist():
        before = sections(nbformat.reads(archive.read(name).decode(), 4))
        assert before <= sections(CHAPTERS[Path(name).stem].notebook()), name
