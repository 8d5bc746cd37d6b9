"""X, y, groups, weights and time as a program passes them -> a Table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from fslib.advice.sparse import dense_if_small
from fslib.data import Table
from fslib.data.columns import to_table
from fslib.data.frames import as_frame, groups_in, sheet_of, values_for_rows
from fslib.data.numbers import DecimalMark
from fslib.data.numeric import Numeric
from fslib.data.row_roles import read_weights
from fslib.data.schema import Schema
from fslib.data.sheet import Sheet
from fslib.data.sparse import canonical
from fslib.errors import InputError

_ROLES = {"groups": "group", "sample_weight": "weight", "time": "time"}  # as a file's options name them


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


def _add_columns(sheet: Sheet, X: Any, columns: dict[str, Any]) -> dict[str, str]:
    """Add those that are given, and return what the sheet calls each."""
    n_rows = np.shape(X)[0]
    added = {}
    for name, values in columns.items():
        if values is None and name != "y":
            continue
        cells = values_for_rows(values, name, n_rows)
        sheet.notices += _matching(X, name, values)
        added[name] = f"<{name}>"
        sheet.names.append(added[name])
        sheet.cells.append(cells)
    return added


def _dense_table(X: Any, task: str | None, **columns: Any) -> tuple[Table, dict[str, Any]]:
    frame = as_frame(X)
    sheet = sheet_of(frame)
    original = dict(zip(sheet.names, frame.columns, strict=True))
    added = _add_columns(sheet, X, columns)
    roles: dict[str, Any] = {role: added.get(name) for name, role in _ROLES.items()}
    return to_table(sheet, added["y"], task=task, **roles), original


def _sparse_table(X: Any, task: str | None, **columns: Any) -> tuple[Table, dict[str, Any]]:
    values = canonical(X).astype(float, copy=False).tocsr()
    # The rows' numbers stand in for X while the other columns are read, and show which rows stay.
    table, _ = _dense_table(np.arange(X.shape[0])[:, None], task, **columns)
    original = {str(column): column for column in range(X.shape[1])}
    schema = Schema(tuple(Numeric(name, np.nan) for name in original))
    return dense_if_small(replace(table, X=values[table.X[:, 0].astype(int)], schema=schema)), original


def table_of(
    X: Any, y: Any, groups: Any, task: str | None, sample_weight: Any = None, time: Any = None
) -> tuple[Table, dict[str, Any]]:
    """The table, and what X calls each of its columns."""
    if np.ndim(X) != 2:
        raise InputError("X must be a table of rows and columns.")
    read = _sparse_table if issparse(X) else _dense_table
    return read(X, task, groups=groups, sample_weight=sample_weight, time=time, y=y)


def with_row_roles(table: Table, groups: Any, sample_weight: Any) -> Table:
    """For a selector, which has read X and y itself. Rows are matched by position, as in scikit-learn."""
    sheet = Sheet([], [], in_memory=True)
    added = _add_columns(sheet, table.X, {"sample_weight": sample_weight})
    if groups is not None:
        table = replace(table, groups=groups_in(groups, len(table.y)))
    if sample_weight is None:
        return table
    at = sheet.position(added["sample_weight"])
    weights = read_weights(sheet, at, DecimalMark(sheet, [at]))
    table = replace(table, weights=weights)
    table = table if weights.all() else table.only_rows(weights > 0)
    if not np.ptp(table.y):
        raise InputError("The rows with a positive weight have only one class or value of y.")
    return table
