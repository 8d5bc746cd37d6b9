"""The rows on which a choice is measured, with a notice for whatever is done to them."""

from typing import NamedTuple

import numpy as np

from fslib.advice.dependence import with_copies_together
from fslib.advice.splitting import Splitting, TooFewRows
from fslib.data import Table
from fslib.errors import listed, quoted
from fslib.evaluation.splits import sample_rows
from fslib.evaluation.tasks import strata_of

MIN_ROWS = 15


class Rows(NamedTuple):
    table: Table
    warnings: list[str]
    notices: list[str]


def measurable_rows(table: Table, splitting: Splitting, max_rows: int, seed: int) -> Rows:
    if len(table.y) < MIN_ROWS or (table.classes and np.count_nonzero(np.bincount(table.y) >= 3) < 2):
        classes = ", and two classes of three rows or more" if table.classes else ""
        raise TooFewRows(
            " ".join([f"Cross-validation needs at least {MIN_ROWS} rows{classes}.", *table.notices])
        )
    table, warnings = _without_lone_classes(table)
    notices = []
    length = len(table.y)
    if length > max_rows:
        table = table.only_rows(sample_rows(strata_of(table), np.arange(length), max_rows, seed))
        notices.append(f"Used a sample of {len(table.y):,} of the {length:,} rows.")
    grouped, n_copies = with_copies_together(table)
    copies = f"{n_copies:,} row(s) are copies of others."
    if n_copies and splitting.is_ours and table.time is None:
        table = grouped
        notices.append(f"{copies} Each stays in one fold with its original.")
    elif n_copies:
        warnings.append(f"{copies} Where your splits part them, the score is too high.")
    return Rows(table, warnings, notices)


def _without_lone_classes(table: Table) -> tuple[Table, list[str]]:
    """One mistyped label would otherwise count for as much as a whole class."""
    rest = table.without_lone_classes()
    lone = [
        f"{quoted(name)} ({table.where(int(np.argmax(table.y == code)))})"
        for code, name in enumerate(table.classes)
        if name not in rest.classes
    ]
    warning = (
        f"Classes of one or two rows cannot be both learnt and tested, so the choice leaves them out: "
        f"{listed(lone, shown=str)}. Correct any that is mistyped, and fit the model without the others."
    )
    return rest, [warning] if lone else []
