"""A run loses nothing, and holds only what it says."""

import errno
import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import RFE, SelectFromModel, SelectKBest, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import fslib
from fslib import load_scores
from fslib.errors import InputError, WorkError
from fslib.models import MODELS

ASKED = {"datasets": "iris", "methods": "gini", "classifiers": "nb", "settings": {"folds": 2}}
FLAGS = ["--datasets", "iris", "--methods", "gini", "--classifiers", "nb", "--set", "folds=2", "--jobs", "1"]


def study(out=None, **changes):
    return fslib.run_study(out, **ASKED | changes, jobs=1, progress=False)


@pytest.fixture
def folder(tmp_path):
    study(tmp_path / "run")
    return tmp_path / "run"


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    noise = {f"n{at}": rng.normal(size=120) for at in range(5)}
    return pd.DataFrame(
        {"y": y, **noise, "signal": rng.normal(size=120) + 4 * y, "town": rng.choice([*"abcdef"], 120)}
    )


@pytest.mark.parametrize(
    "name", ["manifest.json", "datasets.parquet", "results.parquet", "selections.parquet", "parts/a", ".lock"]
)
@pytest.mark.parametrize("well_formed", [True, False])
def test_somebody_elses_file_is_refused(tmp_path, cli, contents, frame, name, well_formed):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    sound = frame.to_parquet() if name.endswith("parquet") else b'{"name": "my app"}'
    (tmp_path / name).write_bytes(sound if well_formed else b"my notes")
    before = contents(tmp_path)
    refused = cli("run", "--out", tmp_path, *FLAGS)
    assert refused.returncode == 2 and name.partition("/")[0] in refused.stderr
    assert contents(tmp_path) == before


def test_other_files_in_a_run_stay(folder, frame, contents):
    (folder / "parts").mkdir()
    frame.to_parquet(folder / "parts/results-mine.parquet")
    study(folder, methods="jmi")
    assert list(contents(folder / "parts")) == ["results-mine.parquet"]
    frame.to_parquet(folder / "datasets.parquet")
    before = contents(folder)
    with pytest.raises(InputError, match="datasets.parquet"):
        study(folder, datasets=[folder / "datasets.parquet"], target="y")
    assert contents(folder) == before


@pytest.mark.parametrize("call", ["read_bytes", "iterdir"])
def test_a_passing_error_at_any_read_loses_nothing(folder, monkeypatch, call):
    real, stored = getattr(Path, call), fslib.load_run(folder).results
    for at in range(99):
        reads = iter(range(10**6))

        def failing(path, at=at, reads=reads):
            if folder.parent in path.parents and next(reads) == at:
                raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))
            return real(path)

        copy = shutil.copytree(folder, folder.with_name(str(at)))
        with monkeypatch.context() as patch:
            patch.setattr(Path, call, failing)
            try:
                study(copy, methods="random")
                break
            except WorkError as error:
                assert "open files" in str(error)
        assert fslib.load_run(copy).results.query("method != 'random'")["fit_seconds"].tolist() == list(
            stored["fit_seconds"]
        )
        assert not list(copy.rglob("*damaged*"))
    assert at > 5 and next(reads) <= at


def test_damaged_files_are_set_aside_and_never_overwrite_each_other(folder):
    for text in b"first", b"second":
        (folder / "results.parquet").write_bytes(text)
        assert len(study(folder).results) == 12
    assert [path.read_bytes() for path in sorted(folder.glob("*damaged*"))] == [b"first", b"second"]


@pytest.mark.parametrize("recorded", [True, False], ids=["now", "first release"])
@pytest.mark.parametrize("methods", ["gini", [SelectKBest]])
def test_swapped_headers_are_refused(tmp_path, frame, recorded, methods):
    asked = {"datasets": [tmp_path / "t.csv"], "target": "y", "methods": methods}
    frame.to_csv(tmp_path / "t.csv", index=False)
    study(tmp_path / "run", **asked)
    if not recorded:
        manifest = json.loads((tmp_path / "run/manifest.json").read_text())
        del manifest["datasets"]["t"]["columns_sha256"], manifest["built_ins"]
        (tmp_path / "run/manifest.json").write_text(json.dumps(manifest))
    frame.rename(columns={"n0": "signal", "signal": "n0"}).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="t has changed"):
        study(tmp_path / "run", **asked, classifiers="lda")
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert set(study(tmp_path / "run", **asked, classifiers="lda").results["classifier"]) == {"nb", "lda"}


