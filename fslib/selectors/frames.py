"""A DataFrame of any kinds of column, as numbers."""

from typing import Any

import numpy as np


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "dtypes")


def as_frame(X: Any) -> Any:
    """As a pandas DataFrame, in which numbers that were held as objects are numbers."""
    import pandas as pd  # a selector on an array should not wait for it

    return (X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X)).infer_objects()


def cells_of(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Floats with NaN for a gap, and a mask of the columns that hold categories."""
    X = as_frame(X)
    kinds = np.array([dtype.kind for dtype in X.dtypes])
    plain, is_category = np.isin(kinds, list("biuf")), ~np.isin(kinds, list("biufmM"))
    if plain.all():  # which often needs no copy
        return X.to_numpy(float, na_value=np.nan), is_category
    cells = np.empty(X.shape)
    cells[:, plain] = X.iloc[:, plain].to_numpy(float, na_value=np.nan)
    for column in np.flatnonzero(~plain):
        codes = X.iloc[:, column].factorize(sort=not is_category[column])[0]  # times keep their order
        cells[:, column] = np.where(codes < 0, np.nan, codes)
    return cells, is_category
