"""What practitioners bring: their own splits, groups, time, sample weights, and columns that must stay."""

import json
import subprocess
import sys
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    PredefinedSplit,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fslib
from fslib import AutoSelector
from fslib.advice.discoveries import single_column_tests
from fslib.advice.frames import table_of
from fslib.advice.splitting import Splitting
from fslib.errors import InputError
from fslib.evaluation.resampling import permutations

recommend = partial(fslib.recommend, n_jobs=1)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def linear(rows=200, columns=6, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return rng, X, 2 * X["x1"] + X["x4"] + rng.normal(size=rows) / 2


def walks(seed, rows=300, columns=20):
    steps = np.random.default_rng(seed).normal(size=(rows, columns + 1)).cumsum(axis=0)
    return steps[:, 1:], steps[:, 0]


def two_populations(rows=400):
    """The first quarter follows x0, and the rest follow x2."""
    rng, X, _ = linear(rows)
    is_few = np.arange(rows) < rows / 4
    return X, np.where(is_few, X["x0"], X["x2"]) + rng.normal(size=rows) / 10, np.where(is_few, 50.0, 1.0)


@pytest.mark.parametrize(
    "cv", [KFold(3), TimeSeriesSplit(3), ShuffleSplit(4, random_state=0), PredefinedSplit(np.arange(200) % 4)]
)
def test_scores_are_those_of_scikit_learn_on_the_same_splits(cv):
    _, X, y = linear()
    model = make_pipeline(StandardScaler(), Ridge())
    expected = -cross_val_score(model, X, y, cv=cv, scoring="neg_mean_absolute_error").mean()
    for given_as in cv, list(cv.split(X)):
        advice = recommend(X, y, metric="mae", cv=given_as)
        curve = AutoSelector(model="linear", metric="mae", cv=given_as).fit(X, y).curve_
        assert {"x1", "x4"} <= set(advice.columns)
        assert curve["score"][0] == pytest.approx(expected)
        assert advice.baseline == pytest.approx(expected) or "too few rows to choose on" in advice.notices[-1]


def test_listed_splits_follow_their_rows_when_others_are_dropped():
    _, X, y = linear(40)
    table = table_of(X, y.mask(y.index < 10), None, None)[0]
    [split] = Splitting([(np.arange(30), np.arange(30, 40))], 40).of(table, 0)
    assert split.test.tolist() == [False] * 20 + [True] * 10


def test_they_do_so_where_a_weight_of_zero_drops_rows():
    _, X, y = linear(60)
    rows = np.arange(60)
    weighted = AutoSelector(model="linear", cv=[(rows[:40], rows[40:])]).fit(X, y, sample_weight=rows >= 10)
    without = AutoSelector(model="linear", cv=[(rows[:30], rows[30:50])]).fit(X[10:], y[10:])
    pd.testing.assert_frame_equal(weighted.curve_, without.curve_)


def test_random_walks_promise_nothing_once_the_time_is_given():
    X, y = walks(0)
    shuffled = np.random.default_rng(0).permutation(len(y))
    advice = recommend(X[shuffled], y[shuffled], time=pd.date_range("2020", periods=len(y))[shuffled])
    assert advice.score < 0.3 < 0.7 < recommend(X, y).score
    assert "Nothing is shown to predict" in advice.warnings[0]


def p_values(X, y, time):
    return single_column_tests(table_of(X, y, None, None, time=time)[0], ())[0]["p"].to_numpy()


@pytest.mark.parametrize("forgetting", [0.05, 1e-6])  # the second is a random walk
def test_the_false_alarm_rate_on_series(forgetting):
    def smallest_p(seed, time):
        steps = np.random.default_rng(seed).normal(size=(400, 6))
        series = pd.DataFrame(steps).ewm(alpha=forgetting, adjust=False).mean().to_numpy()[100:]
        return p_values(series[:, 1:], series[:, 0], time).min()

    assert sum(smallest_p(seed, np.arange(300)) <= 0.05 for seed in range(60)) <= 7  # 3 are expected
    assert sum(smallest_p(seed, None) <= 0.05 for seed in range(6)) == 6


def test_a_real_column_of_a_series_is_still_found():
    series = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4))).ewm(alpha=0.2).mean().to_numpy()
    for y in series[:, 2] + series[:, 3] / 2, series[:, 2] > 0:
        assert p_values(series[:, :3], y, np.arange(300))[2] <= 0.05


@given(st.integers(0, 10**6), st.integers(6, 60), st.sampled_from([None, 3, TimeSeriesSplit(3)]))
def test_training_precedes_testing_whatever_the_ties_and_the_order(seed, n_moments, cv):
    rng, X, y = linear(60, seed=seed)
    time = rng.permutation(60) % n_moments
    for split in Splitting(cv, 60).of(table_of(X, y, None, None, time=time)[0], seed):
        assert time[split.train].max() < time[split.test].min()


