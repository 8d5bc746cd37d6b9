"""A numeric column of the schema: how the training rows wrote it, and how new rows are then read."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data import numbers
from fslib.data.categorical import BOOLEANS
from fslib.data.numbers import DURATION, PERCENT, TIME, DecimalMark, Written
from fslib.data.sheet import Sheet, as_text, is_text, mixed, texts_and_numbers
from fslib.errors import InputError, option, quoted

_FEW_VALUES = 6  # so few, some of them words, are categories such as 1, 2 and 3+
_NO_LEVEL = r"^#(DIV/0|VALUE|REF|NUM|NULL|NAME)[!?]$|^[<>≤≥]=? *\d*[.,]\d+$"  # an error, or a detection limit
_CODE = r"^\pL.*\d|^\d+\p{Lu}$"  # such as PC 17599 or 536365A, and unlike 12 kg or <5
#: A spreadsheet stores 12% as 0.12, and a duration in days.
_STORED_AS_A_FRACTION_OF = {PERCENT: 100, DURATION: 86_400}


class Numeric(NamedTuple):
    name: str
    magnitude: float  # the mean logarithm of its absolute values, without zeros
    decimal: str = "."
    marks: str = ""  # those that its text held, as a decimal mark or between thousands
    unit: str = ""

    def read(self, sheet: Sheet, at: int, mark: DecimalMark) -> np.ndarray:
        """New rows' values, on the scale of the training rows."""
        cells = (
            sheet.decoded([at]).cells[at] if pa.types.is_dictionary(sheet.cells[at].type) else sheet.cells[at]
        )
        values = numbers.stored_numbers(cells)
        unit = _stored_unit(cells)
        if values is None:
            found = numbers.written(_booleans_as_digits(cells), limits=True, durations=self.unit == DURATION)
            if not found.marks:
                raise _unreadable(
                    sheet, at, found, "Correct that cell, or remove the line if it is not data."
                )
            values = self._parse(sheet, at, found, mark)
            unit = found.unit
        if (unit == TIME) != (self.unit == TIME) and not np.isnan(values).all():
            raise InputError(
                f"Column {quoted(self.name)} held {self.unit or 'plain numbers'} in training, and now does "
                "not."
            )
        if unit != self.unit:
            values = self._in_training_unit(sheet, at, values, unit)
        return _finite(sheet, at, values)

    def _parse(self, sheet: Sheet, at: int, found: Written, mark: DecimalMark) -> np.ndarray:
        if not found.is_ambiguous():
            return found.values(found.marks[0])
        if len(mark.shown) == 1:  # the new file may be in another dialect, and then says so itself
            return found.values(*mark.shown)
        as_in_training = found.values(self.decimal)
        other_way = found.values(numbers.MARKS.replace(self.decimal, ""))
        # A mark that training had too keeps its meaning, unless the values' size leaves no doubt at all.
        is_familiar = found.marks_used() in self.marks
        nearest = self._nearest([as_in_training, other_way], times=5 if is_familiar else 2)
        is_plain = found.marks_used() == self.decimal == "."
        if nearest is None and not (is_familiar or is_plain):
            raise _ambiguous(sheet, at, found)
        if nearest is None or nearest is as_in_training:
            return as_in_training
        row = _first_marked(found)
        sheet.notices.append(_assumed(sheet, at, row, nearest[row]))
        return nearest

    def _in_training_unit(self, sheet: Sheet, at: int, values: np.ndarray, unit: str) -> np.ndarray:
        """Only one side has a sign for its unit, so 12% may be the other's 12 or its 0.12."""
        telling = np.flatnonzero(np.nan_to_num(values))
        if not len(telling):
            return values
        factor = _STORED_AS_A_FRACTION_OF[unit or self.unit]
        nearest = self._nearest([values, values / factor if unit else values * factor])
        if nearest is None or (unit and self.unit):
            raise InputError(
                f"Column {quoted(self.name)} held {self.unit or 'plain numbers'} in training, but "
                f"{_cell(sheet, at, telling[0])}. Write it as it was then."
            )
        sheet.notices.append(_assumed(sheet, at, telling[0], nearest[telling[0]]))
        return nearest

    def _nearest(self, readings: list[np.ndarray], times: int = 2) -> np.ndarray | None:
        """Of two readings, the one whose order of magnitude is so many times nearer to the training rows'."""
        distances = np.array([abs(_magnitude(values) - self.magnitude) for values in readings])
        return readings[distances.argmin()] if times * distances.min() < distances.max() else None


def learn_numeric(sheet: Sheet, at: int, mark: DecimalMark) -> tuple[Numeric, np.ndarray] | None:
    """The column and its values, or None if it does not hold numbers."""
    name = sheet.names[at]
    cells = sheet.cells[at]
    values = numbers.stored_numbers(cells)
    if values is None and is_text(cells) and not mark.may_be_comma:
        values = numbers.plain(cells)
    if values is not None:
        return Numeric(name, _magnitude(values), unit=_stored_unit(cells)), _finite(sheet, at, values)
    if not is_text(cells):
        return None

    found = numbers.written(cells)
    if not found.marks:
        found = _with_limits(sheet, at)
    if not found.marks:
        return None
    decimal = _decimal_mark(sheet, at, found, mark)
    values = _finite(sheet, at, found.values(decimal))
    return Numeric(name, _magnitude(values), decimal, found.marks_used(), found.unit), values


