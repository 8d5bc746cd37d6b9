"""One method's ranking of a table's columns."""

import logging
import warnings

import numpy as np
import pandas as pd

from fslib.advice.permutation_test import SIGNIFICANT, p_values
from fslib.data import Table
from fslib.data.leak_checks import outlier_notices, suspicious_columns
from fslib.errors import InputError, blaming
from fslib.evaluation.fold import Fold
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.methods import METHODS
from fslib.evaluation.resolve import check_serves, resolve_methods
from fslib.evaluation.splits import sample_rows
from fslib.evaluation.tasks import strata_of

SLOW_ROWS = 20_000
log = logging.getLogger("fslib")


def _any_column_stands_out(table: Table) -> bool:
    sample = sample_rows(strata_of(table), np.arange(len(table.y)), SLOW_ROWS, 0)
    return bool(p_values(table.only_rows(sample), 0).min() <= SIGNIFICANT)


def rank_columns(table: Table, method: str, k: int | None, own_size: bool = False) -> pd.DataFrame:
    """The first k picks with their scores. By default k is the root of the columns, but ten or more."""
    width = len(table.columns)
    if k and k > width:
        log.warning("Asked for %d columns of %d: all are ranked.", k, width)
    k = None if own_size else min(k or max(round(width**0.5), 10), width)
    chosen = resolve_methods([method])[method]
    rows = np.ones(len(table.y), bool)
    check_serves([chosen], table.task)
    if own_size and not chosen.own_size:
        able = ", ".join(name for name, other in METHODS.items() if other.own_size)
        raise InputError(f"{method} does not choose a size. Give -k, or use one of {able}.")
    for notice in *suspicious_columns(table), *outlier_notices(table), *chosen.caveats(len(table.classes)):
        log.warning(notice)
    if own_size and not _any_column_stands_out(table):
        log.warning(
            "Nothing is shown to predict the target: no column tells more about it than permuted labels do, "
            "so these may be noise."
        )
    if chosen.slow_in_rows and len(rows) > SLOW_ROWS:
        log.warning("%s is slow on long tables, so it saw a sample of about %d rows.", method, SLOW_ROWS)
    with blaming(method), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        picks = Fold(table, FoldSettings(preparation="robust"), rows, ~rows, 0).select(
            chosen, [k], slow_rows=SLOW_ROWS
        )[k]
    if not picks.ordered and np.isnan(picks.scores).all():
        log.warning("%s does not rank what it keeps, so these are in the file's order.", method)
    names = [table.columns[column] for column in picks.columns]
    return pd.DataFrame({"rank": range(1, len(names) + 1), "feature": names, "score": picks.scores})
