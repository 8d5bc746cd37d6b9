"""Where the header is among a file's rows, and which of the rows and columns under it are the table."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fslib.data.sheet import Sheet, as_text
from fslib.errors import InputError

MAX_COLUMNS = 250_000
MAX_CELLS = 200_000_000
TOP = 50  # rows searched for the header
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?\.?")

Row = tuple[int, list[str]]  # a line number and its cells


class Header(NamedTuple):
    line: int
    names: list[str]
    notices: list[str]


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"About {rows:,} rows by {columns:,} columns is past the limit of {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Take a sample first."
        )


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def usual_width(rows: list[Row]) -> int:
    return Counter(len(cells) for _, cells in rows[len(rows) // 2 :]).most_common(1)[0][0] if rows else 0


def row_naming(name: str | None, top: list[Row]) -> int | None:
    """The first row with the name as one of its cells."""
    least = min(usual_width(top), 2)  # or a title that is only that name would pass for the header
    for at, (_, cells) in enumerate(top if name else []):
        if filled(cells) >= least and str(name).strip().casefold() in (c.strip().casefold() for c in cells):
            return at
    return None


def row_by_shape(top: list[Row]) -> int | None:
    """The first row that is about as full as the rows of the table."""
    width = usual_width(top)
    fullest = max((filled(cells) for _, cells in top if len(cells) == width), default=0)
    for at, (_, cells) in enumerate(top[: len(top) // 2 + 1]):
        fits = len(cells) == width or (filled(cells) == width - 1 and _have_row_names(cells, top[at + 1 :]))
        if fits and filled(cells) >= max(fullest - 1, 2):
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
    steps = np.diff([float(re.sub(r"[.,](?=.*[.,])", "", each).replace(",", ".")) for each in numbers])
    in_order = len(numbers) > 3 and ((steps > 0).all() or (steps < 0).all())
    if is_named:
        return numbers == below and len(numbers) > 2 and not in_order and len(numbers) < len(names) - 1
    return len(numbers) >= len(names) - 1 or (numbers == below and not in_order)


def on_its_side(target: str) -> InputError:
    return InputError(f"{target!r} names a row, so the table is on its side. Read it with --transpose.")


def find_header(top: list[Row], target: str | None, transposed: bool = False) -> Header:
    if not top:
        raise InputError("The file is empty.")
    named, shaped = None if transposed else row_naming(target, top), row_by_shape(top)
    if target and named is not None and top[named][1][0].strip().casefold() == target.strip().casefold():
        rest = [cell.strip() for cell in top[named][1][1:] if cell.strip()]
        under_a_header = shaped is not None and shaped < named and all(map(_NUMBER.fullmatch, rest))
        if len(rest) > 5 and (2 * len(set(rest)) <= len(rest) or under_a_header):
            raise on_its_side(target)
    if (at := shaped if named is None else named) is None:
        raise InputError("Found no header with two or more columns. Give the separator with --sep.")
    (line, cells), under = top[at], top[at + 1 :]
    names = [""] * _have_row_names(cells, under) + [cell.strip() for cell in cells]
    while not names[-1]:
        names.pop()
    if not transposed and _looks_like_data(names, under[0][1] if under else [], named is not None):
        raise InputError(f"Line {line} looks like data. Add a header, and name the target with --target.")
    return Header(line, names, [f"Skipped the lines above the header on line {line}."] if at else [])


def ragged(line: int, n_cells: int, header: Header) -> InputError:
    return InputError(
        f"Line {line} is ragged: it has {n_cells} cell(s) and the header names {len(header.names)}. "
        "Correct or remove that line."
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


def to_sheet(header: Header, cells: list[pa.Array], lines: np.ndarray) -> Sheet:
    """Without the empty rows, and the empty columns past the header."""
    width = len(header.names)
    for at, extra in enumerate(cells[width:], start=width):
        if (row := pc.index(pc.not_equal(as_text(extra), ""), True).as_py()) >= 0:
            raise ragged(lines[row], at + 1, header)
    if len(repeats := _rows_that_read(cells[:width], header.names)):
        raise InputError(f"Line {lines[repeats[0]]} repeats the header. Remove that line.")
    sheet = Sheet(header.names, cells[:width], lines, header.notices, in_file=True)
    return sheet.without_rows(_rows_that_read(sheet.cells, [""] * width))


def transposed(sheet: Sheet) -> Sheet:
    """The first column gives the names, and the header becomes the first column."""
    height = len(sheet.cells[0])
    check_size(len(sheet.names), height)
    flat = pa.concat_arrays([as_text(cells) for cells in sheet.cells])
    rest = [flat.take(np.arange(row + height, len(flat), height)) for row in range(height)]
    names = [sheet.names[0], *flat[:height].to_pylist()]
    return Sheet(
        names, [pa.array(sheet.names[1:], pa.large_string()), *rest], None, sheet.notices, indexes=names[:1]
    )
