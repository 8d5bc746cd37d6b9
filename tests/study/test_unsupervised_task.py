"""The task `unsupervised` in a study, and on the command line."""

from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.preprocessing import scale

import fslib
from fslib.errors import InputError
from fslib.evaluation.resolve import resolve_methods
from fslib.models import MODELS
from fslib.study.experiment import folds_of, prepared
from fslib.study.protocol import PRESETS, UNSUPERVISED_METHODS
from fslib.yardsticks import MCFS, NDFS

QUICK = {"sizes": [3], "folds": 2}
TASK = "--task", "unsupervised"


@pytest.fixture
def file(tmp_path):
    frame = load_wine(as_frame=True).frame
    frame.insert(0, "cellar", np.array(list("abcdefg"))[(2 * frame["target"] + frame.index % 3) % 7])
    frame.iloc[::11, 3] = np.nan
    frame.to_csv(tmp_path / "wine.csv", index=False)
    return tmp_path / "wine.csv"


@pytest.mark.parametrize("preset", PRESETS)
def test_permuted_labels_change_no_sample_pick_or_cluster(file, preset):
    protocol = PRESETS[preset].changed(QUICK | {"max_rows": 100, "repeats": 1})
    methods = resolve_methods([*UNSUPERVISED_METHODS, MCFS, NDFS]).values()

    def all_but_the_scores(table):
        study_fold = folds_of(prepared(table, protocol), protocol)[0]
        rows = study_fold.selections(methods)
        assert {row["status"] for row in rows} == {"ok"}
        answer = study_fold._fold().predict(MODELS["kmeans"], range(6))
        return [row["columns"] for row in rows], answer.predicted.tolist(), list(study_fold.table.lines)

    table = fslib.load_table(file, task="unsupervised")
    permuted = replace(table, y=np.random.default_rng(0).permutation(table.y))
    assert all_but_the_scores(permuted) == all_but_the_scores(table)


@pytest.mark.parametrize("seed", range(3))
def test_rounding_changes_no_pick_or_cluster_where_distances_tie(seed):
    protocol = PRESETS["corrected"].changed(QUICK)
    wine = fslib.load_table("wine", task="unsupervised")
    counts = np.random.default_rng(seed).integers(3, size=wine.X.shape).astype(float)
    counts[:, 6:] = counts[:, :1] > counts[:, 1:8]

    def picks_and_clusters(X):
        study_fold = folds_of(replace(wine, X=X), protocol)[0]
        rows = study_fold.selections(resolve_methods(["laplacian", MCFS, NDFS]).values())
        answers = [study_fold._fold().predict(model, range(6, 10)) for model in clusterers]
        return [row["columns"] for row in rows], [answer.predicted.tolist() for answer in answers]

    clusterers = MODELS["kmeans"], MODELS["ward"]
    assert picks_and_clusters(0.3 * counts + 7) == picks_and_clusters(counts)


def test_the_scores_are_scikit_learns_means_over_seeds():
    run = fslib.run_study(datasets="wine", task="unsupervised", methods="variance", settings=QUICK, jobs=1)
    X, y = load_wine(return_X_y=True)
    train = folds_of(fslib.load_table("wine", task="unsupervised"), run.protocol)[0].split.train
    kept = scale(X[train][:, np.sort(X[train].var(axis=0).argsort()[-3:])])
    clusterings = {
        "kmeans": [KMeans(3, n_init=1, random_state=seed).fit_predict(kept) for seed in range(1, 11)],
        "ward": [AgglomerativeClustering(3).fit_predict(kept)],
    }
    stored = run.results.query("fold == 0 and method == 'variance'").set_index("classifier")
    for model, found in clusterings.items():
        for metric, score in ("nmi", normalized_mutual_info_score), ("ari", adjusted_rand_score):
            assert stored.loc[model, metric] == pytest.approx(
                np.mean([score(y[train], one) for one in found])
            )


