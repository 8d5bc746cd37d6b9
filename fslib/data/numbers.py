"""Numbers as people write them: decimal commas, grouped thousands, a percent or currency sign."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data.sheet import Sheet, as_text
from fslib.errors import InputError

_MISSING = pa.array(["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "<na>"])
_OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_OTHER_MARK[mark]} ']\d{{3}})+)"
    return rf"(?i)^[+-]?(inf|infinity|{whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?$"


def plain(cells: pa.Array) -> np.ndarray | None:
    """The values, if every cell is a number as a program would write it."""
    try:
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def tidied(cells: pa.Array) -> pa.Array:
    """The cells with missing values as null, and without the signs that do not change a value."""
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), _MISSING), None, cells)
    if plain(cells) is not None:
        return cells
    for pattern, replacement in ("\u2212", "-"), ("[\u00a0\u202f]", " "), ("\u2019", "'"):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    for unit in "%$€£":
        if pc.all(pc.match_substring(cells, unit)).as_py():
            cells = pc.replace_substring_regex(cells, f" ?[{unit}] ?", "")
    return cells


def _is_number(cells: pa.Array, mark: str) -> pa.Array:
    return pc.match_substring_regex(cells, _pattern(mark))


def are_numbers(cells: pa.Array) -> pa.Array:
    """Whether each tidied cell is a number under either decimal mark."""
    return pc.or_(*(_is_number(cells, mark) for mark in ".,"))


def _possible_marks(cells: pa.Array) -> set[str]:
    """The decimal marks under which every cell is a number. Both fit 1,234 and 1.234."""
    # The first few cells settle most columns.
    marks = {mark for mark in ".," if pc.all(_is_number(cells[:20], mark), min_count=0).as_py()}
    if marks == {"."} and plain(cells) is not None:
        return marks
    return {mark for mark in marks if pc.all(_is_number(cells, mark), min_count=0).as_py()}


def _parse(cells: pa.Array, mark: str) -> np.ndarray:
    values = plain(cells) if mark == "." else None
    if values is None:
        ungrouped = pc.replace_substring_regex(cells, f"[{_OTHER_MARK[mark]} ']", "")
        values = pc.replace_substring(ungrouped, mark, ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values


def numeric_columns(sheet: Sheet, features: list[int], decimal: str | None) -> dict[int, np.ndarray]:
    """The columns that hold numbers. One that reads both ways follows the rest of the file."""
    cells, kinds = sheet.cells, pa.types
    written = {
        at for at in features if kinds.is_string(cells[at].type) or kinds.is_large_string(cells[at].type)
    }
    numeric = kinds.is_integer, kinds.is_floating, kinds.is_decimal
    tried = [at for at in features if at in written or any(test(cells[at].type) for test in numeric)]
    values = {at: column for at in tried if (column := plain(cells[at])) is not None}
    text = {at: tidied(as_text(cells[at])) for at in tried if at not in values}
    if decimal == "," or any(
        pc.any(pc.match_substring_regex(each, r"\d,\d")).as_py() for each in text.values()
    ):
        text = {at: tidied(as_text(cells[at])) for at in sorted(written)}  # 1.234 may not be plain
        values = {at: column for at, column in values.items() if at not in written}
    marks = {at: _possible_marks(each) for at, each in text.items()}
    certain = (
        {decimal} if decimal else {mark for found in marks.values() if len(found) == 1 for mark in found}
    )
    for at, found in marks.items():
        if len(found) == 2:
            found = certain if len(certain) == 1 else {_unambiguous_mark(sheet, at, text[at], certain)}
        if found:
            values[at] = _parse(text[at], *found)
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
    numeric = max((_is_number(cells, mark) for mark in ".,"), key=lambda fits: fits.true_count)
    if numeric.true_count > numeric.false_count and len(pc.unique(cells)) > 6:
        row = pc.index(numeric, False).as_py()
        raise InputError(
            f"Column {sheet.names[at]!r} holds numbers, but {sheet.where(row)} has {cells[row].as_py()!r}. "
            "Correct or empty that cell, or leave the column out with --drop."
        )