def _with_limits(sheet: Sheet, at: int) -> Written:
    """For a column with some text that is no number. That must not turn measurements into categories."""
    texts = numbers.with_nulls(as_text(sheet.cells[at]))
    found = numbers.written(sheet.cells[at], limits=True)
    has_few_values = len(pc.unique(texts.drop_null())) <= _FEW_VALUES
    if has_few_values and not pc.any(pc.match_substring_regex(texts, _NO_LEVEL)).as_py():
        return found._replace(marks="")
    if found.marks:
        is_limit = pc.match_substring_regex(texts, numbers.LIMIT)
        first = _cell(sheet, at, pc.index(is_limit, True).as_py())
        case = f"{is_limit.true_count:,} in {quoted(sheet.names[at])}, where {first}"
        sheet.note("Values beyond a detection limit are read as that limit", case)
    elif _is_mostly_numbers(texts, found.is_number()):
        raise _unreadable(sheet, at, found, "Correct or empty that cell, or drop the column.")
    return found


def _is_mostly_numbers(texts: pa.Array, is_number: pa.Array) -> bool:
    numeric = pc.unique(texts.filter(is_number))
    words = pc.unique(texts.filter(pc.invert(is_number)))
    is_code = pc.match_substring_regex(words, _CODE)
    are_whole = not pc.any(pc.match_substring_regex(numeric, r"\D")).as_py()
    if are_whole and is_code.true_count > max(is_code.false_count, 1):
        return False  # identifiers, some of which happen to be all digits
    # One word, such as "not detected", may fill most rows.
    return is_number.true_count > is_number.false_count or len(numeric) > max(2 * len(words), 10)


def _decimal_mark(sheet: Sheet, at: int, found: Written, mark: DecimalMark) -> str:
    """A column that reads both ways follows the rest of the file. Failing that, 1.234 is a decimal."""
    if not found.is_ambiguous():
        return found.marks[0]
    if len(mark.shown) == 1:
        return min(mark.shown)
    if mark.shown or "," in found.marks_used():
        raise _ambiguous(sheet, at, found)
    return "."


def _stored_unit(cells: pa.Array) -> str:
    if pa.types.is_duration(cells.type):
        return DURATION
    return TIME if pa.types.is_temporal(cells.type) else ""


def _booleans_as_digits(cells: pa.Array) -> pa.Array:
    texts, stored = texts_and_numbers(cells)
    position = pc.index_in(pc.utf8_lower(as_text(texts)), pa.array(BOOLEANS, texts.type))
    digits = pa.array([str(int(truth)) for truth in BOOLEANS.values()], texts.type)
    return mixed(pc.coalesce(digits.take(position), texts), stored)


def _magnitude(values: np.ndarray) -> float:
    sizes = np.abs(values[:: len(values) // 1000 + 1])
    sizes = sizes[sizes > 0]
    return float(np.log(sizes).sum()) / len(sizes) if len(sizes) else np.nan


def _finite(sheet: Sheet, at: int, values: np.ndarray) -> np.ndarray:
    is_infinite = np.isinf(values)
    if is_infinite.any():
        where = sheet.where(int(is_infinite.argmax()))
        raise InputError(
            f"Column {quoted(sheet.names[at])} is infinite in {where}. Correct or empty that cell."
        )
    return values


def _first_marked(found: Written) -> int:
    return pc.index(pc.match_substring_regex(found.digits, "[.,]"), True).as_py()


def _cell(sheet: Sheet, at: int, row: int) -> str:
    return f"{sheet.where(row)} has {quoted(as_text(sheet.cells[at][row : row + 1])[0].as_py())}"


def _assumed(sheet: Sheet, at: int, row: int, value: float) -> str:
    return (
        f"Column {quoted(sheet.names[at])} is not written as it was in training: {_cell(sheet, at, row)}. "
        f"That is read as {value:g}, which suits the size of the training values."
    )


def _unreadable(sheet: Sheet, at: int, found: Written, remedy: str) -> InputError:
    row = pc.index(found.is_number(), False).as_py()
    return InputError(
        f"Column {quoted(sheet.names[at])} holds numbers, but {_cell(sheet, at, row)}. {remedy}"
    )


def _ambiguous(sheet: Sheet, at: int, found: Written) -> InputError:
    remedy = "Convert the column to numbers" if sheet.in_memory else f"Give the mark with {option('decimal')}"
    return InputError(
        f"In column {quoted(sheet.names[at])}, {_cell(sheet, at, _first_marked(found))}, which may hold a "
        f"decimal mark or a thousands separator. {remedy}."
    )
