"""The rank tests and intervals, against enumeration and theory."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fslib.analysis import paired, rank_tests

tied = st.lists(st.integers(-3, 3), min_size=2, max_size=6)


def tails(null, observed):
    less, greater = np.mean(np.array(null) <= observed), np.mean(np.array(null) >= observed)
    return {"less": less, "greater": greater, "two-sided": min(1, 2 * min(less, greater))}


def test_five_gains_with_a_tie_are_one_case_in_sixteen():
    test = paired.against_zero(pd.DataFrame({"a": [1.0, 1, 2, 3, 4]})).loc["a"]
    assert (test["p"], test["verdict"]) == (0.0625, "not different")


def test_three_zeros_show_no_equivalence():
    test = paired.equivalence(pd.DataFrame({"a": [0.0, 0, 0]}), 1).loc["a"]
    assert (test["p_equivalent"], test["equivalent"], test["harmless"]) == (1 / 8, False, False)


@given(tied)
def test_wilcoxon_against_every_choice_of_signs(values):
    moved = np.array([value for value in values if value])
    ranks = stats.rankdata(abs(moved))
    null = [ranks @ signs for signs in product((0, 1), repeat=len(moved))]
    for alternative, p in tails(null, ranks[moved > 0].sum()).items():
        assert rank_tests.wilcoxon(values, alternative) == pytest.approx(p)


@given(tied, tied)
def test_mann_whitney_against_every_split(first, second):
    ranks = stats.rankdata(first + second)
    null = list(map(sum, combinations(ranks, len(first))))
    assert rank_tests.mann_whitney(first, second) == pytest.approx(tails(null, null[0])["two-sided"])


def test_without_ties_they_agree_with_scipy():
    first, second = np.random.default_rng(0).normal([[0], [0.5]], 1, (2, 40))
    assert rank_tests.wilcoxon(second) == pytest.approx(stats.wilcoxon(second, method="exact").pvalue)
    assert rank_tests.mann_whitney(first, second[:25]) == pytest.approx(
        stats.mannwhitneyu(first, second[:25], method="exact").pvalue
    )


@pytest.mark.parametrize("table", [[[1, 2, 3]] * 3, [[0, 0, 1]] * 3, [[1, 2, 2], [3, 1, 2], [1, 2, 3]]])
def test_friedman_on_few_datasets_against_every_order(table):
    def statistic(rows):
        return round(stats.friedmanchisquare(*np.transpose(rows)).statistic, 9)

    null = list(map(statistic, product(*map(permutations, table))))
    assert rank_tests.friedman(table) == pytest.approx((null[0] / 6, tails(null, null[0])["greater"]))


def test_friedman_on_many_datasets_against_scipy():
    table = np.random.default_rng(0).normal([0, 0.3, 0.6], 1, (30, 3)).round()
    chi2, p = stats.friedmanchisquare(*table.T)
    assert rank_tests.friedman(table) == pytest.approx((chi2 / (30 * 2), p))


@pytest.mark.parametrize("alpha", [0.05, 0.3])
def test_a_bootstrap_interval_has_the_normal_width(alpha):
    values = np.random.default_rng(0).normal(3, 2, 400)
    reach = stats.norm.isf(alpha / 2) * stats.sem(values)
    found = paired.against_zero(pd.DataFrame({"a": values}), alpha).loc["a", ["low", "high"]]
    assert list(found - values.mean()) == pytest.approx([-reach, reach], rel=0.06)


@pytest.mark.parametrize("ties", [0, 30])
def test_datasets_where_all_tie_add_no_evidence(ties):
    assert rank_tests.friedman([[1, 0, 0]] * 3 + [[0, 0, 0]] * ties)[1] == pytest.approx(1 / 9)


@pytest.mark.parametrize("n", [2, 3, 5])
def test_an_interval_on_few_datasets_covers_the_mean(n):
    intervals = np.array(list(map(paired.bootstrap_interval, np.random.default_rng(0).normal(size=(400, n)))))
    assert np.mean(intervals.prod(axis=1) < 0) == pytest.approx(0.95, abs=0.03)
