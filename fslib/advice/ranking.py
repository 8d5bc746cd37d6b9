"""One method's ranking of a table's columns.

Importing scikit-learn takes as long as ``auto`` needs for a large file. So only what uses it imports it.
"""

import logging
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fslib.data import Table
from fslib.data.leak_checks import outlier_notices, suspicious_columns
from fslib.errors import InputError, blaming
from fslib.evaluation.methods import METHODS, Method
from fslib.evaluation.resolve import check_serves, resolve_methods
from fslib.selectors.core.terms import Terms
from fslib.selectors.forward_selection import Pick, forward_picks, prepared_target, select_forward

SLOW_ROWS = 20_000
log = logging.getLogger("fslib")


def _warn_if_nothing_stands_out(table: Table) -> None:
    from fslib.advice.permutation_test import SIGNIFICANT, p_values
    from fslib.evaluation.splits import sample_rows
    from fslib.evaluation.tasks import strata_of

    sample = sample_rows(strata_of(table), np.arange(len(table.y)), SLOW_ROWS, 0)
    if p_values(table.only_rows(sample), 0).min() > SIGNIFICANT:
        log.warning(
            "Nothing is shown to predict the target: no column tells more about it than permuted labels do, "
            "so these may be noise."
        )


def _by_auto(table: Table, k: int | None) -> tuple[list[int], list[float]]:
    """It takes the table as it is, so it needs no view of a fold."""

    def path_of(X: np.ndarray, y: np.ndarray, k: int | None) -> Iterator[Pick]:
        return forward_picks(Terms(X, table.is_category), y, k)

    picks = select_forward(table.X, table.y if table.classes else prepared_target(table.y), k, path_of)
    if not any(pick.score for pick in picks):
        log.warning("Every column is constant, so the selection means nothing.")
    return [pick.column for pick in picks], [pick.score for pick in picks]


def _by_any_method(table: Table, method: Method, k: int | None) -> tuple[list[int], list[float]]:
    from fslib.evaluation.fold import Fold
    from fslib.evaluation.fold_settings import FoldSettings

    rows = np.ones(len(table.y), bool)
    if method.slow_in_rows and len(rows) > SLOW_ROWS:
        log.warning("%s is slow on long tables, so it saw a sample of about %d rows.", method.name, SLOW_ROWS)
    fold = Fold(table, FoldSettings(preparation="robust"), rows, ~rows, 0)
    picks = fold.select(method, [k], slow_rows=SLOW_ROWS)[k]
    if not picks.ordered and np.isnan(picks.scores).all():
        log.warning("%s does not rank what it keeps, so these are in the file's order.", method.name)
    return picks.columns, picks.scores


def rank_columns(table: Table, method: str, k: int | None, own_size: bool = False) -> pd.DataFrame:
    """The first k picks with their scores. By default k is the root of the columns, but ten or more."""
    width = len(table.columns)
    if k and k > width:
        log.warning("Asked for %d columns of %d: all are ranked.", k, width)
    k = None if own_size else min(k or max(round(width**0.5), 10), width)
    chosen = resolve_methods([method])[method]
    check_serves([chosen], table.task)
    if own_size and not chosen.own_size:
        able = ", ".join(name for name, other in METHODS.items() if other.own_size)
        raise InputError(f"{method} does not choose a size. Give -k, or use one of {able}.")
    for notice in *suspicious_columns(table), *outlier_notices(table), *chosen.caveats(len(table.classes)):
        log.warning(notice)
    if own_size:
        _warn_if_nothing_stands_out(table)
    with blaming(method), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        columns, scores = _by_auto(table, k) if method == "auto" else _by_any_method(table, chosen, k)
    names = [table.columns[column] for column in columns]
    return pd.DataFrame({"rank": range(1, len(names) + 1), "feature": names, "score": scores})
