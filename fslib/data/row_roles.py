"""Columns that describe the rows, and are no features: their groups, their weights and their time."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from fslib.data.categorical import levels_of
from fslib.data.numbers import DecimalMark, plain
from fslib.data.numeric import learn_numeric
from fslib.data.sheet import Sheet, as_text
from fslib.errors import InputError, quoted


def read_groups(sheet: Sheet, at: int) -> np.ndarray:
    codes = levels_of(as_text(sheet.cells[at]))[0]
    _check_filled(sheet, at, "group", codes < 0)
    return codes


def read_weights(sheet: Sheet, at: int, mark: DecimalMark) -> np.ndarray:
    """Scaled so that the positive ones have a mean of 1. A model's penalty then means what it did."""
    name = quoted(sheet.names[at])
    weights = _numbers(sheet, at, mark)
    if weights is None:
        raise InputError(f"The weight column {name} must hold numbers.")
    _check_filled(sheet, at, "weight", np.isnan(weights))
    if weights.min() < 0:
        where = sheet.where(int(np.argmax(weights < 0)))
        raise InputError(f"The weight column {name} is negative in {where}. A weight must be zero or more.")
    if not weights.any():
        raise InputError(f"Every weight in {name} is zero. Some must be positive.")
    shares = weights / weights.max()  # first, so that no sum overflows
    return shares / shares[shares > 0].mean()


def _numbers(sheet: Sheet, at: int, mark: DecimalMark) -> np.ndarray | None:
    if pa.types.is_boolean(sheet.cells[at].type):
        return plain(sheet.cells[at])
    learnt = learn_numeric(sheet.decoded([at]), at, mark)
    return None if learnt is None else learnt[1]


def read_time(sheet: Sheet, at: int, mark: DecimalMark) -> np.ndarray:
    """Each row's rank in time, from numbers or dates."""
    sheet = sheet.decoded([at])
    texts = as_text(sheet.cells[at]).to_pandas()
    _check_filled(sheet, at, "time", (texts == "").to_numpy())
    numbers = _numbers(sheet, at, mark)
    if numbers is None:
        return _ranks_of_dates(sheet, at, texts)
    _check_filled(sheet, at, "time", np.isnan(numbers))
    return _ranks(numbers)


def _ranks_of_dates(sheet: Sheet, at: int, texts: pd.Series) -> np.ndarray:
    """The day may come before the month or after it. All rows must show which, if their order hangs on it."""
    name = quoted(sheet.names[at])
    readings = [pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)]
    if readings[0].isna().any():
        with warnings.catch_warnings(action="ignore"):  # that the first date fits only one of the two
            formats = {guess_datetime_format(texts[0], dayfirst=first) for first in (True, False)}
        formats -= {None}
        readings += [pd.to_datetime(texts, format=form, errors="coerce", utc=True) for form in formats]
    orders = [_ranks(dates.to_numpy("datetime64[us]")) for dates in readings if dates.notna().all()]
    if not orders:
        row = int(min(readings, key=lambda dates: dates.isna().sum()).isna().argmax())
        raise InputError(
            f"The time column {name} has {quoted(texts[row])} in {sheet.where(row)}. It must hold numbers, "
            "or dates in one form, such as 2024-03-31."
        )
    if not np.array_equal(orders[0], orders[-1]):
        raise InputError(
            f"The dates in {name} could have the day or the month first. Write them as 2024-03-31."
        )
    return orders[0]


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _check_filled(sheet: Sheet, at: int, role: str, is_empty: np.ndarray) -> None:
    if is_empty.any():
        where = sheet.where(int(is_empty.argmax()))
        raise InputError(f"The {role} column {quoted(sheet.names[at])} is empty in {where}.")
