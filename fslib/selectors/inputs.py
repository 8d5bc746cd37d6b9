"""X and y as a selector class reads them: through the same schema and task rule as ``recommend``."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array

from fslib.data import schema
from fslib.data.categorical import BOOLEANS
from fslib.data.frames import as_frame, column_of, sheet_of
from fslib.data.sheet import Sheet
from fslib.data.sparse import canonical
from fslib.data.target import Target, read_target, unlabelled
from fslib.errors import InputError, SparseInputError, quoted

_TAKE_ANY_COLUMN = "AutoSelector, CFS, CMIM, FDRSelector, JMI and MRMR"


class Features(NamedTuple):
    values: Any  # dense or sparse floats, with NaN for a missing value and a code for a category
    is_category: np.ndarray
    needs_frame: bool = False  # an array could not hold its words or times


def read_features(X: Any, selector: str, takes_categories: bool, takes_missing: bool) -> Features:
    if issparse(X):
        return _read_sparse(X, selector, takes_categories)
    frame = as_frame(X)
    dtypes = frame.dtypes.tolist()
    is_plain = np.array([dtype.kind in "biuf" for dtype in dtypes], bool)
    if is_plain.all():  # which often needs no copy
        dtype = np.float32 if set(dtypes) == {np.dtype("float32")} else float
        values = check_array(frame.to_numpy(dtype), dtype=dtype, ensure_all_finite=False)
        features = Features(values, ~is_plain)
    else:
        features = _through_the_schema(frame, is_plain, selector, takes_categories)
    _check_finite(features.values, frame.columns, selector, takes_missing)
    return features


def _read_sparse(X: Any, selector: str, takes_sparse: bool) -> Features:
    if not takes_sparse:
        raise SparseInputError(
            f"X is sparse, which {selector} does not take. Use one of {_TAKE_ANY_COLUMN}, or pass "
            "X.toarray() if that fits in memory."
        )
    return Features(canonical(X), np.zeros(X.shape[1], bool))


def _through_the_schema(frame: Any, is_plain: np.ndarray, selector: str, takes_categories: bool) -> Features:
    others = frame.iloc[:, ~is_plain]
    sheet = sheet_of(others)
    learnt, columns = schema.learn(sheet, range(len(sheet.names)))
    for notice in sheet.notices:
        warnings.warn(notice, stacklevel=5)

    stays_category = learnt.is_category & takes_categories
    has_words = False
    for at in np.flatnonzero(learnt.is_category):
        name = sheet.names[at]
        as_numbers = _levels_as_numbers(learnt.levels[name], columns[at])
        has_words |= as_numbers is None
        mostly_differ = len(learnt.levels[name]) > max(len(sheet) / 2, 10)
        if as_numbers is not None and (mostly_differ or not takes_categories):
            columns[at] = as_numbers
            stays_category[at] = False
        elif not takes_categories:
            raise InputError(
                f"Column {quoted(name)} holds categories, which {selector} does not take. Use one-hot "
                f"encoding, or one of {_TAKE_ANY_COLUMN}."
            )
        elif mostly_differ:
            warnings.warn(
                f"Column {quoted(name)} has {len(learnt.levels[name]):,} different texts in {len(sheet):,} "
                "rows, so it can tell little. If it holds numbers or dates, convert it.",
                stacklevel=5,
            )

    values = np.empty(frame.shape)
    values[:, is_plain] = frame.iloc[:, is_plain].to_numpy(float, na_value=np.nan)
    values[:, ~is_plain] = schema.side_by_side(columns)
    is_category = np.zeros(len(is_plain), bool)
    is_category[~is_plain] = stays_category
    has_times = any(dtype.kind in "mM" for dtype in others.dtypes)
    return Features(check_array(values, ensure_all_finite=False), is_category, has_words or has_times)


def _levels_as_numbers(levels: Sequence[str], codes: np.ndarray) -> np.ndarray | None:
    """The values of a category whose levels are numbers or booleans."""
    try:
        numbers = np.array([float(BOOLEANS.get(level.lower(), level)) for level in levels] + [np.nan])
    except ValueError:
        return None
    return numbers[np.nan_to_num(codes, nan=-1).astype(int)]


def _check_finite(values: np.ndarray, names: Any, selector: str, takes_missing: bool) -> None:
    with np.errstate(all="ignore"):
        if np.isfinite(values.sum()):
            return
    is_bad = np.isinf(values) if takes_missing else ~np.isfinite(values)
    if not is_bad.any():
        return
    row, column = np.unravel_index(is_bad.argmax(), values.shape)
    name = names.tolist()[column]
    if np.isinf(values[row, column]):
        raise InputError(
            f"Column {quoted(name)} is infinite in row {row + 1}. Correct that cell, or make it NaN."
        )
    raise InputError(
        f"Column {quoted(name)} has a missing value (NaN) in row {row + 1}, which {selector} does not take. "
        f"Impute it, or use one of {_TAKE_ANY_COLUMN}."
    )


def target_sheet(y: Any, n_rows: int) -> Sheet:
    """A selector keeps every row, so each must have a target."""
    cells = column_of(y, "y")
    if len(cells) != n_rows:
        raise InputError(f"X and y have inconsistent numbers of samples: {n_rows} and {len(cells)}.")
    rows = unlabelled(cells)
    if len(rows):
        raise InputError(
            f"y has an empty label or NaN in row {rows[0] + 1}. Drop those rows, or give them a value."
        )
    return Sheet(["y"], [cells], in_memory=True)


def read_y(sheet: Sheet, task: str | None) -> Target:
    """It warns of what may well change the picks."""
    target = read_target(sheet, 0, task)
    for warning in target.warnings:
        warnings.warn(warning, stacklevel=4)
    return target