def test_other_groups_are_other_data(tmp_path, frame):
    frame.to_csv(tmp_path / "t.csv", index=False)
    asked = {"datasets": [tmp_path / "t.csv"], "target": "y"}
    study(tmp_path / "run", **asked, reading={"drop": ["town"]})
    with pytest.raises(InputError, match="groups"):
        study(tmp_path / "run", **asked, reading={"group": "town"})


def test_an_edit_to_a_module_that_a_plugin_imports_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("outer.py").write_text("from fslib import Gini\nfrom inner import BINS\nclass Mine(Gini): ...")
    Path("inner.py").write_text("BINS = 3")
    study("run", methods="outer:Mine")
    Path("inner.py").write_text("BINS = 4")
    with pytest.raises(InputError, match="edited"):
        study("run", methods="outer:Mine")


@pytest.mark.parametrize("change", ["build", "revision"])
def test_a_changed_built_in_is_not_mixed_in(folder, tmp_path, monkeypatch, change):
    other = {"build": {"classification": lambda setup: GaussianNB(var_smoothing=1)}, "revision": 2}
    monkeypatch.setitem(MODELS, "nb", replace(MODELS["nb"], **{change: other[change]}))
    with pytest.raises(InputError, match="nb has changed"):
        study(folder, methods="jmi")
    study(folder, classifiers="lda")
    study(tmp_path / "new", methods="jmi", classifiers="nb,lda")
    with pytest.warns(UserWarning, match="classifier nb"):
        joined = fslib.load_run(folder, tmp_path / "new").results
    assert set(joined.query("method == 'jmi'")["classifier"]) == {"lda"}


@pytest.mark.parametrize("named", [True, False])
def test_a_chapter_reads_a_file_again_as_the_run_did(tmp_path, monkeypatch, frame, named):
    monkeypatch.chdir(tmp_path)
    frame.rename(columns={"signal": "сигнал"}).to_csv("t.csv", sep=":", encoding="cp1251", index=False)
    first = study("run", datasets="t.csv", target="y", reading={"sep": ":", "encoding": "cp1251"})
    again = load_scores("run", ["t.csv"] if named else [], settings=["folds=4"]).run
    assert again.protocol.folds == 4 and not again.left_out
    assert again.manifest.datasets["t"].sha256 == first.manifest.datasets["t"].sha256
    Path("t.csv").write_bytes(b"\n".join(Path("t.csv").read_bytes().splitlines()[:60]))
    assert "has changed" in load_scores("run", settings=["folds=4"]).notes[0]


@pytest.mark.parametrize("failing", [fslib.Gini, GaussianNB])
def test_a_failed_fit_is_tried_again(tmp_path, cli, monkeypatch, failing):
    with monkeypatch.context() as patch:
        patch.setattr(failing, "fit", lambda *args: 1 / 0)
        failed = cli("run", "--out", tmp_path, *FLAGS)
    assert failed.returncode == 1 and "Every fit failed" in failed.stderr and "ZeroDiv" in failed.stderr
    assert cli("run", "--out", tmp_path, *FLAGS).returncode == 0
    assert list(fslib.load_run(tmp_path).results["accuracy"]) == list(study().results["accuracy"])


class Picking(BaseEstimator):
    def __init__(self, answer=None):
        self.answer = answer

    def fit(self, X, y):
        self.order_ = self.answer()
        return self

    def get_support(self): ...


class Predicting(DummyClassifier):
    def __init__(self, answer=None):
        super().__init__()
        self.answer = answer

    def predict(self, X):
        return self.answer(len(X))


class Unsure(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X) * np.nan