@pytest.mark.parametrize("protocol", ["corrected", "modern"])
def test_run_verify_and_compare(cli, file, tmp_path, protocol):
    out = tmp_path / "run"
    asked = "--datasets", f"{file},iris", "--protocol", protocol, "--set", "folds=2", "--set", "repeats=1"
    assert cli("run", *asked, "--set", "sizes=3", *TASK, "--jobs", 1, "--out", out).returncode == 0
    scores = fslib.load_scores(out)
    assert (scores.metric, scores.classifiers, scores.notes) == ("nmi", ["kmeans", "ward"], [])
    assert set(scores.methods) == set(UNSUPERVISED_METHODS)
    assert cli("verify", out, "--sample", 6).returncode == 0
    assert cli("compare", out, "--metric", "ari", "--out", tmp_path / "board").returncode == 0
    assert "Clustering, at equal sizes" in (tmp_path / "board/leaderboard.html").read_text()
    as_classes = cli("run", *asked, "--set", "sizes=3", "--task", "classification", "--out", out)
    assert as_classes.returncode == 2 and "Use another --out" in as_classes.stderr


def test_a_table_that_a_stored_run_lacks_is_clustered_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asked = {"task": "unsupervised", "methods": "variance", "settings": QUICK, "jobs": 1}
    fslib.run_study("stored", datasets="iris", **asked)
    added = fslib.load_scores("stored", datasets=["iris", "wine"]).only(dataset="wine")
    direct = fslib.run_study(datasets="wine", **asked).results.query("method == 'variance'")
    assert list(added.table["score"]) == pytest.approx(list(direct.groupby("classifier")["nmi"].mean()))


def test_plug_ins():
    methods = "sklearn.feature_selection:VarianceThreshold,fslib:AutoSelector,fslib:LaplacianScore"
    models = "sklearn.mixture:GaussianMixture,sklearn.cluster:DBSCAN"
    run = fslib.run_study(
        datasets="iris", task="unsupervised", methods=methods, models=models, settings=QUICK, jobs=1
    )
    assert set(run.results["status"]) == {"ok"} and run.results["nmi"].min() > 0.3


@pytest.mark.parametrize(
    "name",
    ["jmi", "fdr", "fslib:ReliefF", "sklearn.feature_selection:SelectKBest", "sklearn.feature_selection:RFE"],
)
def test_a_method_that_needs_labels_is_refused_by_name(cli, file, name):
    with pytest.raises(InputError, match=f"^{name} cannot do a clustering, for lack of labels"):
        fslib.run_study(datasets="iris", task="unsupervised", methods=["auto", name])
    refused = cli("select", file, *TASK, "--method", name)
    assert refused.returncode == 2 and f"{name} cannot do" in refused.stderr


@pytest.mark.parametrize("method", UNSUPERVISED_METHODS)
def test_select_needs_no_target(cli, file, method):
    result = cli("select", file, *TASK, "--method", method, "-k", 15)
    assert result.returncode == 0 and "leakage" not in result.stderr
    assert set(pd.read_csv(StringIO(result.stdout))["feature"]) == set(pd.read_csv(file))


def test_a_row_of_dashes_changes_nothing(cli, file):
    header, rows = file.read_text().split("\n", 1)
    dashed = file.with_name("dashed.csv")
    dashes = ",-" * header.count(",")  # under the numbers, since in a category a dash is a level
    dashed.write_text(f"{header}\n{dashes}\n{rows}")
    result = cli("select", dashed, *TASK)
    assert result.stdout == cli("select", file, *TASK).stdout and "no value, first line 2" in result.stderr


def test_select_picks_as_the_class_does_and_sets_a_named_target_aside(cli, file):
    X = pd.read_csv(file).drop(columns="target")
    expected = X.columns[fslib.AutoSelector(10, task="unsupervised").fit(X).order_]
    assert list(
        pd.read_csv(StringIO(cli("select", file, *TASK, "--target", "target").stdout))["feature"]
    ) == list(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("select",), "--target, or give --task unsupervised"),
        (("select", *TASK, "--own-size"), "takes no --own-size"),
        (("select", *TASK, "--fdr", 0.1), "takes no --fdr"),
        (("report", *TASK, "--target", "target", "--out", "unwritten"), "Advice needs a target"),
    ],
)
def test_refusals(cli, file, arguments, message, monkeypatch):
    monkeypatch.chdir(file.parent)
    result = cli(*arguments, file)
    assert result.returncode == 2 and message in result.stderr
