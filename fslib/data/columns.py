"""Named columns of cells -> a Table: numbers, categories, the target, and what is left out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data import numbers
from fslib.data.sheet import Sheet, as_text, levels_of
from fslib.data.table import Table
from fslib.data.target import classes_of, likely_task, measured
from fslib.errors import InputError
from fslib.task_names import REGRESSION

MAX_CATEGORIES = 100
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = rf"(?i)^(\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|\d{{1,2}}:\d\d|\d{{1,2}}[- ]{_MONTH}[- ,]|{_MONTH} \d)"


def _why_unusable(cells: pa.Array, levels: list[str]) -> str | None:
    if not levels:
        return "empty"
    if pc.all(pc.match_substring_regex(pa.array(levels), _DATE)).as_py():
        return "dates or times"
    if len(levels) > MAX_CATEGORIES or len(levels) > max(len(cells) / 2, 10):
        return "free text or identifiers"
    return None


def listed(names: Sequence[Any], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def to_table(
    sheet: Sheet,
    target: str | None = None,
    *,
    drop: Sequence[str] = (),
    group: str | None = None,
    decimal: str | None = None,
    task: str | None = None,
) -> Table:
    """Interpret a sheet. The target defaults to the last column."""
    if repeated := [name for name, count in Counter(sheet.names).items() if name and count > 1]:
        raise InputError(f"Duplicate headers: {listed(repeated)}. Give each column its own name.")
    if not sheet.cells or not len(sheet.cells[0]):
        raise InputError("There are no rows of data.")
    target_at = len(sheet.names) - 1 if target is None else sheet.position(target, "target")
    group_at = sheet.position(group, "group column") if group else None
    found, guessed = likely_task(sheet, target_at, task)
    notices, classes = [*sheet.notices, *guessed], list[str]()
    if found == REGRESSION:
        labelled = measured(sheet, target_at)
    else:
        y, classes = classes_of(sheet.names[target_at], sheet.cells[target_at], certain=bool(task))
        labelled, y = y >= 0, y[y >= 0]
        notices += _doubtful_classes(y, classes)
    if not labelled.all():
        first = sheet.where(int(labelled.argmin()))
        notices.append(f"Dropped {(~labelled).sum()} row(s) with no label, first {first}.")
        sheet = sheet.only_rows(labelled)

    set_aside = {target_at, group_at, *(sheet.position(name, "column to drop") for name in drop)}
    if unnamed := [at + 1 for at, name in enumerate(sheet.names) if not name and at not in set_aside]:
        notices.append(f"Left out, for having no header: column {listed(unnamed)}.")
    features = [at for at, name in enumerate(sheet.names) if name and at not in set_aside]
    if classes:
        numeric = _finite_numbers(sheet, features, decimal)
    else:  # with the features, because a file has one decimal mark
        numeric = _finite_numbers(sheet.decoded([target_at]), [*features, target_at], decimal)
        if target_at not in numeric:
            raise InputError(
                f"The target {sheet.names[target_at]!r} mixes decimal marks. Use one throughout."
            )
        y = numeric[target_at] + 0.0
    values, categories = _feature_values(sheet, features, numeric, notices)
    groups = None if group_at is None else levels_of(as_text(sheet.cells[group_at]))[0]
    if groups is not None and groups.min() < 0:
        raise InputError(f"The group column {group!r} is empty in {sheet.where(int(groups.argmin()))}.")
    X = np.ascontiguousarray(np.array(list(values.values())).T)
    return Table(
        X, y, tuple(values), tuple(classes), sheet.names[target_at], categories, groups, tuple(notices)
    )


def _doubtful_classes(y: np.ndarray, classes: list[str]) -> list[str]:
    notices = []
    if len(set(map(str.casefold, classes))) < len(classes):
        notices.append(f"Classes that differ only in letter case are kept apart: {listed(classes, 20)}.")
    if lone := [classes[at] for at in np.flatnonzero(np.bincount(y) == 1)]:
        notices.append(f"Classes of a single row, which may be misspelt: {listed(lone)}.")
    return notices


def _finite_numbers(sheet: Sheet, positions: list[int], decimal: str | None) -> dict[int, np.ndarray]:
    numeric = numbers.numeric_columns(sheet, positions, decimal)
    for at, column in numeric.items():
        if np.isinf(column).any():
            where = sheet.where(int(np.isinf(column).argmax()))
            raise InputError(
                f"Column {sheet.names[at]!r} is infinite in {where}. Correct or empty that cell."
            )
    return numeric


def _feature_values(
    sheet: Sheet, features: list[int], numeric: dict[int, np.ndarray], notices: list[str]
) -> tuple[dict[str, np.ndarray], dict[str, tuple[str, ...]]]:
    values, categories = {}, {}
    left_out: dict[str, list[str]] = {}
    for at in features:
        name, column, reason = sheet.names[at], numeric.get(at), None
        if column is None:
            cells = sheet.cells[at]
            codes, levels = levels_of(as_text(cells[:0] if pa.types.is_nested(cells.type) else cells))
            column, reason = np.where(codes < 0, np.nan, codes), _why_unusable(cells, levels)
            if not reason:
                categories[name] = tuple(levels)
        if reason or np.isnan(column).all():
            left_out.setdefault(reason or "empty", []).append(name)
        else:
            values[name] = column
    notices += [f"Left out as {reason}: {listed(names)}." for reason, names in left_out.items()]
    if not values:
        raise InputError(" ".join(["No usable feature column is left.", *notices]))
    if categories:
        notices.append(f"Read as unordered categories: {listed(list(categories))}.")
    if incomplete := [name for name, column in values.items() if np.isnan(column).any()]:
        notices.append(
            f"Missing values in {listed(incomplete)} are imputed from the training rows, except for boosting."
        )
    return values, categories
