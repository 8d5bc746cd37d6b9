"""What the columns would look like if the target had nothing to do with them."""

from dataclasses import replace

import numpy as np

from fslib.advice.dependence import labelled_units
from fslib.data import Table
from fslib.evaluation.by_rank import as_codes
from fslib.selectors.base import TIE
from fslib.selectors.core.binning import quantile_codes
from fslib.selectors.core.ranks import bins_for
from fslib.selectors.core.table import BinnedTable

SELECTIONS = 20  # with shuffled labels
_TESTS = 199


def _shuffles(table: Table, y: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    unit, rng = labelled_units(table), np.random.default_rng(seed)
    labels = y[np.unique(unit, return_index=True)[1]]
    return [rng.permutation(labels)[unit] for _ in range(count)]


def shuffled_tables(table: Table, seed: int) -> list[Table]:
    return [replace(table, y=y) for y in _shuffles(table, table.y, SELECTIONS, seed)]


def p_values(table: Table, seed: int) -> np.ndarray:
    """For each column, the share of shuffles in which any column tells as much about the target alone.

    Comparing with the best of all columns allows for their number.
    """
    y = table.y if table.classes else quantile_codes(table.y, bins_for(len(table.y), 10))
    codes = as_codes(table, 10).X.astype(np.uint8)
    counted = BinnedTable(codes, y, max(int(codes.max()) + 1, 2), beyond_chance=True)
    best = [
        counted.information_beyond_chance(labels, 1, counted.n_classes).max()
        for labels in _shuffles(table, y, _TESTS, seed)
    ]
    return (1 + (np.array(best)[:, None] >= counted.relevance - TIE).sum(axis=0)) / (1 + _TESTS)
