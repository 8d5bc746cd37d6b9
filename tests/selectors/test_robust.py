"""``robust=True``: only the order of values counts, and information is measured beyond chance."""

from itertools import permutations

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix, expected_mutual_information
from sklearn.utils.estimator_checks import check_estimator

import fslib
from fslib.selectors.core.ranks import normal_scores, quantile_bins, rank_shares
from fslib.selectors.core.table import BinnedTable

NAMES = "Gini ReliefF SPEC RFS CFS CMIM JMI MRMR LaplacianScore FeatureClustering"
every_filter = pytest.mark.parametrize("kind", [getattr(fslib, name) for name in NAMES.split()])
seeds = st.integers(0, 2**32 - 1)


@every_filter
@given(seeds, st.booleans())
def test_a_rising_change_of_any_column_changes_nothing(kind, seed, is_quantity):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 5)).round(1)
    y = X[:, 1] + rng.normal(size=60)
    bent = np.column_stack([np.exp(9 * X[:, 0]), X[:, 1] ** 3, X[:, 2] * 1e300, X[:, 3] * 1e-170, X[:, 4]])
    bent[X[:, 4] == X[:, 4].max(), 4] = 99999
    targets = (y, np.exp(y)) if is_quantity else (y > 0, y > 0)
    first, second = (kind(5, robust=True).fit(*each) for each in zip((X, bent), targets, strict=True))
    assert_array_equal(first.scores_, second.scores_)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [fslib.JMI, fslib.Gini, fslib.ReliefF])
def test_scikit_learn_checks(kind):
    check_estimator(kind(robust=True))


@given(st.lists(st.sampled_from([np.nan, *range(12)]), min_size=1, max_size=50))
def test_normal_scores_against_scipy(values):
    ranks = stats.rankdata(values, nan_policy="omit")
    expected = stats.norm.ppf((ranks - 0.5) / max(np.isfinite(ranks).sum(), 1))
    assert_allclose(normal_scores(np.array(values, float)[:, None])[:, 0], expected, atol=1e-12)


def test_quantile_bins_by_hand():
    columns = [[8, 1, 2, 3, 4, 5, 6, 99, 7], [0, 0, 0, 0, 0, 0, 0, 1, 2], [5, 5, 5, 5, 5, 6, 7, 8, np.nan]]
    expected = [[2, 0, 0, 0, 1, 1, 1, 2, 2], [0, 0, 0, 0, 0, 0, 0, 1, 2], [0, 0, 0, 0, 0, 1, 1, 1, 2]]
    assert quantile_bins(np.transpose(columns), 3).T.tolist() == expected


@given(seeds, st.integers(10, 3000), st.integers(2, 40), st.integers(2, 6))
def test_chance_against_scikit_learn(seed, n_rows, n_values, n_classes):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(0, n_values, n_rows), np.minimum(rng.geometric(0.6, n_rows), n_classes) - 1
    y[:2] = 0, 1
    nats = mutual_info_score(x, y) - expected_mutual_information(contingency_matrix(x, y), n_rows)
    found = BinnedTable(x[:, None].astype(np.uint8), y, n_values, beyond_chance=True).relevance[0]
    assert found == pytest.approx(nats / np.log(2), abs=5e-4)


def test_conditional_information_against_every_shuffle():
    given_, x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 2, 1, 1, 0, 0], [0, 0, 1, 1, 0, 0, 1, 2]
    shuffles = (a + b for a in permutations(x[:4]) for b in permutations(x[4:]))
    expected = oracles.cmi(x, y, given_) - np.mean([oracles.cmi(each, y, given_) for each in shuffles])
    table = BinnedTable(np.column_stack([given_, x]).astype(np.uint8), np.array(y), 3, beyond_chance=True)
    table.picks.append(0)
    assert table.conditional_relevance()[1] == pytest.approx(expected)


@pytest.mark.parametrize("kind", [fslib.JMI, fslib.CMIM])
def test_noise_gains_nothing_from_more_values(kind):
    def share_of_many_valued(robust):
        rng, y, firsts = np.random.default_rng(0), np.arange(200) % 2, []
        for _ in range(100):
            X = np.column_stack(
                [y ^ (rng.random(200) < 0.2), rng.integers(0, 2, 200), rng.integers(0, 30, 200)]
            )
            firsts.append(kind(2, n_bins=None, robust=robust).fit(X, y).order_[1] == 2)
        return np.mean(firsts)

    assert 0.25 < share_of_many_valued(True) < 0.6
    assert share_of_many_valued(False) > 0.9


@pytest.mark.parametrize(("options", "message"), [({"n_bins": None}, "codes"), ({"robust": "no"}, "robust")])
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        fslib.JMI(**options).fit([[0.5], [1]], [0, 1])


@given(seeds, st.sampled_from([1.0, -1.0, 1e-310, np.finfo(float).max]))
def test_ranks_part_values_that_differ_in_the_last_bit(seed, size):
    rng = np.random.default_rng(seed)
    neighbours = (np.full(8, size).view(np.int64) - np.arange(8)).view(float)
    X = rng.choice([*neighbours, 0.0, -0.0, np.nan], (rng.integers(1, 30), 20))
    expected = (stats.rankdata(X, axis=0, nan_policy="omit") - 0.5) / np.maximum((X == X).sum(axis=0), 1)
    assert_allclose(rank_shares(X), np.nan_to_num(expected, nan=np.inf))
