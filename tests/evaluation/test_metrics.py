"""Each metric against scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from fslib.evaluation.metrics import METRICS, Prediction


@given(st.integers(0, 10**6), st.integers(2, 4), st.booleans())
def test_metrics_of_classes(seed, n_classes, is_weighted):
    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(n_classes), rng.integers(0, n_classes, 20)]
    votes = rng.integers(1, 4, (len(truth), n_classes))  # so that scores tie
    scores, sizes = votes / votes.sum(axis=1, keepdims=True), np.bincount(truth)
    weights = rng.exponential(size=len(truth)) if is_weighted else None
    answer = Prediction(truth, scores.argmax(axis=1), sizes, scores, probabilities=True, weights=weights)
    member, rarer = np.eye(n_classes)[truth], [int(sizes[1] <= sizes[0])] if n_classes == 2 else slice(None)
    expected = {
        "accuracy": oracle.accuracy_score(truth, answer.predicted, sample_weight=weights),
        "balanced_accuracy": oracle.balanced_accuracy_score(truth, answer.predicted, sample_weight=weights),
        "roc_auc": oracle.roc_auc_score(member, scores, sample_weight=weights),
        "average_precision": oracle.average_precision_score(
            member[:, rarer], scores[:, rarer], sample_weight=weights
        ),
        "log_loss": oracle.log_loss(truth, scores, sample_weight=weights),
    }
    assert {name: METRICS[name].score(answer) for name in expected} == pytest.approx(expected)


@given(st.integers(0, 10**6), st.booleans())
def test_metrics_of_numbers(seed, is_weighted):
    rng = np.random.default_rng(seed)
    truth, predicted = rng.normal(5, 3, (2, 12))
    weights = rng.exponential(size=12) if is_weighted else None
    expected = {
        "r2": oracle.r2_score(truth, predicted, sample_weight=weights),
        "rmse": oracle.root_mean_squared_error(truth, predicted, sample_weight=weights),
        "mae": oracle.mean_absolute_error(truth, predicted, sample_weight=weights),
    }
    answer = Prediction(truth, predicted, np.empty(0), weights=weights)
    assert {name: METRICS[name].score(answer) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_right_answers_beat_wrong_ones(metric):
    truth = np.array([0, 1, 1, 0, 1])
    sizes = np.bincount(truth) if metric.task == "classification" else np.empty(0)
    guesses = truth, 1 - truth
    if metric.task == "unsupervised":  # a row for each seed, and the clusters' names do not matter
        guesses = 1 - truth[None], np.array([[0, 0, 1, 1, 1]])
    right, wrong = (
        metric.over([Prediction(truth, guess, sizes, np.eye(2)[guess], True)] * 2) for guess in guesses
    )
    assert metric.sign * right > metric.sign * wrong


def test_a_fold_of_one_class_is_left_out_of_an_area_and_pooled_into_a_recall():
    scores, sizes = np.array([[0.9, 0.1], [0.2, 0.8]]), np.array([3, 1])
    folds = [Prediction(np.array(truth), np.array([0, 1]), sizes, scores, True) for truth in ([0, 1], [0, 0])]
    assert METRICS["roc_auc"].over(folds) == 1
    assert METRICS["balanced_accuracy"].over(folds) == pytest.approx((2 / 3 + 1) / 2)


@given(st.integers(0, 10**6), st.sampled_from([0, 1e9]))
def test_r2_is_that_of_all_rows_however_small_or_flat_a_fold_is(seed, offset):
    truth, predicted = offset + np.random.default_rng(seed).normal(size=(2, 12))
    truth[1] = truth[0]
    folds = [
        Prediction(truth[rows], predicted[rows], np.empty(0)) for rows in np.split(np.arange(12), [2, 3, 7])
    ]
    assert METRICS["r2"].over(folds) == pytest.approx(oracle.r2_score(truth, predicted), abs=1e-5)
    assert np.isnan(METRICS["r2"].score(Prediction(np.full(3, offset + 0.1), predicted[:3], np.empty(0))))


def test_the_error_of_a_mean_of_folds_is_the_usual_one():
    folds = [Prediction(np.zeros(1), np.array([error]), np.empty(0)) for error in (1.0, 2.0, 6.0)]
    assert METRICS["mae"].error(folds) == pytest.approx(np.std([1, 2, 6], ddof=1) / 3**0.5)
