"""A Sheet -> a Table: the target, the groups, and the columns that a model can use."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data import schema
from fslib.data.categorical import Categorical
from fslib.data.numbers import DecimalMark
from fslib.data.row_roles import read_groups, read_time, read_weights
from fslib.data.schema import Column, Schema
from fslib.data.sheet import MIXED, Sheet
from fslib.data.table import Table
from fslib.data.target import MAX_CLASSES, check_class_count, no_target, read_target, unlabelled
from fslib.errors import InputError, listed
from fslib.task_names import CLASSIFICATION

MAX_CATEGORIES = 100
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?)\.?"
)
_DAYS = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
_DATE = rf"(?i)^(({_DAYS})($|[ T])|\d\d?:\d\d|\d\d?[- ]{_MONTH}[- ,]|{_MONTH} \d)"
_ROW_NAMES = "Unnamed: 0"  # what pandas calls a first column without a header
_IDENTIFIERS = "free text or identifiers"
_TIMES = "dates or times"


def to_table(
    sheet: Sheet,
    target: str | None = None,
    *,
    drop: Sequence[str] = (),
    group: str | None = None,
    weight: str | None = None,
    time: str | None = None,
    categories: Sequence[str] = (),
    decimal: str | None = None,
    task: str | None = None,
    labelled: bool = True,
) -> Table:
    """Interpret a sheet. If it is ``labelled``, the target defaults to the last column."""
    repeated = [name for name, count in Counter(sheet.names).items() if name and count > 1]
    if repeated:
        raise InputError(f"Duplicate headers: {listed(repeated)}. Give each column its own name.")
    if not len(sheet):
        raise InputError("There are no rows of data.")
    last = max((at for at, name in enumerate(sheet.names) if name not in sheet.indexes), default=0)
    target_at = last if target is None else sheet.position(target, "target")
    group_at = sheet.position(group, "group column") if group else None
    weight_at = sheet.position(weight, "weight column") if weight else None
    time_at = sheet.position(time, "time column") if time else None
    declared = sheet.positions(categories, "column of categories")
    dropped = sheet.positions(drop, "column to drop")

    sheet = _labelled_rows(sheet, target_at) if labelled else _rows_with_a_value(sheet)
    set_aside = target_at if labelled or target else None
    features = _features(sheet, {set_aside, group_at, weight_at, time_at, *dropped})
    numeric = [at for at in (*features, set_aside, weight_at) if at is not None and at not in declared]
    mark = DecimalMark(sheet, numeric, decimal, dropped)
    weights = None
    if weight_at is not None and len(sheet):  # without rows, the fault is the target's
        sheet, weights = _weighted_rows(sheet, read_weights(sheet, weight_at, mark))
    task = task or (CLASSIFICATION if target_at in declared else None)
    found = read_target(sheet, target_at, task, mark) if labelled else no_target(len(sheet))
    check_class_count(sheet.names[target_at], found.classes, len(sheet), MAX_CLASSES)
    sheet.notices += found.notices
    usable, values = _usable_columns(sheet, features, declared, mark)
    return Table(
        X=schema.side_by_side(values),
        y=found.values,
        schema=usable,
        task=found.task,
        classes=tuple(found.classes),
        target=sheet.names[target_at] if labelled else "",
        groups=None if group_at is None else read_groups(sheet, group_at),
        weights=weights,
        time=None if time_at is None else read_time(sheet, time_at, mark),
        notices=tuple(sheet.notices),
        warnings=tuple(found.warnings),
        lines=sheet.lines,
        in_file=sheet.in_file,
        skipped=sheet.skipped,
    )


def _labelled_rows(sheet: Sheet, target_at: int) -> Sheet:
    rows = unlabelled(sheet.cells[target_at])
    notices = list(sheet.notices)
    if len(rows):
        notices.append(f"Dropped {len(rows)} row(s) with no label, first {sheet.where(rows[0])}.")
    return replace(sheet.without_rows(rows), notices=notices)


def _rows_with_a_value(sheet: Sheet) -> Sheet:
    """Without a target, a row of dashes or of NA has no missing label to give it away."""
    rows = np.arange(len(sheet))
    for cells in sheet.cells:
        rows = np.intersect1d(rows, unlabelled(cells), assume_unique=True)
        if not len(rows):
            return sheet
    sheet.notices.append(f"Dropped {len(rows)} row(s) with no value, first {sheet.where(rows[0])}.")
    return sheet.without_rows(rows)


def _weighted_rows(sheet: Sheet, weights: np.ndarray) -> tuple[Sheet, np.ndarray]:
    rows = np.flatnonzero(weights == 0)
    if len(rows):
        sheet.notices.append(
            f"Dropped {len(rows)} row(s) with a weight of zero, first {sheet.where(rows[0])}."
        )
    return sheet.without_rows(rows), weights[weights > 0]


def _features(sheet: Sheet, set_aside: set[int | None]) -> list[int]:
    names = {at: name for at, name in enumerate(sheet.names) if at not in set_aside}
    unnamed = [at + 1 for at, name in names.items() if not name]
    if unnamed:
        sheet.notices.append(f"Left out, for having no header: column {listed(unnamed)}.")
    indexes = [name for name in names.values() if name in sheet.indexes or name == _ROW_NAMES]
    if indexes:
        sheet.notices.append(f"Left out as the rows' index: {listed(indexes)}.")
    return [at for at, name in names.items() if name and name not in indexes]


def _usable_columns(
    sheet: Sheet, features: list[int], declared: list[int], mark: DecimalMark
) -> tuple[Schema, list[np.ndarray]]:
    left_out = defaultdict(list)
    readable = []
    for at in features:
        reason = _unusable_type(sheet.cells[at].type, at in declared)
        if reason:
            left_out[reason].append(sheet.names[at])
        else:
            readable.append(at)

    learnt, values = schema.learn(sheet, readable, declared, mark)
    kept = []
    repeating = []
    for number, column in enumerate(learnt.columns):
        reason = _unusable_values(column, values[number], readable[number] in declared)
        if not reason:
            kept.append(number)
            continue
        left_out[reason].append(column.name)
        n_present = np.count_nonzero(~np.isnan(values[number]))
        if reason == _IDENTIFIERS and 1.5 * len(learnt.levels[column.name]) <= n_present:
            repeating.append(column.name)

    sheet.notices += [f"Left out as {reason}: {listed(names)}." for reason, names in left_out.items()]
    if not kept:
        raise InputError(" ".join(["No usable feature column is left.", *sheet.notices]))
    usable = learnt.only(kept)
    incomplete = [learnt.names[number] for number in kept if np.isnan(values[number]).any()]
    if repeating:
        sheet.notices.append(
            f"Values repeat in {listed(repeating)}. If they name subjects, give that as the group."
        )
    if usable.levels:
        sheet.notices.append(f"Read as unordered categories: {listed(list(usable.levels))}.")
    if incomplete:
        sheet.notices.append(f"Some values are missing in {listed(incomplete)}.")
    return usable, [values[number] for number in kept]


def _unusable_type(kind: pa.DataType, declared: bool) -> str | None:
    is_binary = (
        pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)
    )
    if is_binary or isinstance(kind, pa.BaseExtensionType) or (pa.types.is_nested(kind) and kind != MIXED):
        return "binary or nested data"
    if pa.types.is_temporal(kind) and not pa.types.is_duration(kind) and not declared:
        return _TIMES
    return None


def _unusable_values(column: Column, values: np.ndarray, declared: bool) -> str | None:
    if np.isnan(values).all():
        return "empty"
    if not isinstance(column, Categorical):
        return None
    if not declared and pc.all(pc.match_substring_regex(pa.array(column.levels), _DATE)).as_py():
        return _TIMES
    most = MAX_CATEGORIES if declared else min(max(len(values) / 2, 10), MAX_CATEGORIES)
    return _IDENTIFIERS if len(column.levels) > most else None
