"""Rows that sum up other rows. A label is no evidence, since "average" is also a level of many categories."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from fslib.data import numbers
from fslib.data.sheet import Sheet, as_text, is_text

_LABEL = (
    r"(?i)^\W*((grand|sub)[ -]?)?(totals?|totale?s?|sums?|summe|gesamt\w*|means?|averages?|avg)\b|\btotal$"
    r"|^(median|min(imum)?|max(imum)?|sd|std\.? ?(dev)?|standard deviation|count|n)\W*$"
)
_COLUMNS = 100  # that are compared
_FOOT = 8  # rows, among which a mean may stand
_LEAST_SUMMED = 4  # a sum of fewer values is too easily met by chance


class Totals(NamedTuple):
    certain: np.ndarray  # rows whose numbers show it
    doubtful: np.ndarray  # rows at either end that are only labelled so


def find_totals(sheet: Sheet) -> Totals:
    numeric = (values for values in map(numbers.if_numbers, sheet.cells) if values is not None)
    columns = list(islice(numeric, _COLUMNS))
    if len(sheet) <= _LEAST_SUMMED or not columns:
        return Totals(np.empty(0, int), np.empty(0, int))
    once, repeated = _labelled(sheet)
    # A repeated label marks subtotals only if every row that has it is one. Otherwise it is a level.
    summaries = once
    for rows in repeated:
        candidates = np.union1d(summaries, rows)
        if len(rows) < len(sheet) / 2 and _are_totals(columns, rows, candidates).all():
            summaries = candidates
    rows = np.union1d(summaries, np.r_[0, len(sheet) - 3 : len(sheet)])
    certain = rows[_are_totals(columns, rows, summaries)]
    return Totals(certain, np.setdiff1d(once[_is_at_an_end(once, len(sheet))], certain))


def _is_at_an_end(rows: np.ndarray, length: int) -> np.ndarray:
    return (rows < 2) | (rows >= length - _FOOT)


def _labelled(sheet: Sheet) -> tuple[np.ndarray, list[np.ndarray]]:
    """The rows with a label that no other has, and those of each label that repeats."""
    once = []
    repeated = []
    for cells in islice(filter(is_text, sheet.cells), _COLUMNS):
        texts = as_text(cells)
        rows = np.flatnonzero(pc.match_substring_regex(texts, _LABEL))
        labels = np.array(texts.take(rows).to_pylist(), object)
        for label, count in Counter(labels).items():
            if count == 1:
                once.append(rows[labels == label][0])
            else:
                repeated.append(rows[labels == label])
    return np.unique(np.array(once, int)), repeated


def _are_totals(columns: list[np.ndarray], rows: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Most of a row's numbers must fit. Without a label, so must two or more."""
    given = np.zeros(len(rows))
    fitting = np.zeros(len(rows))
    for values in columns:
        tells = np.nan_to_num(values[rows]) != 0
        given += tells
        with np.errstate(all="ignore"):
            fitting += tells & _sums_up(values, rows, labelled)
    is_labelled = np.isin(rows, labelled)
    return (2 * fitting > given) & ((fitting > 1) | is_labelled)


def _sums_up(values: np.ndarray, rows: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Whether each of these rows is the others' sum; or, if it is labelled, their mean or a subtotal."""
    own = values[rows]
    is_labelled = np.isin(rows, labelled)
    # A sum of all the others is half of the column's sum, which clears most columns in one pass.
    if not len(labelled) and np.abs(values.sum() - 2 * own).min() > 0.01 * np.abs(own).max():
        return np.zeros(len(rows), bool)
    data = np.nan_to_num(values)
    data[labelled] = 0
    running = data.cumsum()

    others = running[-1] - data[rows]
    # Small counts, such as 1, 1, 1, 1 and then 4, are ordinary data unless a label says otherwise.
    is_sum = np.isclose(own, others, 2e-3, 0) & (is_labelled | (np.abs(own) >= 20))
    previous = np.r_[-1, labelled][np.searchsorted(labelled, rows)]
    since_previous = running[rows] - np.r_[running, 0][previous]
    is_subtotal = np.isclose(own, since_previous, 2e-3, 0)
    mean = running[-1] / max(np.count_nonzero(~np.isnan(np.delete(values, labelled))), 1)
    is_mean = np.isclose(own, mean, 2e-3, 0.006) & _is_at_an_end(rows, len(values))

    is_telling = np.count_nonzero(data) >= _LEAST_SUMMED and np.ptp(np.delete(data, labelled)) > 0
    return is_telling & (is_sum | (is_labelled & (is_subtotal | is_mean)))
