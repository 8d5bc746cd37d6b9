"""A table as selectors see it under the robust preparation: by the order of its values."""

import numpy as np

from fslib.data import Table
from fslib.evaluation.encoding import Encoded
from fslib.selectors.core.packing import sparse_codes
from fslib.selectors.core.ranks import bins_for, by_frequency, normal_scores, quantile_bins
from fslib.task_names import REGRESSION, UNSUPERVISED

_FEW_LEVELS = 5  # more indicators would give noise too many tries
_FEW_MISSING = 3  # the indicator of fewer would be an outlier itself
_PARTS = 5


def _levels(values: np.ndarray) -> np.ndarray:
    return by_frequency(np.nan_to_num(values, nan=-1))


def as_codes(table: Table, max_bins: int) -> Encoded:
    """For a method that counts: quantile bins, every category apart, and one more code for missing values."""
    n_bins = bins_for(len(table.y), max_bins)
    source = np.arange(len(table.columns))
    if table.is_sparse:
        stored = sparse_codes(
            table.X.tocsc(), lambda block: quantile_bins(block.values, n_bins, block.repeats)
        )
        return Encoded(stored, source)
    codes = quantile_bins(table.X, n_bins)
    for column in np.flatnonzero(table.is_category):
        codes[:, column] = _levels(table.X[:, column])
    return Encoded(codes.astype(np.float32), source)


def target_by_rank(y: np.ndarray, task: str) -> np.ndarray:
    return normal_scores(y[:, None])[:, 0] if task == REGRESSION else y


def _mean_targets(codes: np.ndarray, targets: np.ndarray, part: np.ndarray) -> np.ndarray:
    """The mean target of each row's category, from other parts of the table, so that noise gains nothing."""
    counts = np.zeros((_PARTS, codes.max() + 1, 1))
    sums = np.zeros((_PARTS, codes.max() + 1, targets.shape[1]))
    np.add.at(counts, (part, codes), 1)
    np.add.at(sums, (part, codes), targets - targets.mean(axis=0))
    return ((sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts + 1))[part, codes]


def _category_columns(table: Table) -> dict[int, np.ndarray]:
    y = target_by_rank(table.y, table.task)
    n_classes = len(table.classes)
    targets = np.eye(n_classes)[y][:, int(n_classes == 2) :] if n_classes else y[:, None]
    part = np.lexsort((np.random.default_rng(0).random(len(y)), y)).argsort() % _PARTS
    found = {}
    for column in np.flatnonzero(table.is_category).tolist():
        codes = _levels(table.X[:, column])
        if codes.max() < 2:
            found[column] = codes[:, None]
        elif table.task == UNSUPERVISED:
            found[column] = codes[:, None] == np.arange(min(codes.max() + 1, _FEW_LEVELS))
        else:  # indicators show what a category does together with other columns, which its means hide
            shown = np.arange(codes.max() + 1 if codes.max() < _FEW_LEVELS else 0)
            found[column] = np.hstack([_mean_targets(codes, targets, part), codes[:, None] == shown])
    return found


def as_scores(table: Table) -> Encoded:
    """For any other method: normal scores, missing-value indicators, and each category's mean target."""
    numbers = np.flatnonzero(~table.is_category)
    X = normal_scores(table.X[:, numbers] if table.categories else table.X)
    is_missing = np.isnan(X)
    source = numbers
    X[is_missing] = 0
    more = {numbers[at]: is_missing[:, [at]] for at in np.flatnonzero(is_missing.sum(axis=0) >= _FEW_MISSING)}
    if table.categories:
        more |= _category_columns(table)
    if more:
        source = np.r_[numbers, np.repeat(list(more), [part.shape[1] for part in more.values()])]
        order = np.argsort(source, kind="stable")
        X = np.hstack([X, *more.values()]).take(order, axis=1)
        source = source[order]
    X -= X.mean(axis=0)
    spread = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
    X /= np.where(spread > 1e-9, spread, np.inf)
    return Encoded(X, source)
