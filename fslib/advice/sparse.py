"""Advice on a sparse table: what is copied to dense, what is left out, and the notices that say so."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from fslib.data import Table
from fslib.errors import SparseInputError, listed
from fslib.evaluation.methods import METHODS, Method
from fslib.models import Model, Setup

DENSE_CELLS = 5_000_000  # the most that are ever copied, which take 40 MB


def dense_if_small(table: Table) -> Table:
    """So a small table gets every method, model and check, and the advice of its dense copy."""
    length, width = table.X.shape
    if length * width > DENSE_CELLS:
        return table
    notice = f"The sparse table has only {length * width:,} cells, so the choice is from a dense copy of it."
    return replace(table, X=table.X.toarray(), notices=(*table.notices, notice))


def fullest_positions(table: Table) -> np.ndarray:
    """Of as many columns as may be copied to dense. A dense table is whole."""
    if not table.is_sparse:
        return np.arange(len(table.columns))
    counts = np.bincount(table.X.indices, minlength=len(table.columns))  # a table is stored by rows
    return np.sort(np.argsort(-counts, kind="stable")[: max(DENSE_CELLS // len(table.y), 1)])


def fullest_columns(table: Table) -> Table:
    """For the checks that need a dense table."""
    if not table.is_sparse:
        return table
    columns = fullest_positions(table).tolist()
    return replace(table, X=table.X[:, columns].toarray(), schema=table.schema.only(columns))


def _takes_sparse(maker: Method | Model, task: str) -> bool:
    estimator: Any = maker.build[task](Setup(0))
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse


def check_takes_sparse(models: Iterable[Model], task: str) -> None:
    for model in models:
        if not _takes_sparse(model, task):
            raise SparseInputError(
                f"X is sparse, which the model {model.name} does not take. Use linear, knn, tree, forest or "
                "boosting, or pass X.toarray() if that fits in memory."
            )


def able_methods(table: Table, methods: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Those that take a sparse table, with notices."""
    able = {name: method for name, method in methods.items() if _takes_sparse(method, table.task)}
    unable = listed([name for name in methods if name not in able], shown=str)
    if not able:
        others = ", ".join(name for name, method in METHODS.items() if _takes_sparse(method, table.task))
        raise SparseInputError(f"X is sparse, which {unable} cannot take. Use one of {others}.")
    notices = [
        "The table stayed sparse. The model got its columns as MaxAbsScaler scales them, with 0 for a "
        "missing value. Only the fullest columns were checked for target leakage, identifiers, outliers and "
        "dependent rows. Only those and the picked ones have a q-value under 1."
    ]
    if len(able) < len(methods):
        notices.append(f"Not tried, since the table is sparse: {unable}.")
    return able, notices
