"""Rows that are not independent. With one on each side of a split, a score rewards recall."""

from dataclasses import replace
from itertools import compress, pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, issparse
from scipy.sparse.csgraph import connected_components
from scipy.special import comb
from scipy.stats import rankdata
from sklearn.metrics import pairwise_distances

from fslib.advice.sparse import fullest_columns
from fslib.data import Table
from fslib.data.leak_checks import counting_columns
from fslib.evaluation.resampling import units_of
from fslib.selectors.core.ranks import normal_scores

# So many are searched for signs of dependence.
_ROWS = 2_000
_COLUMNS = 200


def _equal_pairs(X: Any) -> np.ndarray:
    """For each column, how many pairs of rows have the same value."""
    if issparse(X):
        entries = X.tocoo()
        repeats = pd.DataFrame({"column": entries.col, "value": entries.data}).value_counts(dropna=False)
        of_stored = np.bincount(repeats.index.get_level_values("column"), comb(repeats, 2), X.shape[1])
        return of_stored + comb(X.shape[0] - np.bincount(entries.col, minlength=X.shape[1]), 2)
    ordered = np.sort(np.nan_to_num(X, nan=np.inf), axis=0)
    pairs = np.zeros(X.shape[1])
    run = np.zeros(X.shape[1])
    for before, row in pairwise(ordered):
        run = (run + 1) * (row == before)
        pairs += run
    return pairs


def _chance_of_a_twin(X: Any) -> float:
    """For one row, if the columns were independent."""
    return float(X.shape[0] * np.prod(_equal_pairs(X) / comb(X.shape[0], 2)))


def _as_bytes(X: Any) -> list[bytes]:
    """Each row, with one NaN and one zero."""
    if issparse(X):
        values = np.nan_to_num(X.data, nan=np.inf)
        return [
            X.indices[start:stop].tobytes() + values[start:stop].tobytes()
            for start, stop in pairwise(X.indptr)
        ]
    return [row.tobytes() for row in np.nan_to_num(X + 0.0, nan=np.inf)]


def with_copies_together(table: Table) -> tuple[Table, int]:
    """Rows that are equal, identifiers aside, become a group, unless so few values must repeat anyway.

    It also gives the number of such copies.
    """
    checked = fullest_columns(table)
    identifiers = set(compress(checked.columns, counting_columns(checked)))
    X = table.X[:, np.array([name not in identifiers for name in table.columns])]
    n_rows = len(table.y)
    if not X.shape[1]:
        return table, 0
    copy_of = pd.factorize(np.array(_as_bytes(X), object))[0]
    copies = n_rows - copy_of.max() - 1
    firsts = np.unique(copy_of, return_index=True)[1]
    if not copies or len(firsts) < 10 or _chance_of_a_twin(X[firsts]) * n_rows > 0.1 * copies:
        return table, 0
    if table.groups is not None:
        given = len(firsts) + np.unique(table.groups, return_inverse=True)[1]
        links = coo_array((np.ones(n_rows), (copy_of, given)), (given.max() + 1,) * 2)
        copy_of = connected_components(links, directed=False)[1][copy_of]
    return replace(table, groups=copy_of), int(copies)


def _neighbours_are_alike(scores: np.ndarray, labels: np.ndarray) -> bool:
    """Beyond what the target explains, since many files are sorted by it."""
    rest = scores - pd.DataFrame(scores).groupby(labels).transform("mean").to_numpy()
    likeness = (rest[1:] * rest[:-1]).sum(axis=0) / np.maximum((rest**2).sum(axis=0), 1e-9)
    return len(likeness) > 2 and np.median(likeness) > max(0.3, 4 / np.sqrt(len(scores)))


def _is_varied(column: np.ndarray) -> bool:
    """Rows that are nearly all zeros lie on the axes, where neighbours are close by chance."""
    counts = np.unique(column, return_counts=True)[1]
    return len(counts) > 10 and counts.max() < 0.8 * len(column)


def _share_of_near_copies(scores: np.ndarray) -> float:
    """Rows whose nearest neighbour is far closer than their twentieth, which needs several dimensions."""
    if scores.shape[1] < 4 or len(scores) < 60:
        return 0
    distances = np.partition(pairwise_distances(scores), (1, 20), axis=1)
    return float(np.mean(distances[:, 1] < 0.2 * distances[:, 20]))


def signs_of_dependence(table: Table, harm: str = "the score is too high") -> list[str]:
    """For rows in the file's order. Of a group, only the first row is looked at."""
    if table.time is not None:
        return []
    firsts = np.arange(len(table.y)) if table.groups is None else np.unique(table.groups, True)[1]
    table = table.only_rows(np.sort(firsts)[:_ROWS])
    X = table.X[:, np.flatnonzero(~table.is_category & ~counting_columns(table))[:_COLUMNS]]
    scores = np.nan_to_num(normal_scores(X))
    varied = [_is_varied(column) for column in scores.T]
    labels = table.y if table.classes else rankdata(table.y) * 10 // (len(table.y) + 1)
    remedy = (
        "If they come from one subject or site, give that as the group, and if they are a series, give the "
        f"time. Otherwise {harm}."
    )
    share = _share_of_near_copies(scores[:, varied])
    if share > 0.15:
        return [f"{share:.0%} of the rows have a near copy. {remedy}"]
    if _neighbours_are_alike(scores, labels):
        return [f"Rows resemble the rows next to them, as in a series or in repeated measurements. {remedy}"]
    return []


def class_sizes(table: Table) -> np.ndarray:
    """How many labelled examples each class has. Where every group has one class, a group is one example."""
    unit = units_of(table)
    class_of_unit = table.y[np.unique(unit, return_index=True)[1]]
    if not (class_of_unit[unit] == table.y).all():
        unit = np.arange(len(table.y))
        class_of_unit = table.y
    weights = np.ones(len(class_of_unit)) if table.weights is None else np.bincount(unit, table.weights)
    totals = np.bincount(class_of_unit, weights)
    # Kish's effective size, which is the count where all weigh the same.
    return totals[totals > 0] ** 2 / np.bincount(class_of_unit, weights**2)[totals > 0]
