"""The chapters on awkward runs, and as students get them."""

import re

import nbformat
import pandas as pd
import pytest
from sklearn.datasets import make_regression

from fslib import load_scores, run_study
from fslib.book import discoveries, no_labels
from fslib.book.site.chapters import find_chapters
from fslib.book.site.course import notebook_text
from fslib.errors import InputError, NotApplicable
from fslib.sources import ROOT

CHAPTERS = {chapter.name: chapter for chapter in find_chapters(ROOT)}
STUDY = ["datasets", "runtime", "statistics", "guidelines", "audit", "scorecard", "clustering"]


@pytest.fixture
def prose(run_notebook):
    def run(name, solutions=True, **values):
        return run_notebook(nbformat.reads(notebook_text(CHAPTERS[name], {}, solutions, values), 4))

    return run


@pytest.fixture(scope="module")
def one_dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one")
    run_study(
        folder,
        protocol="thesis",
        settings={"folds": 3},
        datasets="wine",
        methods="gini,cfs",
        classifiers="nb",
        jobs=1,
        progress=False,
    )
    return str(folder)


@pytest.mark.xdist_group("one dataset")
@pytest.mark.parametrize("name", STUDY)
def test_one_dataset_and_two_methods(prose, one_dataset, name):
    quick = {"steps": ["thesis", "steps/1-gini"], "seeds": ["corrected"]} if name == "audit" else {}
    text = prose(name, run=one_dataset, **quick)
    assert "1 dataset (1 multiclass), 2 methods" in text
    assert not re.search(r"\bnan\b|Not right", text)
    assert name in ("datasets", "runtime") or "cannot be made here" in text or "not testable" in text


@pytest.mark.parametrize("name", ["statistics", "scorecard"])
def test_one_task(prose, name):
    text = prose(name, datasets=["1061", "841", "834"], classifiers=["nb", "lda"])
    assert re.search("the run has only one task|Binary fares better.{0,40}not testable", text, re.S)
    assert not re.search(r"\bnan\b", text)


def test_the_prose_follows_alpha(prose):
    small = {"datasets": ["1061", "841", "834", "377", "1468", "40496"], "classifiers": ["nb", "lda"]}
    assert "which is significant" in prose("statistics", **small)
    assert "which is not significant" in prose("statistics", alpha=1e-300, **small)


def test_changing_the_experiment_runs_it(prose):
    scores = load_scores("thesis", ["iris"], ["jmi"], ["nb"], ["bins=4", "folds=3"])
    assert (scores.run.protocol.name, len(scores.run.results)) == ("thesis with folds=3, bins=4", 18)


def test_a_student_notebook_runs_unanswered(prose):
    assert prose("statistics", solutions=False, datasets=["1061", "377"]).count("Not answered yet") == 2


@pytest.mark.parametrize("name", ["runtime", "guidelines", "scorecard"])
def test_a_joined_plugin_from_other_hardware(prose, mirror, tmp_path, monkeypatch, name):
    monkeypatch.setattr("fslib.study.jobs.hardware", lambda: "an abacus")
    method = "sklearn.feature_selection:SelectKBest"
    asked = {"datasets": "1061,841,1565", "methods": method, "classifiers": "nb", "data_dir": mirror}
    run_study(tmp_path / "mine", **asked, jobs=1, progress=False)
    text = prose(name, run="corrected,mine")
    assert "different hardware" in text and "3 datasets" in text and "Not right" not in text
    assert name != "guidelines" or method in text


@pytest.fixture(scope="module")
def regression(tmp_path_factory):
    folder = tmp_path_factory.mktemp("regression")
    for seed in range(3):
        X, y = make_regression(80, 8 + seed, n_informative=3, noise=20, random_state=seed)
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(folder / f"table{seed}.csv", index=False)
    asked = {"datasets": sorted(folder.iterdir()), "methods": "gini,cfs,l1,random", "models": "linear,knn"}
    for protocol in "corrected", "modern":
        run_study(
            folder / protocol, protocol=protocol, settings={"folds": 2}, **asked, jobs=1, progress=False
        )
    return folder


@pytest.mark.xdist_group("regression")
@pytest.mark.parametrize("name", STUDY)
def test_a_regression_run(prose, regression, name):
    if name in ("runtime", "statistics", "audit"):
        quick = {"steps": ["thesis", "steps/1-gini"], "seeds": ["corrected"]} if name == "audit" else {}
        text = prose(name, run=str(regression / "corrected"), **quick)
        assert "3 datasets (3 regression)" in text and "The thesis studied classes" in text
        assert not re.search(r"\bnan\b|Not right", text)
    else:
        with pytest.raises(NotApplicable, match="regression run"):
            prose(name, run=str(regression / "corrected"))


