"""Rank tests that stay exact with ties. SciPy's approximate there, and on few datasets are too eager."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

FEW = 15  # datasets; from here on, approximations for large samples are close enough


def _doubled_ranks(values: np.ndarray) -> np.ndarray:
    """Tied values share a rank that may end in a half. Doubled, sums of ranks can index an array."""
    return (2 * stats.rankdata(values)).astype(int)


def _p_value(ways: np.ndarray, observed: int, alternative: str) -> float:
    less = ways[: observed + 1].sum() / ways.sum()
    greater = ways[observed:].sum() / ways.sum()
    return float({"less": less, "greater": greater, "two-sided": min(2 * min(less, greater), 1)}[alternative])


def wilcoxon(differences: ArrayLike, alternative: str = "two-sided") -> float:
    """The p-value of the sum of positive ranks, over every choice of signs. Zeros are left out."""
    moved = np.asarray(differences)[np.not_equal(differences, 0)]
    ranks = _doubled_ranks(np.abs(moved))
    chance = np.r_[1.0, np.zeros(ranks.sum())]
    for rank in ranks:
        chance = (chance + np.roll(chance, rank)) / 2
    return _p_value(chance, ranks[moved > 0].sum(), alternative)


def mann_whitney(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of a group's sum of ranks, over every way to draw a group of its size."""
    smaller, larger = sorted((np.asarray(first), np.asarray(second)), key=len)
    ranks = _doubled_ranks(np.r_[smaller, larger])
    ways = np.zeros((len(smaller) + 1, ranks.sum() + 1))  # by the size of a group, and its sum
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    return _p_value(ways[-1], ranks[: len(smaller)].sum(), "two-sided")


def friedman(table: ArrayLike) -> tuple[float, float]:
    """Kendall's W for datasets by methods, and its p-value. On few datasets, ranks are permuted."""
    ranks = stats.rankdata(table, axis=1)
    n, k = ranks.shape
    centred = ranks - ranks.mean()

    def agreement(*methods: np.ndarray, axis: int = -1) -> np.ndarray:
        return sum(method.sum(axis=axis) ** 2 for method in methods) / (n * (centred**2).sum())

    w = float(agreement(*centred.T))
    telling = centred[centred.any(axis=1)]  # a dataset on which all methods tie says nothing
    if len(telling) < 2:
        return w, 1.0
    if len(telling) >= FEW:
        return w, float(stats.chi2.sf(n * (k - 1) * w, k - 1))
    options = {"permutation_type": "samples", "alternative": "greater", "n_resamples": 49_999, "rng": 0}
    return w, float(stats.permutation_test(tuple(telling.T), agreement, **options).pvalue)
