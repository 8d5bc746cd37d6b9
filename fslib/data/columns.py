"""Named columns of cells -> a Table: numbers, categories, the class, and what is left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data import numbers
from fslib.data.table import Table
from fslib.errors import InputError, unknown

MAX_CATEGORIES = 100
MAX_CLASSES = 200
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = rf"(?i)^(\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|\d{{1,2}}:\d\d|\d{{1,2}}[- ]{_MONTH}[- ,]|{_MONTH} \d)"


@dataclass
class Sheet:
    """Columns as a file holds them: text, or values of a declared type."""

    names: list[str]
    cells: list[pa.Array]
    lines: Sequence[int] | None = None  # where each row is in the file
    notices: list[str] = field(default_factory=list)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Sheet":
        cells = []
        for _, column in frame.items():
            mixed = column.dtype == object
            cells.append(pa.array(column.astype("string") if mixed else column, from_pandas=True))
        return cls([str(name) for name in frame.columns], cells)

    def position(self, name: str, kind: str = "column") -> int:
        """Find a column by its name, in another letter case if need be."""
        for same in str.strip, lambda text: text.strip().casefold():
            matches = [at for at, other in enumerate(self.names) if same(other) == same(name)]
            if len(matches) == 1:
                return matches[0]
        raise unknown(kind, name, self.names)

    def where(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return pc.utf8_trim_whitespace(pc.fill_null(cells.cast(pa.large_string()), ""))


def _levels(cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the sorted distinct cells, with -1 for an empty one."""
    levels = sorted(level for level in pc.unique(cells).to_pylist() if level)
    return pc.index_in(cells, pa.array(levels, cells.type)).fill_null(-1).to_numpy(), levels


def _classes(name: str, cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    y, classes = _levels(_as_text(cells))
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


def _numeric_columns(sheet: Sheet, features: list[int], decimal: str | None) -> dict[int, np.ndarray]:
    """The columns that hold numbers. One that reads both ways follows the rest of the file."""
    cells, kinds = sheet.cells, pa.types
    written = {
        at for at in features if kinds.is_string(cells[at].type) or kinds.is_large_string(cells[at].type)
    }
    numeric = kinds.is_integer, kinds.is_floating, kinds.is_decimal
    tried = [at for at in features if at in written or any(test(cells[at].type) for test in numeric)]
    values = {at: column for at in tried if (column := numbers.plain(cells[at])) is not None}
    text = {at: numbers.tidied(_as_text(cells[at])) for at in tried if at not in values}
    if decimal == "," or any(
        pc.any(pc.match_substring_regex(each, r"\d,\d")).as_py() for each in text.values()
    ):
        text = {at: numbers.tidied(_as_text(cells[at])) for at in sorted(written)}  # 1.234 may not be plain
        values = {at: column for at, column in values.items() if at not in written}
    marks = {at: numbers.possible_marks(each) for at, each in text.items()}
    certain = (
        {decimal} if decimal else {mark for found in marks.values() if len(found) == 1 for mark in found}
    )
    for at, found in marks.items():
        if len(found) == 2:
            found = certain if len(certain) == 1 else {_unambiguous_mark(sheet, at, text[at], certain)}
        if found:
            values[at] = numbers.parse(text[at], *found)
        else:
            _refuse_stray_text(sheet, at, text[at])
    return values


def _unambiguous_mark(sheet: Sheet, at: int, cells: pa.Array, marks_in_file: set[str]) -> str:
    row = pc.index(pc.match_substring_regex(cells, "[.,]" if marks_in_file else ","), True).as_py()
    if row >= 0:
        raise InputError(
            f"Column {sheet.names[at]!r}, {sheet.where(row)}: {cells[row].as_py()!r} may hold a decimal "
            "mark or a thousands separator. Give the decimal mark with --decimal."
        )
    return "."


def _refuse_stray_text(sheet: Sheet, at: int, cells: pa.Array) -> None:
    """One bad cell must not turn a column of measurements into categories."""
    numeric = max((numbers.is_number(cells, mark) for mark in ".,"), key=lambda fits: fits.true_count)
    if numeric.true_count > numeric.false_count and len(pc.unique(cells)) > 6:
        row = pc.index(numeric, False).as_py()
        raise InputError(
            f"Column {sheet.names[at]!r} holds numbers, but {sheet.where(row)} has {cells[row].as_py()!r}. "
            "Correct or empty that cell, or leave the column out with --drop."
        )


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
    groups = None if group_at is None else _levels(_as_text(sheet.cells[group_at]))[0]
    if groups is not None and groups.min() < 0:
        raise InputError(f"The group column {group!r} is empty in {sheet.where(int(groups.argmin()))}.")
    X = np.ascontiguousarray(np.array(list(values.values())).T)
    return Table(
        X, y, tuple(values), tuple(classes), sheet.names[target_at], categories, groups, tuple(notices)
    )


def _feature_values(
    sheet: Sheet, features: list[int], decimal: str | None, notices: list[str]
) -> tuple[dict[str, np.ndarray], dict[str, tuple[str, ...]]]:
    numeric = _numeric_columns(sheet, features, decimal)
    values, categories = {}, {}
    left_out: dict[str, list[str]] = {}
    for at in features:
        name, column, reason = sheet.names[at], numeric.get(at), None
        if column is None:
            cells = sheet.cells[at]
            codes, levels = _levels(_as_text(cells[:0] if pa.types.is_nested(cells.type) else cells))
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
