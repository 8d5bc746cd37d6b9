"""A program written against a release keeps working, and a run that it stored opens and resumes."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import release_pin

import fslib
from fslib.book.site.chapters import find_chapters
from fslib.book.site.references import document
from fslib.errors import InputError
from fslib.sources import BOOK, ROOT
from fslib.study.recorded import recorded_runs

RELEASES = {path.parent.name: path.parent for path in sorted(Path(__file__).parent.glob("*/promised.json"))}
CHAPTERS = {chapter.name: chapter for chapter in find_chapters(ROOT)}
UNFINISHED = RELEASES["30804ca"] / "unfinished-run"
# The default model and methods follow the evidence, or the task.
FREE_DEFAULTS = {"recommend": ["model", "methods"], "run_study": ["classifiers"]}
UNDOCUMENTED = {"is_robust", "for_method"}  # the pin has every member without an underscore
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=RELEASES)
def promised(request):
    return json.loads((RELEASES[request.param] / "promised.json").read_text())


def test_public_names_keep_their_arguments(promised):
    for name, before in promised["arguments"].items():
        now = release_pin.arguments(getattr(fslib, name))
        if name == "recommend" and "model" not in before:  # its old name stays as a keyword
            before = {"model" if each == "classifier" else each: value for each, value in before.items()}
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
        assert set(before) - UNDOCUMENTED <= set(release_pin.members(getattr(fslib, name))), name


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
    names = {name.split()[0] for name in promised["picks"]} - {"AutoSelector"}
    now = release_pin.picks(names)
    assert now == {name: picks for name, picks in promised["picks"].items() if name != "AutoSelector"}


def test_auto_selector_picks_the_same_when_it_is_given_a_size():
    promised = json.loads((RELEASES["035fc82"] / "promised.json").read_text())["picks"]["AutoSelector"]
    assert release_pin.picks(["AutoSelector"], sizes=[7])["AutoSelector"] == promised[::2]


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
    monkeypatch.chdir(shutil.copytree(RELEASES["30804ca"], tmp_path / "copy"))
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


def test_sections_keep_their_addresses(promised):
    for chapter, before in promised["sections"].items():
        assert set(before) <= set(release_pin.sections(CHAPTERS[chapter].notebook())), chapter


def test_a_format_2_run_opens_whole_verifies_and_resumes(tmp_path, cli, contents):
    folder = shutil.copytree(RELEASES["035fc82"] / "run", tmp_path / "run")
    stored = pd.read_parquet(folder / "results.parquet")
    pd.testing.assert_frame_equal(fslib.load_run(folder).results[stored.columns], stored)
    assert contents(folder) == contents(RELEASES["035fc82"] / "run")
    assert "Recomputed 30: no difference" in cli("verify", folder, "--sample", 30).stdout

    protocol = "--protocol", "modern", "--set", "repeats=1", "--set", "folds=3"
    work = "--datasets", "wine,diabetes", "--methods", "jmi,fslib:MRMR,gini", "--models", "linear,boosting"
    assert cli("run", "--out", folder, *protocol, *work, "--jobs", 1).returncode == 0
    resumed = fslib.load_run(folder).results
    timed = ["dataset", "fold", "method", "size", "classifier", "fit_seconds"]
    assert len(stored[timed].merge(resumed)) == len(stored) < len(resumed)


def test_a_released_pipeline_predicts_as_it_did():
    folder = RELEASES["035fc82"]
    printed = subprocess.check_output([sys.executable, folder / "report/pipeline.py", folder / "new.csv"])
    assert printed.decode().split() == (folder / "report/predictions.txt").read_text().split()
