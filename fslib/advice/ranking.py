"""One method's ranking of a table's columns.

Importing scikit-learn takes as long as ``auto`` needs for a large file. So only what uses it imports it.
"""

import logging
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fslib.advice.auto_order import Ranking, auto_order
from fslib.advice.keep import check_can_honour, check_room, positions_of
from fslib.data import Table
from fslib.data.leak_checks import outlier_notices, suspicious_columns
from fslib.errors import InputError, blaming
from fslib.evaluation.methods import METHODS, Method
from fslib.evaluation.resolve import check_serves, resolve_methods
from fslib.selectors.association import USUAL_RATE

SLOW_ROWS = 20_000
log = logging.getLogger("fslib")


def _warn_if_nothing_stands_out(table: Table) -> None:
    from fslib.advice.discoveries import single_column_tests
    from fslib.evaluation.splits import sample_rows
    from fslib.evaluation.tasks import strata_of

    sample = sample_rows(strata_of(table), np.arange(len(table.y)), SLOW_ROWS, 0)
    tests, untested = single_column_tests(table.only_rows(sample), ())
    if not untested and tests["q"].min() > USUAL_RATE:
        log.warning(
            "Nothing is shown to predict the target: no column is associated with it on its own, at a false "
            "discovery rate of %g, so these may be noise.",
            USUAL_RATE,
        )


def _by_auto(table: Table, k: int, keep: Sequence[int]) -> Ranking:
    ranking = auto_order(table, k, keep)
    if not any(ranking.values()):
        log.warning("Every column is constant, so the selection means nothing.")
    return ranking


def _by_measuring(
    table: Table, k: int | None, keep: Sequence[int], model: str | None, **options: Any
) -> Ranking:
    from fslib.advice.dependence import signs_of_dependence
    from fslib.advice.selection import measured_selection

    selection = measured_selection(table, model, keep, size=k, **options)
    for notice in *signs_of_dependence(table), *selection.warnings, *selection.notices:
        log.warning(notice)
    return selection.ranking


def _by_any_method(table: Table, method: Method, k: int | None) -> Ranking:
    from fslib.evaluation.fold import Fold
    from fslib.evaluation.fold_settings import FoldSettings

    rows = np.ones(len(table.y), bool)
    if method.slow_in_rows and len(rows) > SLOW_ROWS:
        log.warning("%s is slow on long tables, so it saw a sample of about %d rows.", method.name, SLOW_ROWS)
    fold = Fold(table, FoldSettings(preparation="robust"), rows, ~rows, 0)
    picks = fold.select(method, [k], slow_rows=SLOW_ROWS)[k]
    if picks.columns and not picks.ordered and np.isnan(picks.scores).all():
        log.warning("%s does not rank what it keeps, so these are in the file's order.", method.name)
    return dict(zip(picks.columns, picks.scores, strict=True))


def rank_columns(
    table: Table,
    method: str,
    k: int | None,
    own_size: bool = False,
    *,
    keep: Sequence[str] = (),
    model: str | None = None,
    **measuring: Any,
) -> pd.DataFrame:
    """The first k picks with their scores. By default k is the root of the columns, but ten or more.

    ``measuring`` may hold the ``metric`` and the ``tolerance`` with which ``auto`` asks a model.
    """
    width = len(table.columns)
    kept = positions_of(table, keep)
    check_room(kept, k)
    if k and k > width:
        log.warning("Asked for %d columns of %d: all are ranked.", k, width)
    k = None if own_size else min(k or len(kept) + max(round(width**0.5), 10), width)
    chosen = resolve_methods([method])[method]
    check_serves([chosen], table.task)
    check_can_honour([chosen], table, kept)
    if own_size and not chosen.own_size:
        able = ", ".join(name for name, other in METHODS.items() if other.own_size)
        raise InputError(f"{method} does not choose a size. Give -k, or use one of {able}.")
    for notice in *suspicious_columns(table), *outlier_notices(table), *chosen.caveats(len(table.classes)):
        log.warning(notice)

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if method != "auto":
            with blaming(method):
                ranking = _by_any_method(table, chosen, k)
        elif k and model is None:
            ranking = _by_auto(table, k, kept)
        else:
            ranking = _by_measuring(table, k, kept, model, **measuring)
    if own_size and ranking:
        _warn_if_nothing_stands_out(table)
    if not ranking:
        log.warning("%s keeps no column.", method)
    names = [table.columns[column] for column in ranking]
    return pd.DataFrame({"rank": range(1, len(names) + 1), "feature": names, "score": list(ranking.values())})
