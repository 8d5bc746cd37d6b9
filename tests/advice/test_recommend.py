from functools import partial

import numpy as np
import pandas as pd
import polars
import pytest
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fslib
from fslib.advice.recommend import advise
from fslib.advice.script import pipeline_code
from fslib.data.columns import to_table
from fslib.data.frames import sheet_of
from fslib.data.leak_checks import suspicious_columns
from fslib.errors import InputError

recommend = partial(fslib.recommend, classifier="nb", methods="gini,jmi", n_jobs=1)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_it_finds_the_two_columns_that_matter():
    X = np.random.default_rng(0).normal(size=(300, 12))
    y = X[:, 3] + X[:, 7] > 0
    advice = recommend(X, y)
    predicted = cross_val_predict(GaussianNB(), X, y, cv=StratifiedKFold(5, shuffle=True, random_state=0))
    assert sorted(advice.columns) == [3, 7]
    assert advice.baseline == pytest.approx((predicted[y].mean() + 1 - predicted[~y].mean()) / 2)
    assert advice.interval[0] < advice.score < advice.interval[1] and advice.score > advice.baseline


def test_the_interval_is_a_quarter_wider_than_a_proportions():
    rng = np.random.default_rng(0)
    y = np.arange(1000) % 2
    advice = recommend(rng.normal(size=(1000, 2)) + y[:, None], y)
    reach = 1.25 * 1.96 * np.sqrt(advice.score * (1 - advice.score) / len(y))
    assert np.subtract(advice.interval, advice.score) == pytest.approx([-reach, reach], rel=0.12)


def test_a_selector_without_a_size_is_credited_with_what_it_keeps():
    X = np.random.default_rng(0).normal(size=(200, 8)) * [1, 1, 1, 1, 1, 0, 0, 0]
    advice = recommend(X, X[:, 0] > 0, methods={"varying": VarianceThreshold(0.5)})
    assert advice.curves.set_index("method")["size"].to_dict() == {"none": 8, "varying": 5}
    assert len(advice.curves) == 2 and len(advice.columns) == {"none": 8, "varying": 5}[advice.method]
    both = recommend(X, X[:, 0] > 0, methods={"varying": VarianceThreshold(0.5), "gini": "gini"})
    assert (both.method, both.columns) == ("gini", [0])


def test_it_can_keep_everything():
    X = np.random.default_rng(0).normal(size=(400, 3))
    advice = recommend(X, X.sum(axis=1) > 0)
    assert (advice.method, advice.columns) == ("none", [0, 1, 2])


def test_pure_noise_scores_at_chance_although_the_best_point_does_not():
    found = [
        recommend(np.random.default_rng(seed).normal(size=(80, 60)), np.arange(80) % 2) for seed in range(10)
    ]
    assert np.mean([advice.score for advice in found]) == pytest.approx(0.5, abs=0.05)
    assert np.mean([advice.curves["score"].max() for advice in found]) > 0.55


def test_groups_stop_recall_of_near_copies():
    rng = np.random.default_rng(0)
    groups = np.arange(300) // 6
    X, y = rng.normal(size=(50, 4))[groups] + rng.normal(size=(300, 4)) / 100, groups % 2
    assert (
        recommend(X, y, classifier="knn", groups=groups).score
        < 0.7
        < 0.9
        < recommend(X, y, classifier="knn").score
    )


def test_a_long_table_is_sampled_with_a_notice():
    X = np.random.default_rng(0).normal(size=(500, 2))
    assert "of the 500 rows" in recommend(X, X.sum(axis=1) > 0, max_rows=100).notices[0]


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [(30, [0, 1] * 10, "one value for each"), (6, [0, 1] * 3, "at least 15"), (30, [0] * 30, "one class")],
)
def test_bad_input(rows, labels, message):
    with pytest.raises(InputError, match=message):
        recommend(np.ones((rows, 2)), labels)


@pytest.mark.parametrize("classifier", ["lda", "sklearn.svm:SVC", "boosting", "linear", "sklearn.svm:SVR"])
def test_the_pasted_pipeline_runs_on_awkward_names(classifier):
    rng = np.random.default_rng(0)
    kind, size = rng.choice(["a", "b", "c"], 200), rng.normal(size=200)
    frame = pd.DataFrame(
        {
            "'''\"); 1/0 #": np.where(rng.random(200) < 0.05, np.nan, size),
            "ki\\nd {x}": kind,
            "noise": rng.random(200),
        }
    )
    y = (kind == "b") + size
    y = y if classifier in ("linear", "sklearn.svm:SVR") else y > 0.5
    table = to_table(sheet_of(frame.assign(y=y)))
    advice = advise(table, classifier, "jmi" if table.classes else "l1", n_jobs=1)
    names = {}
    exec(pipeline_code(table, advice, classifier), names)
    assert set(advice.columns) == set(frame.columns[:2])
    assert names["pipeline"].fit(frame, y).score(frame, y) > 0.88


