"""Numbers as people write them: decimal commas, grouped thousands, a percent or currency sign, brackets."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data.sheet import Sheet, as_text
from fslib.errors import InputError

_MISSING = pa.array(
    ["", "na", "n/a", "n.a.", "#n/a", "nan", "null", "\\n", "(null)", "none", "?", "-", "--", ".", "<na>"]
)
_CODE = r"^\pL.*\d|^\d+\p{Lu}$"  # such as PC 17599 or 536365A, and unlike 12 kg or <5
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


def with_nulls(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), _MISSING), None, cells)


def plain_or_missing(cells: pa.Array) -> pa.Array | None:
    """The same from text, where a cell may also be a mark for a missing value."""
    for form in lambda: cells, lambda: with_nulls(cells):
        with suppress(pa.ArrowInvalid):
            return form().cast(pa.float64())
    return None


def have_commas(columns: Iterable[pa.Array]) -> bool:
    texts = (each for each in columns if not pa.types.is_floating(each.type))
    return any(pc.any(pc.match_substring_regex(each, r"\d,\d")).as_py() for each in texts)


def tidied(cells: pa.Array) -> pa.Array:
    """The cells with missing values as null, without units, and with a leading minus for any other."""
    cells = with_nulls(cells)
    if plain(cells) is not None:
        return cells
    for pattern, replacement in ("\u2212", "-"), ("[\u00a0\u202f]", " "), ("\u2019", "'"):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    for unit in "%$€£¥₹":
        # Ledgers often mark only some of a column's amounts. A bare 0.5 among percentages is ambiguous.
        if (pc.all if unit == "%" else pc.any)(pc.match_substring(cells, unit)).as_py():
            cells = pc.replace_substring_regex(cells, f" *[{unit}] *", "")
            cells = pc.replace_substring_regex(cells, "^-$", "0")  # as accountants write it
            break
    return pc.replace_substring_regex(cells, r"^\(([\d.,' ]+)\)$|^([\d.,' ]*\d)-$", r"-\1\2")


def if_numbers(cells: pa.Array) -> np.ndarray | None:
    """The values under any decimal mark that fits, for a check that does not depend on which."""
    if (values := plain(cells)) is not None:
        return values
    marks = _possible_marks(tidied(as_text(cells[:20]))) and _possible_marks(text := tidied(as_text(cells)))
    return _parse(text, max(marks)) if marks else None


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


def decimal_mark(sheet: Sheet) -> str | None:
    """The one that some column must have, unless another column must have the other."""
    texts = (tidied(as_text(cells)) for cells in sheet.cells if pa.types.is_large_string(cells.type))
    certain = {mark for found in map(_possible_marks, texts) if len(found) == 1 for mark in found}
    return certain.pop() if len(certain) == 1 else None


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
    if decimal == "," or have_commas(text.values()):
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
    """One bad cell must not turn a column of measurements into categories. Several codes may."""
    numeric = max((_is_number(cells, mark) for mark in ".,"), key=lambda fits: fits.true_count)
    codes = pc.match_substring_regex(pc.unique(cells.filter(pc.invert(numeric))), _CODE)
    are_whole = not pc.any(pc.match_substring_regex(cells.filter(numeric), r"\D")).as_py()
    if are_whole and codes.true_count > max(codes.false_count, 1):
        return
    if numeric.true_count > numeric.false_count and len(pc.unique(cells)) > 6:
        row = pc.index(numeric, False).as_py()
        raise InputError(
            f"Column {sheet.names[at]!r} holds numbers, but {sheet.where(row)} has {cells[row].as_py()!r}. "
            "Correct or empty that cell, or leave the column out with --drop."
        )
