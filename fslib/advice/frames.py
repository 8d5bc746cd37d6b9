"""X, y and groups as a program passes them -> a Table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from fslib.advice.sparse import dense_if_small
from fslib.data import Table
from fslib.data.columns import to_table
from fslib.data.frames import as_frame, column_of, sheet_of
from fslib.data.numeric import Numeric
from fslib.data.schema import Schema
from fslib.data.sheet import Sheet
from fslib.data.sparse import canonical
from fslib.errors import InputError


def _matching(X: Any, name: str, values: Any) -> list[str]:
    """Rows are matched by position. Refuse indexes that say otherwise, and note those that say nothing."""
    has_indexes = isinstance(X, pd.DataFrame) and isinstance(values, pd.Series | pd.DataFrame)
    if not has_indexes or X.index.equals(values.index):
        return []
    counting = pd.RangeIndex(len(X))
    if set(X.index) != set(values.index) and (X.index.equals(counting) or values.index.equals(counting)):
        return [f"X and {name} have different indexes, and their rows were matched by position."]
    raise InputError(
        f"X and {name} have different indexes, so their rows may not line up. To match them by index, pass "
        f"{name}.loc[X.index]; by position, {name}.to_numpy()."
    )


def _add_target_and_groups(sheet: Sheet, X: Any, y: Any, groups: Any) -> None:
    n_rows = np.shape(X)[0]
    extras = {"y": y} if groups is None else {"groups": groups, "y": y}
    for name, values in extras.items():
        cells = column_of(values, name)
        if len(cells) != n_rows:
            raise InputError(f"{name} needs one value for each of X's {n_rows} rows; it has {len(cells)}.")
        sheet.notices += _matching(X, name, values)
        sheet.names.append(f"<{name}>")
        sheet.cells.append(cells)


def _dense_table(X: Any, y: Any, groups: Any, task: str | None) -> tuple[Table, dict[str, Any]]:
    frame = as_frame(X)
    sheet = sheet_of(frame)
    original = dict(zip(sheet.names, frame.columns, strict=True))
    _add_target_and_groups(sheet, X, y, groups)
    return to_table(sheet, group=None if groups is None else "<groups>", task=task), original


def _sparse_table(X: Any, y: Any, groups: Any, task: str | None) -> tuple[Table, dict[str, Any]]:
    values = canonical(X).astype(float, copy=False).tocsr()
    # The rows' numbers stand in for X while y and the groups are read, and show which rows stay.
    table, _ = _dense_table(np.arange(X.shape[0])[:, None], y, groups, task)
    original = {str(column): column for column in range(X.shape[1])}
    schema = Schema(tuple(Numeric(name, np.nan) for name in original))
    return dense_if_small(replace(table, X=values[table.X[:, 0].astype(int)], schema=schema)), original


def table_of(X: Any, y: Any, groups: Any, task: str | None) -> tuple[Table, dict[str, Any]]:
    """The table, and what X calls each of its columns."""
    if np.ndim(X) != 2:
        raise InputError("X must be a table of rows and columns.")
    return (_sparse_table if issparse(X) else _dense_table)(X, y, groups, task)
