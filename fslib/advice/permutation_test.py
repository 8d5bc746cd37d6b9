"""What the columns would look like if the target had nothing to do with them."""

from dataclasses import replace
from itertools import islice

import numpy as np

from fslib.data import Table
from fslib.evaluation.rank_encoding import as_codes
from fslib.evaluation.resampling import permutations
from fslib.selectors.core.binning import quantile_codes
from fslib.selectors.core.ranks import bins_for
from fslib.selectors.core.table import BinnedTable
from fslib.selectors.ties import TIE

SELECTIONS = 20  # with permuted labels
SIGNIFICANT = 0.05
_TESTS = 199


def _permuted(table: Table, y: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    permuted = (y[rows] for rows in permutations(table, seed))
    # Groups of unequal size can lose a rare class between them.
    return list(islice((labels for labels in permuted if np.ptp(labels) > 0), count))


def permuted_tables(table: Table, seed: int) -> list[Table]:
    return [replace(table, y=y) for y in _permuted(table, table.y, SELECTIONS, seed)]


def p_values(table: Table, seed: int) -> np.ndarray:
    """For each column, the share of permutations in which any column tells as much about the target alone.

    Comparing with the best of all columns allows for their number.
    """
    y = table.y if table.classes else quantile_codes(table.y, bins_for(len(table.y), 10))
    codes = as_codes(table, 10).X.astype(np.uint8)
    counted = BinnedTable(codes, y, max(int(codes.max()) + 1, 2), beyond_chance=True)
    best = [
        counted.information_beyond_chance(labels, 1, counted.n_classes).max()
        for labels in _permuted(table, y, _TESTS, seed)
    ]
    return (1 + (np.array(best)[:, None] >= counted.relevance - TIE).sum(axis=0)) / (1 + _TESTS)
