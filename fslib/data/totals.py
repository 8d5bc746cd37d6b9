"""Rows that sum up other rows, as spreadsheets and reports have."""

from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data import numbers
from fslib.data.sheet import Sheet

_LABEL = (
    r"(?i)^\W*((grand|sub)[ -]?)?(totals?|totale?s?|sums?|summe|gesamt\w*|means?|averages?|avg)\b|\btotal$"
)
_COLUMNS = 100  # that are compared
_MOST = 500  # more rows so labelled are a category


def _labelled(sheet: Sheet) -> np.ndarray:
    found = [np.empty(0, int)]
    for cells in islice((each for each in sheet.cells if pa.types.is_large_string(each.type)), _COLUMNS):
        rows = np.flatnonzero(pc.match_substring_regex(cells, _LABEL).fill_null(False))
        found += [rows] * (len(rows) <= _MOST)
    return np.unique(np.concatenate(found))


def _summaries(values: np.ndarray, rows: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Whether each of these rows is the others' sum; or, if labelled, their mean or a subtotal."""
    data = np.nan_to_num(values)
    data[labelled] = 0
    own, is_labelled = values[rows], np.isin(rows, labelled)
    running = data.cumsum()
    since = running[rows] - np.r_[0, running[labelled]][np.searchsorted(labelled, rows)]
    mean = running[-1] / max(np.count_nonzero(~np.isnan(np.delete(values, labelled))), 1)
    is_sum, is_subtotal, is_mean = (
        np.isclose(own, each, rtol, atol)
        for each, rtol, atol in [(running[-1] - data[rows], 2e-3, 0), (since, 2e-3, 0), (mean, 2e-3, 0.006)]
    )
    several = np.count_nonzero(data) > 3
    return several & (is_sum | (is_labelled & (is_subtotal | (is_mean & (rows >= len(values) - 5)))))


def without_totals(sheet: Sheet) -> Sheet:
    """Drop a first, last or labelled row in which most numbers sum up their column."""
    if (length := len(sheet.cells[0])) < 6:
        return sheet
    labelled = _labelled(sheet)
    rows = np.union1d(labelled, [0, length - 1])
    agree, given = np.zeros(len(rows)), np.zeros(len(rows))
    numeric = (values for values in map(numbers.if_numbers, sheet.cells) if values is not None)
    with np.errstate(all="ignore"):
        for values in islice(numeric, _COLUMNS):
            telling = np.nan_to_num(values[rows]) != 0
            given += telling
            agree += telling & _summaries(values, rows, labelled)
    totals = rows[(2 * agree > given) & ((agree > 1) | np.isin(rows, labelled))]
    if len(totals):
        sheet.notices.append(f"Dropped {len(totals)} row(s) of totals, first {sheet.where(totals[0])}.")
    return sheet.without_rows(totals)