def test_identifiers_and_giveaways_are_flagged():
    rng = np.random.default_rng(0)
    y = np.arange(120) // 60
    columns = {
        "serial": rng.permutation(120),
        "fee": y * 10 + rng.random(120),
        "age": rng.integers(20, 80, 120),
        "sex": rng.integers(0, 2, 120),
    }
    warnings = suspicious_columns(to_table(sheet_of(pd.DataFrame({**columns, "y": y}))))
    assert [warning.split(".")[0] for warning in warnings] == [
        "'fee' gives the class away, which may be target leakage",
        "'serial' looks like an identifier",
    ]


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [
        ("r2", "r2"),
        ("rmse", "neg_root_mean_squared_error"),
        ("mae", "neg_mean_absolute_error"),
        ("roc_auc", "roc_auc"),
        ("average_precision", "average_precision"),
        ("log_loss", "neg_log_loss"),
    ],
)
def test_each_metric_finds_the_columns_and_scores_as_scikit_learn(metric, scoring):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 8))
    y = X[:, 3] + X[:, 6] + 0.5 * rng.normal(size=300)
    numbers = metric in ("r2", "rmse", "mae")
    y, model, folds = (y, Ridge(), KFold) if numbers else (y > 0.5, LogisticRegression(), StratifiedKFold)
    advice = fslib.recommend(X, y, metric=metric, methods="anova,jmi", n_jobs=1)
    splits = folds(5, shuffle=True, random_state=0)
    expected = cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=splits, scoring=scoring)
    assert (sorted(advice.columns), advice.metric) == ([3, 6], metric)
    if metric == "r2":  # which is pooled
        expected = r2_score(y, cross_val_predict(make_pipeline(StandardScaler(), model), X, y, cv=splits))
    assert advice.baseline == pytest.approx(abs(np.mean(expected)))
    assert advice.interval[0] < advice.score < advice.interval[1]


def test_noise_explains_nothing_of_a_quantity():
    rng = np.random.default_rng(0)
    assert (
        fslib.recommend(rng.normal(size=(80, 60)), rng.normal(size=80), methods="anova", n_jobs=1).score < 0
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "lda", "task": "regression"}, "lda cannot do a regression"),
        ({"metric": "r2"}, "r2 cannot score a classification"),
        ({"metric": "auc"}, "roc_auc"),
        ({"model": "sklearn.svm:LinearSVC", "metric": "log_loss"}, "lacks the scores"),
    ],
)
def test_a_model_or_metric_that_does_not_fit(options, message):
    with pytest.raises(InputError, match=message):
        fslib.recommend(
            np.random.default_rng(0).random((30, 2)), np.arange(30) % 3, methods="gini", n_jobs=1, **options
        )


class NeedsTwo(GaussianNB):
    def fit(self, X, y):
        assert X.shape[1] > 1, "one is too few"
        return super().fit(X, y)


def test_no_other_model_is_swapped_in():
    X = np.random.default_rng(0).normal(size=(100, 4))
    X[:, 0] = X[:, 0] > 0
    advice = recommend(X, X[:, 0], classifier=NeedsTwo())
    assert advice.curves["size"].min() == 2 and "one is too few" in advice.notices[-1]


def test_a_polars_frame_keeps_its_names():
    rng = np.random.default_rng(0)
    frame = polars.DataFrame({"noise": rng.random(90), "kind": rng.choice([*"abc"], 90)})
    assert recommend(frame, frame["kind"] == "a", classifier="tree").columns == ["kind"]


def test_select_says_which_task_it_assumed(cli, tmp_path):
    X = np.random.default_rng(0).normal(size=(300, 5))
    pd.DataFrame(X).add_prefix("x").assign(y=(50 + 15 * X[:, 3]).round()).to_csv(
        tmp_path / "t.csv", index=False
    )
    guessed, told = (
        cli("select", tmp_path / "t.csv", "--target", "y", *more) for more in ([], ["--task", "regression"])
    )
    assert guessed.stdout == told.stdout and guessed.stdout.splitlines()[1].startswith("1,x3,")
    assert "taken for a regression" in guessed.stderr and "--task" not in told.stderr


def test_cut_sparse_and_mixed_columns_are_read():
    x = np.random.default_rng(0).normal(size=(3, 90))
    X = pd.DataFrame(
        {
            "cut": pd.cut(x[0], 5),
            "sparse": pd.arrays.SparseArray(x[1]),
            "mixed": pd.Categorical([1, "a"] * 45),
        }
    )
    advice = recommend(X, pd.qcut(x[0], 2), groups=pd.qcut(x[2], 9))
    assert advice.columns[0] == "cut" and list(advice.stability.index) == list(X)


@pytest.mark.parametrize("name", ["random_state", "max_rows"])
def test_none_is_no_seed_and_no_limit(name):
    with pytest.raises(InputError, match=name):
        recommend(np.eye(20), np.arange(20) % 2, **{name: None})


def test_preparation_takes_the_frames_that_recommend_takes():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["a", "b"])
    expected = fslib.Preparation(["a"]).fit_transform(frame)
    for other in frame.astype(object), polars.from_pandas(frame):
        assert np.array_equal(fslib.Preparation(["a"]).fit_transform(other), expected)
    with pytest.raises(ValueError, match="task"):
        fslib.Preparation(task="regresion").fit(frame)


def test_the_code_builds_a_plugin_model_as_it_was_scored():
    table, name = fslib.load_table("iris"), "sklearn.multiclass:OneVsRestClassifier"
    names = {}
    exec(pipeline_code(table, advise(table, name, "anova", n_jobs=1), name), names)
    assert names["pipeline"].fit(*table.to_frame()).score(*table.to_frame()) > 0.85