def test_a_permutation_keeps_neighbours_in_time_together():
    rng, X, y = linear(30)
    time = rng.permutation(30)
    for rows in islice(permutations(table_of(X, y, None, None, time=time)[0], 0), 10):
        steps = np.abs(np.diff(time[rows][time.argsort()]))
        assert steps.max() == 1 and steps.sum() >= 28  # it turns back at most once


def test_a_tested_group_is_never_trained_on():
    _, X, y = linear(120)
    groups = np.arange(120) // 7
    for split in Splitting(None, 120).of(table_of(X, y, groups, None, time=np.arange(120))[0], 0):
        assert not set(groups[split.train]) & set(groups[split.test])


def test_groups_expose_a_column_that_only_names_the_patient():
    rng = np.random.default_rng(0)
    patient = np.arange(300) // 10
    X = np.column_stack([rng.normal(size=30)[patient], rng.normal(size=300)])
    y = rng.normal(size=30)[patient] + X[:, 1]
    assert len(AutoSelector(model="tree").fit(X, y).order_) == 2
    grouped = AutoSelector(model="knn", cv=GroupKFold(3)).fit(X, y, groups=patient)
    assert grouped.order_.tolist() == [1]


def test_weights_decide_the_picks():
    X, y, weights = two_populations()
    for target in y, y > 0:
        for selector in AutoSelector(1), AutoSelector(1, model="linear"), AutoSelector(1, model="boosting"):
            assert selector.fit(X, target).order_.tolist() == [2]
            assert selector.fit(X, target, sample_weight=weights).order_.tolist() == [0]


def test_the_weighted_score_is_scikit_learns():
    X, y, weights = two_populations()
    weights /= weights.mean()
    cv = KFold(4, shuffle=True, random_state=0)
    predicted = np.empty(len(y))
    for train, test in cv.split(X):
        model = make_pipeline(StandardScaler(), Ridge())
        model.fit(X.iloc[train], y[train], ridge__sample_weight=weights[train])
        predicted[test] = model.predict(X.iloc[test])
    advice = recommend(X, y, cv=cv, sample_weight=1e6 * weights)
    assert advice.baseline == pytest.approx(r2_score(y, predicted, sample_weight=weights))


@given(st.integers(0, 10**6), st.booleans())
def test_equal_weights_change_nothing_and_zero_drops_a_row(seed, has_classes):
    rng, X, y = linear(80, seed=seed)
    y = pd.qcut(y, 3).cat.codes if has_classes else y
    stays = rng.random(80) < 0.8
    weighted = AutoSelector(4).fit(X, y, sample_weight=0.3 * stays)
    np.testing.assert_allclose(weighted.scores_, AutoSelector(4).fit(X[stays], y[stays]).scores_)


def test_metadata_is_routed():
    X, y, weights = two_populations()
    with config_context(enable_metadata_routing=True):
        selector = AutoSelector(1, model=LogisticRegression()).set_fit_request(
            groups=True, sample_weight=True
        )
        model = LogisticRegression().set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        params = {"groups": np.arange(400) % 20, "sample_weight": weights}
        found = cross_validate(
            make_pipeline(selector, model), X, y > 0, cv=GroupKFold(2), params=params, return_estimator=True
        )
    assert [fitted[0].order_.tolist() for fitted in found["estimator"]] == [[0], [0]]


@pytest.mark.parametrize("options", [{"n_features_to_select": 3}, {"model": "linear"}, {}])
def test_later_picks_are_judged_beside_the_kept_columns(options):
    rng, X, y = linear(300)
    X["near x1"] = X["x1"] + rng.normal(size=300) / 100
    picked = list(X.columns[AutoSelector(keep=["near x1", "x0"], **options).fit(X, y).order_])
    assert picked[:3] == ["near x1", "x0", "x4"]
    assert list(AutoSelector(keep=[6, 0], **options).fit(X.to_numpy(), y).order_[:3]) == [6, 0, 4]


def test_kept_columns_are_not_taken_for_the_parts_of_another_name():
    _, X, y = linear()
    X = X.rename(columns={"x5": "x0,x2"})
    assert list(AutoSelector(3, keep=["x0", "x2"]).fit(X, y).order_[:2]) == [0, 2]
    assert recommend(X, y, keep=["x0", "x2"], n_jobs=1).keep == ["x0", "x2"]


