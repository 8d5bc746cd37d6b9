"""A DataFrame, an array or a column, as a program passes it -> a Sheet."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.utils import check_array

from fslib.data.row_roles import read_groups
from fslib.data.sheet import Sheet, from_objects
from fslib.errors import InputError, quoted

_ONE_TARGET = (
    "Survival targets of event and time, multi-output and multilabel targets are not supported. Pass one "
    "column of classes or numbers."
)


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "dtypes")


def as_frame(X: Any) -> pd.DataFrame:
    """Any dense table as a pandas DataFrame. scikit-learn refuses what is no such table."""
    if is_frame(X):
        return X.to_pandas() if hasattr(X, "to_pandas") else X
    # NumPy would turn the numbers in a list of mixed rows into text.
    has_text = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
    values = check_array(np.array(X, object) if has_text else X, dtype=None, ensure_all_finite=False)
    if values.dtype == object:
        with suppress(ValueError):  # text is left to the schema, and any other object raises a TypeError
            np.where(pd.isna(values), np.nan, values).astype(float)
    return pd.DataFrame(values, copy=False)


def sheet_of(frame: pd.DataFrame) -> Sheet:
    kinds = set(frame.dtypes)
    if len(kinds) == 1 and is_numpy_number(kinds.pop()):  # quicker for a wide table
        cells = [pa.array(values, from_pandas=True) for values in np.asfortranarray(frame).T]
    else:
        cells = [_cells_of(column) for _, column in frame.items()]
    return Sheet([str(name) for name in frame.columns], cells, in_memory=True)


def is_numpy_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf" and dtype != np.float16


def _cells_of(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported: column {quoted(column.name)} has complex numbers.")
    if column.dtype == np.float16:
        column = column.astype(float)
    if _holds_objects(column):
        return from_objects(column)
    if column.dtype == "category" and _holds_objects(column.cat.categories):
        return pa.array(
            column.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True
        ).dictionary_encode()
    cells = pa.array(column, from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _holds_objects(values: pd.Series | pd.Index) -> bool:
    return values.dtype == object or isinstance(values.dtype, pd.IntervalDtype | pd.PeriodDtype)


def column_of(values: Any, name: str) -> pa.Array:
    """A value for each row, such as y. Declared categories stay so."""
    if type(values) is np.ndarray and values.ndim == 1 and is_numpy_number(values.dtype):
        return pa.array(values, from_pandas=True)
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if not isinstance(values, pd.Series | pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray):
        values = np.array(list(values), object) if isinstance(values, Sequence) else np.asarray(values)
    _check_one_value_a_row(values, name)
    if values.ndim == 2:
        values = pd.DataFrame(values).iloc[:, 0]
    return _cells_of(pd.Series(values, name=name))


def _check_one_value_a_row(values: Any, name: str) -> None:
    if not values.ndim:
        raise InputError(f"{name} needs one value for each row.")
    fields = getattr(getattr(values, "dtype", None), "names", None)
    first = next(iter(values), None) if values.ndim == 1 else None
    has_several = np.prod(values.shape[1:]) != 1 or isinstance(first, tuple | list | set | np.ndarray)
    if fields or has_several:
        parts = f" ({', '.join(fields)})" if fields else ""
        remedy = _ONE_TARGET if name == "y" else "It needs one value for each row."
        raise InputError(f"{name} has several values for each row{parts}. {remedy}")


def values_for_rows(values: Any, name: str, n_rows: int) -> pa.Array:
    """``column_of`` an argument that must have one value for each of X's rows."""
    cells = column_of(values, name)
    if len(cells) != n_rows:
        raise InputError(f"{name} needs one value for each of X's {n_rows} rows; it has {len(cells)}.")
    return cells


def groups_in(labels: Any, n_rows: int) -> np.ndarray:
    """A code for each row, from the labels that a program gave."""
    return read_groups(Sheet(["<groups>"], [values_for_rows(labels, "groups", n_rows)], in_memory=True), 0)
