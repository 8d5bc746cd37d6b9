"""What a chapter computes when its parameters go beyond the stored run."""

import sys

import pandas as pd
import pytest
from sklearn.datasets import load_wine

from fslib import load_run, run_study
from fslib.book.site.inputs import ChapterInputs
from fslib.errors import InputError
from fslib.study.live import run_for
from fslib.study.store import KEYS

SMALL = {"settings": {"folds": 2, "exponents": [0.5, 0.8]}, "jobs": 1, "progress": False}
PLUGIN = """from fslib import Ranker
class Mine(Ranker):
    def score_features(self, X, y):
        return {}X[0]
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A stored run of a file, in the working directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    load_wine(as_frame=True).frame.to_csv("t.csv", index=False)
    run_study("stored", datasets="t.csv", methods="gini", models="nb", **SMALL)
    yield tmp_path
    sys.modules.pop("mine", None)


def live(here, progress=False, **asked):
    return run_for("stored", **asked, metric=None, root=here / "live", progress=progress)


def computed(here, kind="results"):
    rows = pd.concat(getattr(load_run(each.parent), kind) for each in here.glob("live/*/manifest.json"))
    return set(rows.filter(["dataset", "method", "classifier"]).agg(" ".join, axis=1)) if len(rows) else set()


def plugin(here, sign):
    (here / "mine.py").write_text(PLUGIN.format(sign))
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("asked", "fits", "selections"),
    [
        ({"methods": ["gini", "jmi"]}, {"t jmi nb"}, {"t jmi"}),
        ({"classifiers": ["nb", "lda"]}, {"t gini lda", "t none lda"}, set()),
        ({"datasets": ["t.csv", "iris"]}, {"iris gini nb", "iris none nb"}, {"iris gini"}),
    ],
)
def test_only_what_is_lacking_is_computed_and_the_whole_is_as_if_run_at_once(here, asked, fits, selections):
    joined = live(here, **asked)
    assert (computed(here), computed(here, "selections")) == (fits, selections)
    at_once = run_study(**{"datasets": "t.csv", "methods": "gini", "classifiers": "nb"} | asked, **SMALL)
    ours, theirs = (run.results.set_index(KEYS["results"])["accuracy"].to_dict() for run in (joined, at_once))
    assert ours == theirs


def test_adding_a_dataset_needs_none_of_the_others(here, monkeypatch):
    monkeypatch.setattr("fslib.data.mirror.public_table", None)
    found = run_for("thesis", ["1061", "iris"], ["jmi"], ["nb"], metric=None, root=here, progress=False)
    assert set(found.results["dataset"]) == {"1061", "iris"}


def test_changed_data_is_computed_whole(here):
    load_wine(as_frame=True).frame[5:].to_csv("t.csv", index=False)
    joined = live(here, methods=["gini", "jmi"])
    assert computed(here) == {"t none nb", "t gini nb", "t jmi nb"}
    assert "has changed" in joined.left_out[-1]


def test_an_edited_plugin_is_computed_on_the_stored_datasets_too(here):
    plugin(here, "")
    run_study("stored", datasets="t.csv", methods="mine:Mine", models="nb", **SMALL)
    plugin(here, "-")
    live(here, datasets=["t.csv", "iris"])
    assert {each for each in computed(here) if each.startswith("t ")} == {"t mine:Mine nb"}


def test_the_work_is_announced_once(here, caplog):
    for _ in range(2):
        live(here, True, methods=["gini", "jmi"], classifiers=["nb", "lda"])
    assert [each for each in caplog.messages if each.startswith("To run")] == [
        "To run on 1 dataset(s), under the protocol corrected with folds=2, exponents=0.5 0.8: "
        "2 selections by jmi; 14 fits of nb, lda.",
    ]


def test_missing_data_stops_it_before_any_work(here):
    (here / "t.csv").unlink()
    with pytest.raises(InputError, match="no file or dataset"):
        live(here, settings=["bins=3"])
    assert not list(here.glob("live/*/*.parquet"))


def test_a_chapters_fingerprint_follows_all_that_it_reads(here, monkeypatch):
    (here / "mirror").mkdir()
    (here / "mirror/61.parquet").write_text("one")
    (here / "own.csv").write_text("a")
    monkeypatch.setenv("FSLIB_DATA_DIR", "mirror")
    plugin(here, "")
    values = {"run": "thesis,stored", "methods": ["jmi", "mine:Mine"], "data": "own.csv", "alpha": 0.1}
    seen = [ChapterInputs(here).fingerprint(values)]
    for change in (
        lambda: (here / "own.csv").write_text("b"),
        lambda: plugin(here, "-"),
        lambda: run_study("stored", datasets="t.csv", methods="jmi", models="nb", **SMALL),
        lambda: (here / "t.csv").write_text("behind the run"),
        lambda: (here / "mirror/61.parquet").write_text("other"),
        lambda: monkeypatch.setattr("fslib.book.site.inputs.digest_of_fslib", lambda: "edited"),
        lambda: monkeypatch.setattr("fslib.book.site.inputs.BOOK", here),
    ):
        assert ChapterInputs(here).fingerprint(values) == seen[-1]
        change()
        seen.append(ChapterInputs(here).fingerprint(values))
    assert len(set(seen)) == len(seen)
    assert ChapterInputs(here).fingerprint({"catalogue": "openml"}) is None


def test_a_classifier_joins_a_run_of_both_tasks(here):
    run_study("both", datasets="iris,diabetes", methods="gini", models="knn", **SMALL)
    run = run_for("both", classifiers="nb", metric=None, root=here / "live", progress=False)
    assert set(zip(run.results["dataset"], run.results["classifier"], strict=True)) == {("iris", "nb")}