class NoScores(fslib.Ranker):
    def score_features(self, X, y):
        return np.full(X.shape[1], np.nan)


class NoCriterion(fslib.GreedySelector):
    def criterion(self, table):
        while True:
            yield table.relevance * np.nan


class Short(SelectKBest):
    def _get_support_mask(self):
        return np.ones(2, bool)


class Nothing(SelectKBest):
    """It takes a size, so it has no right to an empty answer."""

    def _get_support_mask(self):
        return np.zeros(4, bool)


BROKEN = [
    ("methods", Short(), "shape"),
    ("methods", SelectFromModel(GaussianNB(), importance_getter=lambda model: np.full(4, np.nan)), "NaN"),
    ("methods", NoScores(), "NaN"),
    ("methods", NoCriterion(), "NaN"),
    ("methods", SelectKBest(lambda X, y: np.full(X.shape[1], np.nan)), "NaN"),
    ("methods", Picking(lambda: [1, 1, 2]), "twice"),
    ("methods", Picking(lambda: [-1, 0]), "from 0 to 3"),
    ("methods", Picking(lambda: [4]), "from 0 to 3"),
    ("methods", Picking(lambda: [True, False]), "from 0 to 3"),
    ("methods", Nothing(), "no column"),
    ("methods", Picking(lambda: sys.exit(0)), "SystemExit"),
    ("classifiers", Predicting(lambda rows: [0]), "shape"),
    ("classifiers", Predicting(lambda rows: [0.5] * rows), "0.5"),
    ("classifiers", Predicting(lambda rows: [-1] * rows), "-1"),
    ("classifiers", Predicting(lambda rows: [3] * rows), "3"),
    ("classifiers", Predicting(lambda rows: ["setosa"] * rows), "setosa"),
    ("classifiers", Predicting(lambda rows: sys.exit(0)), "SystemExit"),
]


@pytest.mark.parametrize(("kind", "plugin", "cause"), [*BROKEN, ("classifiers", Unsure(), "NaN")])
def test_a_broken_answer_is_a_failure(kind, plugin, cause):
    results = study(**{kind: {"mine": plugin}}).results.query("method != 'none'")
    assert results["status"].str.contains(cause, regex=False).all() and results["accuracy"].isna().all()


@pytest.mark.parametrize(("kind", "plugin", "cause"), BROKEN)
def test_advice_refuses_a_broken_answer(kind, plugin, cause):
    iris = fslib.load_table("iris")
    options = {"methods": [plugin]} if kind == "methods" else {"classifier": plugin, "methods": "gini"}
    with pytest.raises(InputError, match=cause):
        fslib.recommend(iris.X, iris.y, **options, n_jobs=1)


def test_a_module_that_exits_is_no_success(tmp_path, monkeypatch, cli):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "leaves.py").write_text("raise SystemExit(0)")
    assert cli("run", "--out", tmp_path / "run", "--methods", "leaves:Now").returncode == 2


@pytest.mark.parametrize("kind", [RFE, SelectFromModel, SequentialFeatureSelector])
def test_a_category_does_not_make_a_selector_keep_the_first_columns(tmp_path, frame, kind):
    frame.to_csv(tmp_path / "t.csv", index=False)
    asked = {"datasets": [tmp_path / "t.csv"], "target": "y", "settings": {"folds": 2, "exponents": [0.5]}}
    for picks in study(**asked, methods=[kind(LogisticRegression())]).selections["columns"]:
        assert len(picks) == 3 and "signal" in (picks if kind is SequentialFeatureSelector else picks[:1])


def test_the_catalogue_replaces_only_a_summary(tmp_path, cli, monkeypatch):
    monkeypatch.setattr("fslib.data.catalogue.summary_for", lambda *args: {"funnel": 1})
    assert [cli("catalogue", "x", "--out", tmp_path / "a.json").returncode for _ in range(2)] == [0, 0]
    (tmp_path / "a.json").write_text("[1]")
    assert cli("catalogue", "x", "--out", tmp_path / "a.json").returncode == 2
    assert (tmp_path / "a.json").read_text() == "[1]"
