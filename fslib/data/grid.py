"""Where the header is among a file's rows, and which of the rows and columns under it are the table."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data.sheet import Sheet, as_text, mixed, plain_name, texts_and_numbers
from fslib.errors import InputError, option, quoted

MAX_COLUMNS = 250_000
MAX_CELLS = 200_000_000
TOP = 1000  # lines searched for the header
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?\.?")

Row = tuple[int, list[str]]  # a line number and its cells


class Header(NamedTuple):
    line: int
    names: list[str]
    width: int  # with the empty cells after the last name
    notices: list[str]


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"About {rows:,} rows by {columns:,} columns is past the limit of {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Take a sample first."
        )


def filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def usual_width(rows: list[Row]) -> int:
    return Counter(len(cells) for _, cells in rows[len(rows) // 2 :]).most_common(1)[0][0] if rows else 0


def row_naming(names: Sequence[str], top: list[Row]) -> int | None:
    """The first row with one of the names as a cell, unless it is only a title or a setting that has it."""
    wanted = set(map(plain_name, names))
    least = min(usual_width(top), 2)
    naming = (
        at
        for at, (_, cells) in enumerate(top if wanted else [])
        if not wanted.isdisjoint(map(plain_name, cells)) and filled(cells) >= least
    )
    first = next(naming, None)
    if (
        first is None
        or filled(top[first][1]) >= _usual_fill(top) - 1
        and not _heads_another(top, first, wanted)
    ):
        return first
    fuller = (at for at in naming if filled(top[at][1]) > filled(top[first][1]) and _is_words(top[at][1]))
    return next(fuller, first)


def _usual_fill(top: list[Row]) -> int:
    """How many cells the fuller rows of the table have. A few may have a note beside them."""
    width = usual_width(top)
    counts = [filled(cells) for _, cells in top[len(top) // 2 :][:50] if len(cells) == width]
    return int(np.quantile(counts, 0.8, method="lower")) if counts else 0


def _heads_another(top: list[Row], at: int, wanted: set[str]) -> bool:
    """In a header of two rows, a merged cell puts the name in both, and the upper row has empty cells."""
    if at + 1 == len(top):
        return False
    upper = top[at][1]
    lower = top[at + 1][1]
    shares_name = any(a == b and plain_name(a) in wanted for a, b in zip(upper, lower, strict=False))
    return shares_name and filled(lower) > filled(upper) and _is_words(lower)


def _is_words(cells: list[str]) -> bool:
    """Whether they could be a header: all different, and no number."""
    words = [cell.strip() for cell in cells if cell.strip()]
    return len(set(words)) == len(words) and not any(map(_NUMBER.fullmatch, words))


def row_by_shape(top: list[Row]) -> int | None:
    """The first row that is about as full as the rows of the table."""
    width = usual_width(top)
    least = max(_usual_fill(top) - 1, 2)
    for at, (_, cells) in enumerate(top[: len(top) // 2 + 1]):
        fits = len(cells) == width or (filled(cells) == width - 1 and _have_row_names(cells, top[at + 1 :]))
        if fits and filled(cells) >= least:
            return at
    return None


def _have_row_names(header: list[str], rows: list[Row]) -> bool:
    """R writes no heading over them."""
    longer = all(len(cells) == len(header) + 1 for _, cells in rows)
    named = len({cells[0] for _, cells in rows}) == len(rows) > 1
    return longer and named and any(cells[-1].strip() for _, cells in rows)


def _looks_like_data(names: list[str], under: list[str], is_named: bool) -> bool:
    """Numbers over numbers, unless they run in order, as years, positions and wavelengths do."""
    numbers = [name for name in names if _NUMBER.fullmatch(name)]
    below = [name for name, cell in zip(names, under, strict=False) if _NUMBER.fullmatch(cell.strip())]
    if numbers == list(map(str, range(len(numbers)))) or (is_named and all(map(str.isdecimal, numbers))):
        return False
    steps = np.diff([float(re.sub(r"[.,](?=.*[.,])", "", text).replace(",", ".")) for text in numbers])
    in_order = len(numbers) > 3 and ((steps > 0).all() or (steps < 0).all())
    if is_named:
        return numbers == below and len(numbers) > 2 and not in_order and len(numbers) < len(names) - 1
    return len(numbers) >= len(names) - 1 or (numbers == below and not in_order)


def on_its_side(target: str) -> InputError:
    return InputError(
        f"{quoted(target)} names a row, so the table is on its side. Read it with "
        f"{option('transpose', True)}."
    )


def find_header(top: list[Row], wanted: Sequence[str], transposed: bool = False) -> Header:
    if not top:
        raise InputError("The file is empty.")
    named = None if transposed else row_naming(wanted, top)
    shaped = row_by_shape(top)
    if named is not None and _is_a_row_of_values(
        top[named][1], wanted, shaped is not None and shaped < named
    ):
        raise on_its_side(top[named][1][0].strip())
    at = shaped if named is None else named
    if at is None:
        having = f"that has {quoted(wanted[0])}" if wanted and not transposed else "with two or more columns"
        raise InputError(
            f"Found no header {having}. Check the names, or give the separator with {option('sep')}."
        )
    line, cells = top[at]
    under = top[at + 1 :]
    names = [cell.strip() for cell in cells]
    if _have_row_names(cells, under):
        names.insert(0, "")
    width = len(names)
    while not names[-1]:
        names.pop()
    if not transposed and _looks_like_data(names, under[0][1] if under else [], named is not None):
        raise InputError(f"Line {line} looks like data. Add a header that names the columns.")
    return Header(line, names, width, [f"Skipped the lines above the header on line {line}."] if at else [])


def _is_a_row_of_values(cells: list[str], wanted: Sequence[str], is_under_a_header: bool) -> bool:
    """Whether the name that it begins with is followed by a column's values, and not by other names."""
    if plain_name(cells[0]) not in map(plain_name, wanted):
        return False
    rest = [cell.strip() for cell in cells[1:] if cell.strip()]
    repeats = 2 * len(set(rest)) <= len(rest)
    return len(rest) > 5 and (repeats or (is_under_a_header and all(map(_NUMBER.fullmatch, rest))))


