"""The compiled MLP, against the scikit-learn model that it follows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from fslib import MLP, discretize
from fslib.models.epoch import UNITS
from fslib.models.product import WIDTH, multiply

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def both(X, y, **options):
    return MLP(**options).fit(X, y), MLPClassifier(alpha=0, **options).fit(X, y)


@parametrize_with_checks([MLP(max_iter=60)])
def test_it_is_a_scikit_learn_classifier(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("dtype", "rounding"), [(np.float64, 1e-9), (np.float32, 1e-4)])
@pytest.mark.parametrize("load", [load_iris, load_breast_cancer, load_digits])
def test_it_takes_scikit_learns_steps(load, dtype, rounding):
    X, y = load(return_X_y=True)
    X = scale(X).astype(dtype)
    ours, theirs = both(X, y, random_state=1)
    assert ours.n_iter_ == theirs.n_iter_
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_, atol=rounding)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=100 * rounding)
    assert ours.predict_proba(X).dtype == dtype


@pytest.mark.parametrize(("n_classes", "prepare"), [(2, scale), (4, scale), (3, discretize)])
def test_it_stops_early_at_the_same_epoch(n_classes, prepare):
    X, y = make_classification(1500, 4, n_informative=3, n_redundant=0, n_classes=n_classes, random_state=0)
    ours, theirs = both(prepare(X).astype(np.float32), y, tol=2e-3, random_state=3)
    assert ours.n_iter_ == theirs.n_iter_ < 200


@given(
    st.integers(2, 450), st.integers(1, 20), st.integers(2, 20), st.sampled_from([1, 100]), st.integers(0, 99)
)
def test_any_shape_gives_the_same_weights(rows, columns, n_classes, spread, seed):
    X = np.random.default_rng(seed).normal(0, spread, (columns, rows)).T
    ours, theirs = both(
        X, np.array(list("abcdefghijklmnopqrst"))[np.arange(rows) % n_classes], max_iter=4, random_state=seed
    )
    for mine, other in zip(ours.coefs_ + ours.intercepts_, theirs.coefs_ + theirs.intercepts_, strict=True):
        np.testing.assert_allclose(mine, other, atol=1e-8)
    # Where a probability is nearly 1, scikit-learn's 1 - p has one or two bits left.
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=1e-9 if spread == 1 else 0.02)
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()


@pytest.mark.parametrize("rows", range(1, 8))
def test_the_product_fills_every_row_and_no_more(rows):
    rng = np.random.default_rng(rows)
    left, right, out = rng.random((9, rows)).T, rng.random((9, WIDTH)), np.full((rows + 1, WIDTH), 7.0)
    multiply(left, right, out)
    np.testing.assert_allclose(
        out[:, : UNITS + 1], np.vstack([left @ right, np.full(WIDTH, 7)])[:, : UNITS + 1]
    )


def test_one_class_is_always_predicted():
    model = MLP(random_state=0).fit(np.eye(3), ["only"] * 3)
    assert model.predict(np.eye(3)).tolist() == ["only"] * 3


def test_it_says_when_it_has_not_settled():
    with pytest.warns(ConvergenceWarning, match="after 3 epochs"):
        MLP(max_iter=3).fit(*load_iris(return_X_y=True))


def test_overflow_is_refused():
    X, y = load_iris(return_X_y=True)
    with pytest.raises(ValueError, match="standardise"):
        MLP(random_state=0).fit((X * 4e37).astype(np.float32), y)


@pytest.mark.parametrize("options", [{"max_iter": 0}, {"tol": -1}, {"tol": "small"}])
def test_a_bad_argument_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        MLP(**options).fit(*load_iris(return_X_y=True))
