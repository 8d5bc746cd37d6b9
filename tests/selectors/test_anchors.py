"""Sampled rows, against the sums written out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits
from sklearn.utils.estimator_checks import parametrize_with_checks

from fslib import SPEC, LaplacianScore, ReliefF

KINDS = [ReliefF, SPEC, LaplacianScore]


@st.composite
def samples(draw):
    """A table of more than one block of rows, the arguments that sample it, and a mask of the anchors."""
    seed, rows = draw(st.integers(0, 10_000)), draw(st.integers(20, 300))
    n, X = draw(st.integers(1, rows - 1)), np.random.default_rng(seed).normal(size=(rows, 4))
    anchor = np.isin(np.arange(rows), np.random.RandomState(seed).permutation(rows)[:n])
    return X, {"n_anchors": n, "random_state": seed}, anchor


def roughness(X, W):
    centred = X - np.average(X, axis=0, weights=W.sum(axis=1))
    return [(W * np.subtract.outer(f, f) ** 2).sum() / 2 / (W.sum(axis=1) @ f**2) for f in centred.T]


@given(samples())
def test_relieff_averages_over_the_anchors(sample):
    X, arguments, anchor = sample
    y, scaled = np.arange(len(X)) % 2, X / np.ptp(X, axis=0)
    distance = cdist(scaled, scaled, "cityblock") + np.diag(np.full(len(X), np.inf))
    hit, miss = (
        np.where((y[:, None] == y) == same, distance, np.inf).argmin(axis=1) for same in (True, False)
    )
    expected = (abs(scaled - scaled[miss]) - abs(scaled - scaled[hit]))[anchor].mean(axis=0)
    assert_allclose(ReliefF(n_neighbors=1, **arguments).fit(X, y).scores_, expected, atol=1e-12)


@given(samples())
def test_rrelieff_sums_over_the_anchors(sample):
    X, arguments, anchor = sample
    y, scaled = X[:, 0] + X[:, 1] ** 2, X / np.ptp(X, axis=0)
    near = np.argsort(cdist(scaled, scaled, "cityblock"), axis=1)[:, 1]
    dx, dy = abs(scaled - scaled[near])[anchor], abs(y - y[near])[anchor] / np.ptp(y)
    expected = dy @ dx / dy.sum() - (1 - dy) @ dx / (1 - dy).sum()
    assert_allclose(ReliefF(n_neighbors=1, **arguments).fit(X, y).scores_, expected, atol=1e-10)


@given(samples())
def test_spec_keeps_the_edges_that_touch_an_anchor(sample):
    X, arguments, anchor = sample
    W = np.exp(-0.3 * cdist(X, X, "sqeuclidean")) * np.add.outer(anchor / 2, anchor / 2)
    assert_allclose(SPEC(gamma=0.3, **arguments).fit(X).scores_, roughness(X, W), rtol=1e-8)


@given(samples())
def test_the_laplacian_score_joins_the_anchors_to_their_neighbours(sample):
    X, arguments, anchor = sample
    squared = cdist(X, X, "sqeuclidean") + np.diag(np.full(len(X), np.inf))
    near = (squared <= np.sort(squared, axis=1)[:, [4]]) & anchor[:, None]
    W = np.exp(-squared / squared[near].mean()) * (near | near.T)
    assert_allclose(LaplacianScore(**arguments).fit(X).scores_, roughness(X, W), rtol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_more_anchors_come_closer_and_all_are_exact(kind):
    X, y = load_digits(return_X_y=True)
    exact = kind().fit(X, y).scores_
    few, many = (spearmanr(kind(n_anchors=n).fit(X, y).scores_, exact).statistic for n in (10, 600))
    assert few < many and many > 0.9
    assert (kind(n_anchors=10**6).fit(X, y).scores_ == exact).all()


@pytest.mark.parametrize(
    "selector", [*(kind(n_anchors=n) for kind in KINDS for n in (0, 0.5)), SPEC(criterion=3, n_anchors=9)]
)
def test_a_wrong_number_is_refused(selector):
    with pytest.raises(ValueError, match="n_anchors"):
        selector.fit(np.eye(20), np.arange(20) % 2)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([kind(n_anchors=8) for kind in KINDS])
def test_they_are_estimators(estimator, check):
    check(estimator)