def skipped_foot(line: int) -> str:
    return f"Skipped the lines under the table that are not data, from line {line}."


def ragged(line: int, n_cells: int, header: Header) -> InputError:
    return InputError(
        f"Line {line} is ragged: it has {n_cells} cell(s) and the header names {len(header.names)}. "
        "Correct that line, or remove it if it is not data."
    )


def _rows_that_read(cells: Sequence[pa.Array], texts: Sequence[str]) -> np.ndarray:
    rows = np.arange(len(cells[0]))
    for column, text in zip(cells, texts, strict=True):
        if not len(rows):
            break
        same = column.is_null() if pa.types.is_floating(column.type) else None
        same = pc.equal(as_text(column.take(rows)), text) if same is None or text else same.take(rows)
        rows = rows[same.to_numpy(zero_copy_only=False)]
    return rows


def empty_rows(sheet: Sheet) -> np.ndarray:
    return _rows_that_read(sheet.cells, [""] * len(sheet.cells))


def to_sheet(header: Header, cells: list[pa.Array], lines: np.ndarray) -> Sheet:
    """Without the cells to the right of the header's last name."""
    width = len(header.names)
    sheet = Sheet(header.names, cells[:width], lines, list(header.notices), in_file=True)
    repeats = _rows_that_read(sheet.cells, header.names)
    if len(repeats):
        raise InputError(f"Line {lines[repeats[0]]} repeats the header. Remove that line.")
    beside = np.zeros(len(lines), bool)
    for at, extra in enumerate(cells[width:], start=width):
        is_filled = pc.not_equal(as_text(extra), "").to_numpy(zero_copy_only=False)
        if at >= header.width and is_filled.any():  # a separator too many may have shifted that row's cells
            raise ragged(lines[is_filled.argmax()], at + 1, header)
        beside |= is_filled
    if not beside.any():
        return sheet
    sheet.notices.append(
        f"Left out the cells to the right of the table, which have no header, in {beside.sum():,} row(s), "
        f"first {sheet.where(int(beside.argmax()))}."
    )
    # Notes beside the table may reach further down than it does.
    last_row = np.delete(np.arange(len(lines)), empty_rows(sheet)).max(initial=-1)
    return sheet.without_rows(
        np.arange(last_row + 1, len(lines)) if beside[last_row + 1 :].any() else np.arange(0)
    )


def transposed(sheet: Sheet) -> Sheet:
    """The first column gives the names, and the header becomes the first column."""
    height = len(sheet)
    check_size(len(sheet.names), height)
    if len(sheet.cells) < 2:
        raise InputError("There are no rows of data.")
    texts, numbers = map(pa.concat_arrays, zip(*map(texts_and_numbers, sheet.cells[1:]), strict=True))
    columns = [pa.array(sheet.names[1:], pa.large_string())]
    for row in range(height):
        places = pa.array(np.arange(row, len(texts), height))
        columns.append(mixed(texts.take(places), numbers.take(places)))
    names = [sheet.names[0], *as_text(sheet.cells[0]).to_pylist()]
    return Sheet(names, columns, None, sheet.notices, indexes=names[:1])
