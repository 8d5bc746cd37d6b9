"""The measured size: the rule by hand, and one choice behind the class, ``recommend`` and ``select``."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cross_decomposition import PLSRegression
from sklearn.feature_selection import RFE, VarianceThreshold
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import fslib
from fslib import AutoSelector
from fslib.advice.size_rule import Point, SizeRule, squared_error
from fslib.advice.trial import Trial
from fslib.evaluation.metrics import METRICS, Prediction

TRUTH = np.array([-1.0, 1.0])


def point(size, **r2_by_model):
    answers = {
        model: [Prediction(TRUTH, TRUTH + (1 - r2) ** 0.5, np.empty(0))] for model, r2 in r2_by_model.items()
    }
    return Point("auto", size, [list(range(size))], answers)


def chosen_size(r2_by_size, metric="r2", tolerance=0.01, most=99):
    points = [point(size, a=r2) for size, r2 in r2_by_size.items()]
    allowed = [one for one in points if one.size <= most]
    return SizeRule(METRICS[metric], tolerance).choose(allowed, points[0]).size


def test_the_rule_by_hand():
    assert chosen_size({16: 0.9, 8: 0.895, 4: 0.891, 2: 0.889}) == 4
    assert chosen_size({16: 0.9, 8: 0.88, 4: 0.7}) == 16
    assert (
        chosen_size({16: 0.5, 8: 0.9, 4: 0.895, 2: 0.6}) == 4
    )  # 2 beats all columns, and is far from the best
    assert chosen_size({16: 0.9, 8: 0.7, 4: 0.8, 2: 0.6}, most=8) == 4
    # The root of the squared error is 0.5, 0.52 and 0.53, which is 4% and 6% more.
    assert chosen_size({16: 0.75, 8: 1 - 0.52**2, 4: 1 - 0.53**2}, "rmse", 0.05) == 8


def test_every_model_must_be_satisfied():
    points = [point(9, a=0.8, b=0.8), point(4, a=0.8, b=0.8), point(2, a=0.9, b=0.7), point(1, a=0.8)]
    assert SizeRule(METRICS["r2"], 0.01).choose(points, points[0]).size == 4


def test_the_squared_error_of_classes_is_the_brier_score():
    rng = np.random.default_rng(0)
    truth = np.arange(30) % 3
    chances = rng.dirichlet([1, 1, 1], 30)
    weights = rng.random(30)
    answer = Prediction(truth, chances.argmax(axis=1), np.bincount(truth), chances, True, weights=weights)
    expected = brier_score_loss(truth, chances, sample_weight=weights, scale_by_half=True)
    assert squared_error([answer.only_rows(truth == 0), answer.only_rows(truth > 0)]) == pytest.approx(
        expected
    )


def table(rows=300, columns=12, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return X, 2 * X["x3"] + X["x7"] + rng.normal(size=rows) / 2


def test_the_curve_is_what_scikit_learn_measures_with_the_selection_inside_each_fold():
    X, y = table(100, 8)
    cv = KFold(4)
    curve = AutoSelector(model="linear", metric="mae", tolerance=9, cv=cv).fit(X, y).curve_
    for row in curve.query("method == 'auto'").itertuples():
        pipeline = make_pipeline(AutoSelector(row.size), StandardScaler(), Ridge())
        expected = cross_val_score(pipeline, X, y, cv=cv, scoring="neg_mean_absolute_error")
        assert row.score == pytest.approx(-expected.mean())
    assert sorted(curve.query("method == 'auto'")["size"]) == [1, 2, 3, 4, 6]


def test_a_models_own_order_is_recursive_elimination():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)) @ rng.normal(size=(4, 4))
    y = X @ rng.normal(size=4)
    for size in 1, 2, 3:
        advice = fslib.recommend(X, y, LinearRegression(), methods="model", max_features=size, tolerance=0)
        expected = RFE(LinearRegression(), n_features_to_select=len(advice.columns))
        assert sorted(advice.columns) == list(expected.fit(X / X.std(axis=0), y).get_support(indices=True))


@pytest.mark.parametrize(
    "model",
    [None, "linear", "boosting", GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {}, cv=2), "knn"],
)
def test_it_keeps_the_causes_and_little_else(model):
    X, y = table()
    fitted = AutoSelector(model=model).fit(X, y)
    assert list(fitted.order_[:2]) == [3, 7] and len(fitted.order_) <= 3
    assert ("model" in set(fitted.curve_["method"])) == (model != "knn")


def test_a_signal_that_is_spread_thinly_keeps_everything():
    X = np.random.default_rng(0).normal(size=(300, 10))
    fitted = AutoSelector().fit(X, X.sum(axis=1))
    assert sorted(fitted.order_) == list(range(10))
    assert set(fitted.curve_.query("chosen")["method"]) == {"none"}


def test_without_a_model_boosting_has_a_say_too():
    X, _ = table(500, 8)
    y = X["x0"] + X["x4"] ** 2
    assert 4 not in AutoSelector(model="linear", tolerance=0.02).fit(X, y).order_
    assert sorted(AutoSelector(tolerance=0.02).fit(X, y).order_) == [0, 4]


def test_at_a_given_size_the_models_order_wins_where_auto_is_blind():
    X = np.random.default_rng(0).normal(size=(400, 6))
    y = np.sin(9 * X[:, 4]) + X[:, 1] / 3 > 0
    assert AutoSelector(1).fit(X, y).order_.tolist() == [1]
    assert AutoSelector(1, model=DecisionTreeClassifier()).fit(X, y).order_.tolist() == [4]


def test_a_size_without_a_model_fits_none(monkeypatch):
    monkeypatch.delattr(Trial, "answer")
    assert AutoSelector(2).fit(*table()).curve_.empty


@settings(max_examples=5)
@given(st.integers(0, 10**6), st.booleans())
def test_the_class_and_recommend_make_one_choice(seed, has_classes):
    X, y = table(60, 8, seed)
    X["kind"] = np.where(X["x7"] > 0, "up", "down")
    y = y > 0 if has_classes else y
    fitted = AutoSelector(model="linear").fit(X, y)
    advice = fslib.recommend(X, y, n_jobs=1)
    assert set(X.columns[fitted.order_]) == set(advice.columns)
    pd.testing.assert_frame_equal(fitted.curve_, advice.curves)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.005, 0.05, 0.5]))
def test_the_choice_is_within_the_tolerance(seed, tolerance):
    X, y = table(60, 8, seed)
    curve = AutoSelector(model="linear", tolerance=tolerance).fit(X, y > 0).curve_
    assert curve.query("chosen")["difference"].item() >= -tolerance - 1e-9


def test_one_mistyped_target_hides_no_column():
    X, y = table()
    y[5] = 1e9
    assert list(AutoSelector(model="linear").fit(X, y).order_[:2]) == [3, 7]


def test_a_large_sparse_table_stays_sparse(monkeypatch):
    monkeypatch.setattr("fslib.advice.sparse.DENSE_CELLS", 100)
    X = sparse.random_array((400, 30), density=0.2, rng=0, format="coo")
    y = X.tocsr()[:, [4, 9]].sum(axis=1)
    assert sorted(AutoSelector().fit(X, y).order_) == [4, 9]


def test_too_few_rows_keep_everything_and_say_so():
    X, y = table(10)
    with pytest.warns(UserWarning, match="all columns are kept"):
        assert len(AutoSelector().fit(X, y).order_) == 12


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    check_estimator(AutoSelector())
    reason = "Weights are relative. A repeated row would count as new evidence, and a heavy one does not."
    checks = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    check_estimator(AutoSelector(2), expected_failed_checks=dict.fromkeys(checks, reason))


def test_a_real_tail_is_no_mistake():
    X, _ = table(280)
    X["x1"] = 1.0 * (np.arange(280) % 25 == 0)
    X["x2"] = X["x1"] * np.abs(X["x2"])
    assert 2 in AutoSelector(model="linear").fit(X, X["x0"] + 100 * X["x1"] + 1000 * X["x2"]).order_


def test_a_model_that_fails_or_falls_silent_on_some_subsets():
    X, y = table(100, 8)
    X["x0"] = 1.0 * (np.arange(100) == 0)  # constant in one fold
    assert list(AutoSelector(model=make_pipeline(VarianceThreshold(), Ridge())).fit(X, y).order_[:2]) == [
        3,
        7,
    ]
    with pytest.raises(ValueError, match="No subset of up to 2 columns.*PLSRegression failed"):
        AutoSelector(2, model=PLSRegression(4)).fit(X, y)


def test_a_small_sparse_table_is_not_made_dense_in_silence():
    X, y = table(60, 8)
    with pytest.warns(UserWarning, match="dense copy"):
        on_sparse = AutoSelector(model="linear").fit(sparse.csr_array(X), y)
    assert list(on_sparse.order_) == list(AutoSelector(model="linear").fit(X, y).order_)
