"""X, y and groups as a program passes them -> a Table."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from fslib.data import Table
from fslib.data.columns import to_table
from fslib.data.sheet import Sheet
from fslib.errors import InputError
from fslib.selectors.frames import as_frame


def _column(values: Any) -> Any:
    """Without its index. Categories stay so, since they are classes even if they are numbers."""
    declared = isinstance(getattr(values, "dtype", None), pd.CategoricalDtype) and hasattr(values, "array")
    return values.array if declared else list(values)


def _matching(X: Any, name: str, values: Any) -> list[str]:
    """Rows are matched by position. Refuse indexes that say otherwise, and note those that say nothing."""
    if not (isinstance(X, pd.DataFrame) and isinstance(values, pd.Series)) or X.index.equals(values.index):
        return []
    counting = pd.RangeIndex(len(X))
    if set(X.index) != set(values.index) and (X.index.equals(counting) or values.index.equals(counting)):
        return [f"X and {name} have different indexes, and their rows were matched by position."]
    raise InputError(
        f"X and {name} have different indexes, so their rows may not line up. To match them by index, pass "
        f"{name}.loc[X.index]; by position, {name}.to_numpy()."
    )


def table_of(X: Any, y: Any, groups: Any, task: str | None) -> tuple[Table, dict[str, Any]]:
    """The table, and what X calls each of its columns."""
    if issparse(X) or np.ndim(X) != 2:
        raise InputError("X must be a dense table of rows and columns. For a sparse one, call X.toarray().")
    frame = as_frame(X)
    extras, notices = {"y": y} if groups is None else {"groups": groups, "y": y}, []
    for name, values in extras.items():
        if np.shape(values) != (len(frame),):
            raise InputError(
                f"{name} needs one value for each of X's {len(frame)} rows; its shape is {np.shape(values)}."
            )
        notices += _matching(X, name, values)
    features = Sheet.from_frame(frame)
    labels = Sheet.from_frame(pd.DataFrame({f"<{name}>": _column(each) for name, each in extras.items()}))
    sheet = Sheet(features.names + labels.names, features.cells + labels.cells, notices=notices)
    table = to_table(sheet, group=None if groups is None else "<groups>", task=task)
    return table, dict(zip(features.names, frame.columns, strict=True))
