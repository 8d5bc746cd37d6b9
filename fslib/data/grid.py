"""Rows of text cells, from a delimited file or a spreadsheet -> the header and the columns under it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from fslib.data.sheet import Sheet
from fslib.errors import InputError

MAX_COLUMNS = 250_000
MAX_CELLS = 200_000_000
SEPARATORS = ("\t", ";", "|", ",", " ")  # a comma or a space is often part of a cell, so they come last
_TOP = 50  # rows searched for the header

Row = tuple[int, list[str]]  # a line number and its cells


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"About {rows:,} rows by {columns:,} columns is past the limit of {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Take a sample first."
        )


def split(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything."""
    lines: Iterable[str] = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", text))
    if separator == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error as error:
        raise InputError(
            f"Line {reader.line_num}: {error}. Look for a quote that is never closed."
        ) from error


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def header_naming(target: str | None, top: list[Row]) -> int | None:
    """The first row with the target's name as one of its cells."""
    for at, (_, cells) in enumerate(top if target else []):
        if _filled(cells) > 1 and str(target).strip().casefold() in (c.strip().casefold() for c in cells):
            return at
    return None


def header_by_shape(top: list[Row]) -> int | None:
    """The first row that is about as full as the rows of the table."""
    width = Counter(len(cells) for _, cells in top[len(top) // 2 :]).most_common(1)[0][0] if top else 0
    fullest = max((_filled(cells) for _, cells in top if len(cells) == width), default=0)
    full = (at for at, (_, cells) in enumerate(top) if len(cells) == width and _filled(cells) >= fullest - 1)
    return next((at for at in full if _filled(top[at][1]) > 1 and at <= len(top) // 2), None)


def top_rows(rows: Iterable[Row]) -> list[Row]:
    return list(islice(rows, _TOP))


def find_separator(text: str, target: str | None) -> str:
    tops = {}
    for separator in SEPARATORS:
        try:
            tops[separator] = top_rows(split(text, separator))
        except InputError:  # under the wrong separator, a wide row is one overlong cell
            continue
    by_shape = [separator for separator, top in tops.items() if header_by_shape(top) is not None]
    # Under spaces, a title that mentions the target would pass for a header.
    candidates = by_shape + [separator for separator in tops if separator != " "]
    by_name = [separator for separator in candidates if header_naming(target, tops[separator]) is not None]
    return (by_name + by_shape + [","])[0]


def to_sheet(rows: Iterator[Row], target: str | None, about_rows: int) -> Sheet:
    top = top_rows(rows)
    if not top:
        raise InputError("The file is empty.")
    named = header_naming(target, top)
    at = header_by_shape(top) if named is None else named
    if at is None:
        raise InputError("Found no header with two or more columns. Give the separator with --sep.")
    line, header = top[at]
    names = [cell.strip() for cell in header]
    while not names[-1]:
        names.pop()
    numeric = [name for name in names if re.fullmatch(r"[-+]?[\d.,]+", name)]
    if named is None and len(numeric) >= len(names) - 1 and numeric != list(map(str, range(len(numeric)))):
        raise InputError(f"Line {line} looks like data. Add a header, and name the target with --target.")
    check_size(about_rows, len(names))
    lines, cells = _columns(chain(top[at + 1 :], rows), header, len(names))
    return Sheet(names, cells, lines, [f"Skipped the lines above the header on line {line}."] if at else [])


def _columns(rows: Iterator[Row], header: list[str], width: int) -> tuple[list[int], list[pa.Array]]:
    lines, parts = [], [pa.array([], pa.large_string())]
    # In batches, because a Python string for each cell of a large file would not fit in memory.
    while batch := list(islice(rows, 1_000_000 // width + 1)):
        flat: list[str] = []
        for line, cells in batch:
            if len(cells) != width and (len(cells) < width or _filled(cells[width:])):
                raise InputError(
                    f"Line {line} is ragged: it has {len(cells)} cell(s) and the header names {width}. "
                    "Correct or remove that line."
                )
            if cells == header:
                raise InputError(f"Line {line} repeats the header. Remove that line.")
            flat += cells[:width]
            lines.append(line)
        parts.append(pa.array(flat, pa.large_string()))
    cells_by_row = pa.concat_arrays(parts)
    return lines, [cells_by_row.take(np.arange(at, len(cells_by_row), width)) for at in range(width)]