def test_the_kept_columns_may_be_enough():
    _, X, y = linear()
    assert recommend(X, y, keep=["x4", "x1"]).columns == ["x4", "x1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_weight": np.r_[-1, np.ones(59)]}, "negative in row 1"),
        ({"sample_weight": np.r_[1, np.nan, np.ones(58)]}, "empty in row 2"),
        ({"sample_weight": np.full(60, np.inf)}, "infinite in row 1"),
        ({"sample_weight": np.zeros(60)}, "Every weight"),
        ({"sample_weight": ["heavy", "light"] * 30}, "must hold numbers"),
        ({"sample_weight": np.ones(59)}, "one value for each"),
        ({"sample_weight": np.ones(60), "model": "knn"}, "knn takes no sample weights"),
        ({"keep": ["x11"]}, "Unknown column to keep 'x11'. Did you mean 'x1'"),
        ({"keep": [6]}, "Unknown column to keep 6"),
        ({"cv": 1}, "two or more folds"),
        ({"cv": KFold(61)}, "cannot split 60 rows"),
        ({"cv": [(np.arange(3), np.arange(3, 60))]}, "leave too few rows"),
        ({"cv": [(np.arange(40), np.arange(30, 60))]}, "both the training and the test"),
        ({"cv": [(np.arange(40), [99])]}, "among the 60 rows"),
        ({"cv": KFold(3), "groups": np.arange(60) % 5}, "rows of one group in both"),
        ({"groups": np.zeros(60)}, "more groups"),
        ({"tolerance": -1}, "tolerance must be"),
    ],
)
def test_the_class_and_recommend_refuse_alike(options, message):
    _, X, y = linear(60)
    settings = {"model": "linear"} | options
    of_rows = {name: settings.pop(name) for name in ("sample_weight", "groups") if name in settings}
    with pytest.raises(InputError, match=message):
        recommend(X, y, **options)
    with pytest.raises(InputError, match=message):
        AutoSelector(**settings).fit(X, y, **of_rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": np.zeros(60)}, "more different values"),
        ({"time": np.arange(60), "cv": KFold(3)}, "training must precede"),
        ({"time": np.arange(60), "groups": np.arange(60) % 5}, "without the groups"),
        ({"time": ["spring", "autumn"] * 30}, "'spring' in row 1"),
        ({"time": ["01/02/2024", "02/01/2024"] * 30}, "day or the month first"),
        ({"cv": [(np.arange(40), np.arange(40, 60))]}, "too few rows to choose again"),
        ({"keep": "x0", "methods": "cmim"}, "cmim cannot take keep"),
        ({"keep": ["x0", "x1"], "max_features": 1}, "2 columns must stay"),
    ],
)
def test_what_only_recommend_can_get_wrong(options, message):
    _, X, y = linear(60)
    with pytest.raises(InputError, match=message):
        recommend(X, y, **options)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y %H:%M", "%d %b %Y", "%Y%m%d"])
def test_dates_in_any_usual_form_give_one_order(form, tmp_path):
    rng, X, y = linear(60)
    days = rng.permutation(60)
    dates = pd.Timestamp("2023-12-01") + pd.to_timedelta(days, "D")
    X.assign(y=y, day=dates.strftime(form)).to_csv(tmp_path / "t.csv", index=False)
    assert fslib.load_table(tmp_path / "t.csv", target="y", time="day").time.tolist() == days.tolist()


def test_the_commands_take_them_too(cli, tmp_path):
    X, y, weights = two_populations()
    shuffled = np.random.default_rng(0).permutation(400)
    file = tmp_path / "t.csv"
    X.assign(y=y, w=weights, day=shuffled).to_csv(file, index=False, sep=";", decimal=",")
    asked = file, "--target", "y", "--weight", "w", "--time", "day", "--keep", "X5", "--tolerance", 0.05
    printed = cli("select", *asked, "--own-size", "--model", "linear").stdout
    assert cli("report", *asked, "--out", tmp_path / "out", "--jobs", 1).returncode == 0
    advised = json.loads((tmp_path / "out/advice.json").read_text())["columns"]
    assert [line.split(",")[1] for line in printed.split()[1:]] == advised == ["x5", "x0"]

    predicted = subprocess.check_output([sys.executable, tmp_path / "out/pipeline.py"], text=True).split()
    assert np.polyfit(X["x0"], np.array(predicted, float), 1)[0] > 0.85  # unweighted, it would be a quarter


def test_an_interval_from_one_period_has_width_and_a_warning():
    _, X, y = linear(120)
    advice = recommend(X, y, time=np.repeat([2021, 2022, 2023], 40))
    assert np.ptp(advice.interval) > 0.02 and "Only one group or period" in advice.warnings[-1]


def test_a_fold_of_almost_no_weight_almost_does_not_count():
    rng, X, y = linear(120)
    groups = np.arange(120) % 4
    y += 20 * (groups == 0) * rng.normal(size=120)
    light, absent = (
        recommend(
            X, y, metric="mae", cv=LeaveOneGroupOut(), groups=groups, sample_weight=(groups > 0) + least
        )
        for least in (1e-9, 0)
    )
    assert light.baseline == pytest.approx(absent.baseline, rel=0.05)


def test_own_splits_are_warned_of_copies():
    _, X, y = linear(30)
    rows = np.arange(90) % 30
    assert "60 row(s) are copies" in " ".join(
        recommend(X.to_numpy()[rows], y.to_numpy()[rows], cv=KFold(3)).warnings
    )


def test_an_empty_target_is_not_blamed_on_the_weights():
    with pytest.raises(InputError, match="<y>"):
        recommend(linear(20)[1], np.full(20, np.nan), sample_weight=np.ones(20))
