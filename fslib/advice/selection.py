"""What ``AutoSelector`` and ``fslib select`` do where a model has a say: one choice, without the nesting."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fslib.advice.auto_order import Ranking, auto_order
from fslib.advice.choice import chooser_for, most_picks
from fslib.advice.rows import measurable_rows
from fslib.advice.size_rule import CURVE_COLUMNS
from fslib.advice.sparse import check_takes_sparse
from fslib.advice.splitting import Splitting, TooFewRows
from fslib.data import Table
from fslib.evaluation.methods import BASELINE, METHODS
from fslib.selectors.forward_selection import MOST_ROWS


class Selection(NamedTuple):
    ranking: Ranking
    curve: pd.DataFrame
    warnings: list[str]
    notices: list[str]


def measured_selection(
    table: Table, model: Any, keep: Sequence[int], splitting: Splitting | None = None, **options: Any
) -> Selection:
    """``options`` are those of ``chooser_for``."""
    has_own_splits = splitting is not None or table.groups is not None or table.time is not None
    chooser = chooser_for(table, model, splitting=splitting, keep=keep, **options)
    if table.is_sparse:
        check_takes_sparse(chooser.models, table.task)
    try:
        rows = measurable_rows(table, chooser.splitting, MOST_ROWS, 0)
        choice = chooser.choose(rows.table)
    except TooFewRows as error:
        if has_own_splits:
            raise
        # No subset can be shown to be safe.
        ranking = auto_order(table, chooser.size, keep) if chooser.size else _all_columns(table, keep)
        outcome = "auto's order is used" if chooser.size else "all columns are kept"
        warning = f"Nothing could be measured, so {outcome}. {error}"
        return Selection(ranking, pd.DataFrame(columns=CURVE_COLUMNS), [warning], [])
    ranking = _all_columns(rows.table, keep) if choice.method == BASELINE else choice.ranking
    return Selection(ranking, choice.curve, rows.warnings, rows.notices)


def _all_columns(table: Table, keep: Sequence[int]) -> Ranking:
    """In auto's order as far as that is quick, and then in the table's."""
    width = len(table.columns)
    ranking = auto_order(table, min(len(keep) + most_picks(METHODS["auto"], table), width), keep)
    return ranking | {column: np.nan for column in range(width) if column not in ranking}