@pytest.mark.xdist_group("regression")
def test_absolute_sizes_and_an_error_as_the_metric(prose, regression):
    text = prose("statistics", run=str(regression / "modern"), metric="rmse")
    assert "A gain is a fall in RMSE" in text and not re.search(r"\bnan\b|Not right", text)
    with pytest.raises(NotApplicable, match="powers"):
        prose("runtime", run=str(regression / "modern"))


@pytest.mark.xdist_group("regression")
def test_a_page_says_that_it_does_not_apply(regression, cli, tmp_path):
    """Other pages link to sections that these two then lack."""
    asked = "scorecard", "guidelines", "-p", "run", regression / "corrected"
    assert cli("build", *asked, "--out", tmp_path).returncode == 0
    for page in "scorecard", "guidelines", "index":
        assert "was given a regression run" in (tmp_path / f"html/{page}.html").read_text()


def test_your_data_on_a_quantity(prose):
    text = prose("your-data", data="diabetes", metric="mae", max_rows=100)
    assert (
        "this is a regression" in text
        and "expect MAE" in text
        and "Ridge()" in text
        and "Guessing" not in text
    )


TODAY = {
    "selection-today": {"repeats": 1, "finders": ["anova", "cfs"]},
    "multiclass-loss": {"repeats": 1},
}


@pytest.mark.xdist_group("one dataset")
@pytest.mark.parametrize("name", TODAY)
def test_a_benchmark_of_one_dataset_without_auto(prose, one_dataset, name):
    text = prose(name, run=one_dataset, **TODAY[name])
    assert "cannot be made here" in text and "If you select, start" not in text
    assert not re.search(r"\bnan\b|Not right", text)


@pytest.mark.xdist_group("regression")
@pytest.mark.parametrize("name", TODAY)
def test_a_benchmark_of_regressions_alone(prose, regression, name):
    text = prose(name, run=str(regression / "modern"), **TODAY[name])
    assert "cannot be made here" in text and not re.search(r"\bnan\b|Not right", text)


def test_a_method_that_did_not_win_is_not_advised(prose):
    text = prose("selection-today", featured="cfs", **TODAY["selection-today"])
    assert "How far CFS is ahead" in text and "without asking the model, CFS" in text
    assert "If you select, start" not in text and not re.search(r"\bnan\b|Not right", text)


def test_discoveries_in_a_table_of_ones_own_at_a_rate_that_was_not_recorded(prose, tmp_path):
    markers, risk = discoveries.clinic()
    markers.assign(risk=risk).to_csv(tmp_path / "clinic.csv", index=False)
    text = prose("false-discoveries", data=str(tmp_path / "clinic.csv"), adjust=["age"], fdr=0.03)
    assert "nothing was recorded at a rate of 0.03" in text and "m21" in text and "Our copy has" not in text
    assert not re.search(r"\bnan\b|Not right", text)


@pytest.fixture(scope="module")
def clusters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clusters")
    asked = {"task": "unsupervised", "settings": {"sizes": [2, 3], "folds": 2}, "jobs": 1, "progress": False}
    run_study(folder / "one", datasets="wine", methods="variance,random", models="ward", **asked)
    run_study(folder / "three", datasets="wine,iris,breast-cancer", **asked)
    return folder


@pytest.mark.xdist_group("clusters")
@pytest.mark.parametrize(("run", "clusterer"), [("one", "ward"), ("three", "kmeans")])
def test_no_labels_on_a_run_of_ones_own(prose, clusters, run, clusterer):
    asked = {"unsupervised_run": str(clusters / run), "clusterer": clusterer}
    text = prose("no-labels", **asked, dataset="iris", noise=0, picks=2)
    assert "none of the sensor tables" in text and "Of the 2 picks, 2 came from the real table" in text
    assert ("points against random columns" in text) == (run == "three")
    assert not re.search(r"\bnan\b|Not right|Select only if you need", text)


@pytest.mark.xdist_group("clusters")
def test_the_other_chapters_on_an_unsupervised_run(prose, clusters):
    text = prose("statistics", run=str(clusters / "three"))
    assert "scored by NMI" in text and not re.search(r"\bnan\b|Not right", text)
    with pytest.raises(NotApplicable, match="No labels"):
        prose("scorecard", run=str(clusters / "three"))


@pytest.mark.parametrize(
    ("run", "clusterer", "message"),
    [("clustering", "kmeans", "a run with labels"), ("unsupervised", "nb", "It has kmeans, ward")],
)
def test_a_run_that_no_labels_cannot_use(run, clusterer, message):
    with pytest.raises(InputError, match=message):
        no_labels.open_run(run, clusterer)
