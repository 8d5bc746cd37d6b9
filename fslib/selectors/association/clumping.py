"""Discoveries that are near copies of each other, in clusters. Geneticists call this clumping."""

import numpy as np

from fslib.selectors.association.correlation import contrasts
from fslib.selectors.core.ranks import normal_scores

NEAR = 0.5  # the share of its variance that a near copy has in common with its cluster's first column


def profiles(
    X: np.ndarray, is_category: np.ndarray, target: np.ndarray, covariates: np.ndarray
) -> np.ndarray:
    """Columns by rows: what the covariates leave of each, at length 1. A level is its mean target."""
    scores = np.ascontiguousarray(normal_scores(X).T)
    blend = np.sqrt(np.arange(1, len(target) + 1)) @ target  # in which every class has a value of its own
    for at in np.flatnonzero(is_category):
        level = np.unique(X[:, at], return_inverse=True)[1]
        scores[at] = (np.bincount(level, blend) / np.bincount(level))[level]
    return contrasts(scores[:, None], covariates)[:, 0]


def clusters_of(best_first: np.ndarray) -> np.ndarray:
    """A number for each profile. The best that has none starts a cluster, and takes its near copies."""
    clusters = np.full(len(best_first), -1)
    n_clusters = 0
    for first, profile in enumerate(best_first):
        if clusters[first] < 0:
            is_near = (best_first[first:] @ profile) ** 2 >= NEAR
            later = clusters[first:]
            later[is_near & (later < 0)] = n_clusters
            clusters[first] = n_clusters
            n_clusters += 1
    return clusters
