"""Named columns of cells -> a Table: numbers, categories, the class, and what is left out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data import numbers
from fslib.data.sheet import Sheet, as_text
from fslib.data.table import Table
from fslib.errors import InputError

MAX_CATEGORIES = 100
MAX_CLASSES = 200
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = rf"(?i)^(\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|\d{{1,2}}:\d\d|\d{{1,2}}[- ]{_MONTH}[- ,]|{_MONTH} \d)"


def _levels(cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the sorted distinct cells, with -1 for an empty one."""
    levels = sorted(level for level in pc.unique(cells).to_pylist() if level)
    return pc.index_in(cells, pa.array(levels, cells.type)).fill_null(-1).to_numpy(), levels


def _classes(name: str, cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    y, classes = _levels(as_text(cells))
    values = numbers.plain(pc.replace_substring(pa.array(classes, pa.string()), ",", "."))
    fractional = values is not None and bool(np.any(values != np.round(values)))
    if values is not None:  # 2 comes before 10, and 1.0 is 1
        _, first, merged = np.unique(values, return_index=True, return_inverse=True)
        y, classes = np.r_[merged, -1][y], [classes[at] for at in first]
    labelled = int((y >= 0).sum())
    if len(classes) < 2:
        found = f"one class, {classes[0]!r}" if classes else "no labels"
        raise InputError(f"The target {name!r} has {found}. Name a column with two or more classes.")
    few_rows_each = len(classes) > labelled / 2
    crowded = len(classes) > MAX_CLASSES or (len(classes) > 20 and few_rows_each)
    if crowded or (fractional and (len(classes) > 20 or few_rows_each)):
        raise InputError(
            f"The target {name!r} has {len(classes)} different values in {labelled} rows, so it looks "
            f"{'like an identifier' if values is None else 'continuous'}. "
            "Name a column of classes, or group these values into classes first."
        )
    return y.astype(np.intp), classes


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
) -> Table:
    """Interpret a sheet. The target defaults to the last column."""
    if repeated := [name for name, count in Counter(sheet.names).items() if name and count > 1]:
        raise InputError(f"Duplicate headers: {listed(repeated)}. Give each column its own name.")
    if not sheet.cells or not len(sheet.cells[0]):
        raise InputError("There are no rows of data.")
    target_at = len(sheet.names) - 1 if target is None else sheet.position(target, "target")
    group_at = sheet.position(group, "group column") if group else None
    y, classes = _classes(sheet.names[target_at], sheet.cells[target_at])
    notices = list(sheet.notices)
    if len(set(map(str.casefold, classes))) < len(classes):
        notices.append(f"Classes that differ only in letter case are kept apart: {listed(classes, 20)}.")
    if lone := [classes[at] for at in np.flatnonzero(np.bincount(y[y >= 0]) == 1)]:
        notices.append(f"Classes of a single row, which may be misspelt: {listed(lone)}.")
    if (y < 0).any():
        notices.append(f"Dropped {(y < 0).sum()} row(s) with no label, first {sheet.where(int(y.argmin()))}.")
        lines = None if sheet.lines is None else np.asarray(sheet.lines)[y >= 0].tolist()
        sheet, y = Sheet(sheet.names, [cells.filter(y >= 0) for cells in sheet.cells], lines), y[y >= 0]

    set_aside = {target_at, group_at, *(sheet.position(name, "column to drop") for name in drop)}
    if unnamed := [at + 1 for at, name in enumerate(sheet.names) if not name and at not in set_aside]:
        notices.append(f"Left out, for having no header: column {listed(unnamed)}.")
    features = [at for at, name in enumerate(sheet.names) if name and at not in set_aside]
    values, categories = _feature_values(sheet, features, decimal, notices)
    groups = None if group_at is None else _levels(as_text(sheet.cells[group_at]))[0]
    if groups is not None and groups.min() < 0:
        raise InputError(f"The group column {group!r} is empty in {sheet.where(int(groups.argmin()))}.")
    X = np.ascontiguousarray(np.array(list(values.values())).T)
    return Table(
        X, y, tuple(values), tuple(classes), sheet.names[target_at], categories, groups, tuple(notices)
    )


def _feature_values(
    sheet: Sheet, features: list[int], decimal: str | None, notices: list[str]
) -> tuple[dict[str, np.ndarray], dict[str, tuple[str, ...]]]:
    numeric = numbers.numeric_columns(sheet, features, decimal)
    values, categories = {}, {}
    left_out: dict[str, list[str]] = {}
    for at in features:
        name, column, reason = sheet.names[at], numeric.get(at), None
        if column is None:
            cells = sheet.cells[at]
            codes, levels = _levels(as_text(cells[:0] if pa.types.is_nested(cells.type) else cells))
            column, reason = np.where(codes < 0, np.nan, codes), _why_unusable(cells, levels)
            if not reason:
                categories[name] = tuple(levels)
        elif np.isinf(column).any():
            where = sheet.where(int(np.isinf(column).argmax()))
            raise InputError(f"Column {name!r} is infinite in {where}. Correct or empty that cell.")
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
        notices.append(f"Missing values in {listed(incomplete)} are imputed from the training rows.")
    return values, categories
