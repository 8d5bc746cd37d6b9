"""Advice on tables with gaps, categories, wild cells, rare classes and dependent rows."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import FixedThresholdClassifier, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import fslib
from fslib.advice.dependence import signs_of_dependence, with_copies_together
from fslib.advice.frames import table_of
from fslib.advice.interval import intervals
from fslib.advice.ranking import _by_any_method, rank_columns
from fslib.data.leak_checks import outlier_notices, suspicious_columns
from fslib.errors import InputError
from fslib.evaluation.methods import METHODS
from fslib.evaluation.metrics import METRICS, Prediction
from fslib.evaluation.splits import Split

recommend = partial(fslib.recommend, model="nb", methods="anova", n_jobs=1)
SUPERVISED = sorted(METHODS.keys() - {"spec", "laplacian", "random", "variance", "plain-jmi"})
pytestmark = pytest.mark.filterwarnings("ignore")


def noise(rows=200, columns=5, seed=0):
    rng = np.random.default_rng(seed)
    return rng, pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("n"), rng.permutation(rows) % 2


def as_table(X, y, groups=None):
    return table_of(X, y, groups, None)[0]


SIGNALS = {
    "wild cell": lambda rng, y: np.r_[1e308, rng.normal(2.5 * y[1:])],
    "long tail": lambda rng, y: -np.exp(6 * rng.normal(2.5 * y)),
    "tiny": lambda rng, y: 1e-170 * rng.normal(2.5 * y),
    "gap": lambda rng, y: np.where(y == (rng.random(len(y)) < 0.95), np.nan, rng.normal(size=len(y))),
    "yes or blank": lambda rng, y: np.where(y == (rng.random(len(y)) < 0.95), "yes", None),
    "many levels": lambda rng, y: (
        (2 * rng.integers(0, 15, len(y)) + y + (rng.random(len(y)) < 0.03)).astype(str) + "x"
    ),
}


@pytest.mark.parametrize("method", SUPERVISED)
@pytest.mark.parametrize("signal", SIGNALS)
@settings(max_examples=3)
@given(seed=st.integers(0, 1000))
def test_no_preparation_destroys_a_signal(method, signal, seed):
    rng, X, y = noise(seed=seed)
    X = X.assign(code=rng.integers(0, 40, len(y)).astype(str) + "x", signal=SIGNALS[signal](rng, y))
    assert rank_columns(as_table(X, y), method, 3)["feature"][0] == "signal"


@pytest.mark.parametrize("signal", SIGNALS)
@pytest.mark.parametrize("model", ["lda", "boosting"])
def test_nor_for_the_model(signal, model):
    rng, X, y = noise(600, 1)
    advice = recommend(X.assign(signal=SIGNALS[signal](rng, y)), y, model=model, max_features=1)
    assert advice.columns == ["signal"] and advice.score > 0.8


def test_a_quantity_may_be_proportional_to_a_long_tail():
    _, X, _ = noise(800, 2)
    X["size"] = np.exp(1.5 * X["n0"])
    assert recommend(X.drop(columns="n0"), 3 * X["size"], model="linear").score > 0.99


@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC()])
def test_a_rare_class_is_scored_as_the_pipeline_decides(model):
    _, X, _ = noise(2000, 3)
    y = np.arange(2000) < 20
    X["n1"] += 2 * y
    advice = recommend(X, y, model=model)
    pipeline = make_pipeline(fslib.Preparation(), fslib.EqualClasses(model))
    predicted = cross_val_predict(pipeline, X, y, cv=StratifiedKFold(5, shuffle=True, random_state=0))
    assert advice.baseline == pytest.approx(balanced_accuracy_score(y, predicted))
    assert advice.columns == ["n1"] and advice.score > 0.75
    assert recommend(X, y, model=model, metric="accuracy").score > 0.98


@pytest.mark.parametrize("model", ["tree", "knn", "boosting"])
def test_a_rare_class_is_found_by_models_that_look_at_few_rows(model):
    rng, y = np.random.default_rng(0), np.arange(1500) < 20
    X = pd.DataFrame({"signal": rng.normal(1.5 * y), "noise": rng.normal(size=1500)})
    assert recommend(X, y, model=model, methods="anova", n_jobs=1).score > 0.66  # the best possible is 0.77


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(class_weight={0: 1, 1: 2}),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.25),
    ],
)
def test_a_models_own_weights_or_threshold_are_left_alone(model):
    _, X, _ = noise()
    y = np.arange(200) % 5 // 4
    assert list(fslib.EqualClasses(model).fit(X, y).predict(X)) == list(model.fit(X, y).predict(X))


def test_max_features():
    _, X, _ = noise(400, 6)
    advice = recommend(X, X.sum(axis=1) > 0, max_features=4)
    assert len(advice.columns) == 4 and advice.score < advice.baseline
    with pytest.raises(InputError, match="max_features"):
        recommend(X, X.sum(axis=1) > 0, max_features=0)


@pytest.mark.parametrize("recall", [0.6, 0.9])
def test_the_interval_covers_with_five_positives(recall):
    rng, y, held = np.random.default_rng(0), (np.arange(105) < 5).astype(int), []
    table, splits = as_table(rng.random((105, 1)), y), [Split(y < 0, y >= 0)]
    for _ in range(40):
        predicted = np.where(rng.random(105) < np.where(y, recall, 0.98), y, 1 - y)
        answers = [Prediction(y, predicted, np.bincount(y))]
        low, high = intervals(table, splits, answers, answers, METRICS["balanced_accuracy"], 0).score
        held.append(low <= (recall + 0.98) / 2 <= high)
    assert np.mean(held) >= 0.9


def test_steady_noise_is_no_finding():
    _, X, y = noise(60, 80)
    blind = recommend(X, y, max_features=2)
    assert blind.stability.max() > 0.25 > blind.chance.max() and blind.p_values.min() > 0.05
    assert blind.chance.sum() == pytest.approx(len(blind.columns))
    found = recommend(X.assign(n7=X["n7"] + 2 * y), y, max_features=2).p_values
    assert list(found.index[found <= 0.05]) == ["n7"]


def test_copies_stay_in_one_fold():
    rng, X, _ = noise()
    rows = np.r_[np.arange(200), rng.integers(0, 30, 140)]
    copied = X.iloc[rows].reset_index(drop=True).assign(serial=rng.permutation(340))
    advice = recommend(copied, rows < 30, model="tree")
    assert advice.score < 0.62 and any("140 row(s) are copies" in each for each in advice.notices)


def test_copies_join_the_given_groups_and_few_values_are_no_copies():
    rng, X, y = noise(40)
    X.iloc[39] = X.iloc[0]
    groups = with_copies_together(as_table(X, y, np.arange(40) // 2))[0].groups
    assert list(np.flatnonzero(groups == groups[0])) == [0, 1, 38, 39]
    assert with_copies_together(as_table(rng.integers(0, 3, (500, 5)), np.arange(500) % 2))[0].groups is None


def test_signs_of_dependence():
    rng, X, y = noise(300, 6)
    subject = rng.permutation(300) // 5
    repeated = X.iloc[subject].reset_index(drop=True) + 0.03 * X
    assert "near copy" in signs_of_dependence(as_table(repeated, subject % 2))[0]
    assert "next to them" in signs_of_dependence(as_table(X.rolling(4, 1).sum(), y))[0]
    assert not signs_of_dependence(as_table(repeated, subject % 2, subject))
    assert not signs_of_dependence(as_table(X.add(3 * np.sort(y), axis=0), np.sort(y)))
    assert (
        "Rows with the same 'mouse'" in suspicious_columns(as_table(X.assign(mouse=subject), subject % 2))[0]
    )


def test_indexes_that_disagree():
    _, X, _ = noise(60, 2)
    y = X["n0"] > 0
    with pytest.raises(InputError, match="may not line up"):
        recommend(X.sample(frac=1, random_state=0), y)
    assert "matched by position" in as_table(X.set_axis(X.index + 7), y).notices[0]


def test_every_entry_point_warns(cli, tmp_path):
    rng, X, y = noise(60, 2)
    X = X.assign(serial=rng.permutation(60), fee=y + rng.random(60) / 2)
    X.assign(y=y).to_csv(file := tmp_path / "t.csv", index=False)
    with pytest.warns(UserWarning) as caught:
        recommend(X, y)
    study = "--methods", "gini", "--models", "nb", "--jobs", 1, "--set", "folds=2"
    for text in (
        " ".join(str(each.message) for each in caught),
        cli("select", file, "--target", "y").stderr,
        cli("run", "--datasets", file, "--out", tmp_path / "run", *study).stderr,
    ):
        assert "'serial' looks like an identifier" in text and "'fee' gives the class away" in text


def test_select_can_choose_its_own_size(cli, tmp_path):
    _, X, _ = noise(400, 30)
    X.assign(y=X["n3"] + X["n7"] / 2 > 0).to_csv(file := tmp_path / "t.csv", index=False)

    def select(*more):
        return cli("select", file, "--target", "y", *more)

    usual, own = (
        [row.split(",")[1] for row in select(*more).stdout.split()[1:]] for more in ([], ["--own-size"])
    )
    assert (len(usual), usual[:2], own) == (10, ["n3", "n7"], ["n3", "n7"])
    assert "not both" in select("--own-size", "-k", 3).stderr
    assert "size" in (refused := select("--own-size", "--method", "jmi")).stderr and refused.returncode


@pytest.mark.parametrize(
    ("method", "shape", "most"),
    [
        ("auto", (1_000, 2_000), 100),
        ("auto", (10_000, 10_000), 20),
        ("cmim", (100, 50_000), 40),
        ("anova", (9, 9), np.inf),
    ],
)
def test_advice_asks_a_greedy_method_for_fewer_picks_on_a_larger_table(method, shape, most):
    assert METHODS[method].max_picks(shape[0] * shape[1], shape[1]) == most


def test_a_wild_cell_is_named_by_its_first_place():
    _, X, y = noise()
    X.loc[17, "n3"] = -9999
    [notice] = outlier_notices(as_table(X, np.where(np.arange(200) == 2, np.nan, y)))
    assert "'n3' has -9999 in row 18" in notice


def test_a_chunked_text_column():
    kind = pa.chunked_array([["a", "b"] * 10] * 2)
    frame = pd.DataFrame({"kind": pd.arrays.ArrowExtensionArray(kind)})
    assert as_table(frame, np.arange(40) % 2).categories == {"kind": ("a", "b")}


def test_a_target_past_what_models_can_hold():
    _, X, _ = noise(30, 2)
    with pytest.raises(InputError, match="Rescale"):
        recommend(X, 1e307 * X["n0"], model="linear")


def test_auto_ranks_a_long_table_without_copying_it(monkeypatch):
    monkeypatch.setattr("fslib.selectors.forward_selection.MOST_ROWS", 500)
    X = np.random.default_rng(0).random((100_000, 40))
    table = table_of(X, X[:, 3] > 0.5, None, None)[0]
    rank_columns(table.only_rows(np.arange(100)), "auto", 1)  # the first use imports and compiles
    tracemalloc.start()
    picked = rank_columns(table, "auto", 1)["feature"].tolist()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert picked == [table.columns[3]] and peak < X.nbytes / 2


class Scribbler(fslib.AutoSelector):
    def fit(self, X, y):
        super().fit(X, y)
        X.iloc[:] = 0.0
        return self


def test_a_plug_in_that_writes_into_a_raw_table_spoils_nothing():
    X = np.random.default_rng(0).random((50, 4))
    table = table_of(X, X[:, 3] > 0.5, None, None)[0]
    rank_columns(table, f"{__name__}:Scribbler", 1)
    assert (table.X == X).all()


@pytest.mark.parametrize("has_signal", [False, True])
def test_noise_alone_is_warned_of(cli, tmp_path, has_signal):
    rng, X, _ = noise()
    y = rng.normal(has_signal * X["n1"])
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    printed = cli("select", tmp_path / "t.csv", "--target", "y", "--own-size").stderr
    for text in printed, " ".join(recommend(X, y, model="linear").warnings):
        assert ("Nothing is shown to predict the target" in text) != has_signal


def test_a_label_of_one_or_two_rows_does_not_spoil_the_advice():
    rng, X, _ = noise(300)
    y = (X["n2"] + rng.normal(size=300) / 2 > 0).astype(int).to_numpy()
    slipped = recommend(X, np.r_[y[:-2], 11, 11])
    clean = recommend(X[:-2], y[:-2])
    assert (slipped.columns, slipped.score) == (clean.columns, clean.score)
    assert "'11' (row 299)" in " ".join(slipped.warnings)


@given(st.integers(0, 10**6), st.sampled_from([0, 2, 4]), st.sampled_from([1, 3, 7]))
def test_select_gives_the_picks_of_auto_in_a_fold(seed, n_classes, k):
    rng, X, _ = noise(120, seed=seed)
    X["kind"] = rng.choice(["a", "b", "c", "rare", None], 120, p=[0.4, 0.3, 0.2, 0.01, 0.09])
    X["incomplete"] = X["n0"].where(rng.random(120) < 0.7)
    signal = X["n1"] * X["n2"] + X["n1"] + 2 * (X["kind"] == "b") + X["incomplete"].isna()
    table = as_table(X, pd.qcut(signal, n_classes).astype(str) if n_classes else np.exp(signal))
    columns = _by_any_method(table, METHODS["auto"], k)
    ranked = rank_columns(table, "auto", k)
    assert ranked["feature"].tolist() == [table.columns[column] for column in columns]
    assert ranked["score"].tolist() == pytest.approx(list(columns.values()))
