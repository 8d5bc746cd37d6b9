"""Delimited text -> a Sheet. Arrow's reader splits it, and columns of plain numbers never stay text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from fslib.data import grid, numbers
from fslib.data.grid import Header, Row
from fslib.data.sheet import Sheet, plain_name
from fslib.errors import InputError, option

SEPARATORS = ("\t", ";", "|", ",", " ")  # a comma or a space is often part of a cell, so they come last
_NO_SEPARATOR = "\x1f"  # for a file of one column
_BLOCK = 2**22
_FOOT = 20  # lines


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")


def _first_lines(text: bytes) -> list[str]:
    """Those that are searched for the header: fewer where they are long."""
    lines: list[str] = []
    length = 0
    for line in islice(_lines(text), grid.TOP):
        if length > 200_000 and len(lines) > 50:
            break
        lines.append(line)
        length += len(line)
    return lines


def _rows(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Row]:
    """Each row with the line on which it ends. Unlike Arrow's, this reader allows uneven rows and padding."""
    padded = (line.strip(" \r\n") + "\n" for line in lines) if separator == " " else lines
    reader = csv.reader(padded, delimiter=separator, skipinitialspace=True)
    last = first - 1
    try:
        for cells in reader:
            last = first - 1 + reader.line_num
            yield last, cells
    except csv.Error as error:
        raise _unclosed(last + 1) from error


def _unclosed(line: int) -> InputError:
    return InputError(f"A quote on line {line} is not closed, and swallows the lines after it. Remove it.")


def _top(lines: list[str], separator: str) -> list[Row]:
    return [row for row in _rows(lines, separator) if grid.filled(row[1])]


def _find_separator(lines: list[str], names: Sequence[str], separators: Sequence[str]) -> str:
    tops = {}
    for separator in separators:
        if any(separator in line for line in lines):
            with suppress(InputError):  # under the wrong separator, a wide row is one overlong cell
                tops[separator] = _top(lines, separator)
    by_shape = [separator for separator, top in tops.items() if grid.row_by_shape(top) is not None]
    # Under spaces, a title that mentions the target would pass for a header.
    candidates = by_shape + [separator for separator in tops if separator != " "]
    naming = {separator: grid.row_naming(names, tops[separator]) for separator in candidates}
    by_name = [
        separator for separator, row in naming.items() if row is not None and len(tops[separator][row][1]) > 1
    ]
    wanted = set(map(plain_name, names))
    if not by_name and any(plain_name(line).strip('"') in wanted for line in lines):
        return _NO_SEPARATOR  # or 1,5 would be two cells
    return (by_name + by_shape + [","])[0]


def _evened(text: bytes, separator: str, header: Header, width: int) -> bytes:
    """The same lines with ``width`` cells each and no padding. A ragged one may only begin the foot."""
    evened = io.StringIO("\n" * header.line)
    evened.seek(0, io.SEEK_END)
    writer = csv.writer(evened, delimiter=separator)
    start = header.line + 1
    rows = _rows(islice(_lines(text), header.line, None), separator, start)
    after_a_blank = False
    for line, cells in rows:
        if _is_ragged(cells, header):
            if line > start:
                raise _unclosed(start)
            rest = [cells for _, cells in islice(rows, _FOOT)]
            if not _is_foot([cells, *rest], header, after_a_blank):
                raise grid.ragged(line, len(cells), header)
            header.notices.append(grid.skipped_foot(line))
            break
        writer.writerow((cells + [""] * width)[:width])
        after_a_blank = not grid.filled(cells)
        start = line + 1
    return evened.getvalue().encode()


def _is_ragged(cells: list[str], header: Header) -> bool:
    is_short = len(cells) < len(header.names)
    return bool(grid.filled(cells)) and (is_short or bool(grid.filled(cells[header.width :])))


def _is_foot(rows: list[list[str]], header: Header, after_a_blank: bool) -> bool:
    """Whether these last lines are notes. A row that was cut short must not pass for one."""
    first = [cell for cell in rows[0] if cell.strip()]
    reads_as_a_note = bool(re.search(r"^\W*[#*]|[^\W\d]:( |$)", first[0]))
    reads_as_a_note |= len(first) == 1 and bool(
        re.search(r"[^\W\d].* | .*[^\W\d]|^[-=_`]{3}", first[0].strip())
    )
    none_is_data = all(_is_ragged(cells, header) or not grid.filled(cells) for cells in rows)
    is_set_apart = after_a_blank and bool(re.search(r"[^\W\d]", first[0]))
    return len(rows) <= _FOOT and none_is_data and (reads_as_a_note or is_set_apart)


def _without_blank_lines(sheet: Sheet, text: bytes) -> Sheet:
    """A line of bare separators is a row of missing values. So is a blank one within a single column."""
    empty = grid.empty_rows(sheet)
    if not len(empty) or sheet.lines is None:
        return sheet
    is_blank = np.array([not line.strip(" \r\n") for line in _lines(text)])
    if len(sheet.names) == 1:
        is_blank[: np.flatnonzero(~is_blank)[-1]] = False
    return sheet.without_rows(empty[is_blank[sheet.lines[empty] - 1]])


def _columns(text: bytes, separator: str, layout: arrow_csv.ReadOptions, texts: set[int]) -> list[pa.Array]:
    """Numbers for each column that holds nothing else, unless it is among ``texts``."""
    parsing = arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False)
    kinds = dict.fromkeys(layout.column_names, pa.string())
    converting = arrow_csv.ConvertOptions(column_types=kinds, null_values=[""], strings_can_be_null=True)
    parts: list[list[pa.Array]] = [[] for _ in kinds]
    known = set(texts)
    length = 0
    with arrow_csv.open_csv(pa.BufferReader(text), layout, parsing, converting) as batches:
        for batch in batches:
            length += len(batch)
            grid.check_size(length, len(parts))
            for at, cells in enumerate(batch.columns):
                values = None if at in known else numbers.plain_or_missing(cells)
                if values is None:
                    known.add(at)
                parts[at].append(cells.cast(pa.large_string()) if values is None else values)
    if any(parts[at] and pa.types.is_floating(parts[at][0].type) for at in known):  # text came late
        del parts
        return _columns(text, separator, layout, known)
    return _joined(parts)


def _joined(parts: list[list[pa.Array]]) -> list[pa.Array]:
    """Each column's parts are freed once they are joined, so that a large table is not held twice."""
    columns = []
    for column_parts in parts:
        columns.append(pa.concat_arrays(column_parts or [pa.array([], pa.large_string())]))
        column_parts.clear()
        if columns[-1].nbytes > _BLOCK:
            pa.default_memory_pool().release_unused()
    return columns


def _line_numbers(cells: list[pa.Array], header: Header, separator: str) -> np.ndarray:
    """Where each row begins. A cell may hold line breaks, but not if they come with whole rows."""
    heights = np.ones(len(cells[0]), int)
    swallowing = []

    def occurrences(texts: pa.Array, mark: str) -> np.ndarray:
        return pc.count_substring(texts, mark).fill_null(0).to_numpy()

    for column in cells:
        is_text = not pa.types.is_floating(column.type)
        if is_text and pc.any(pc.match_substring(column, "\n")).as_py():
            heights += occurrences(column, "\n")
            marks = occurrences(column, separator)
            inner = occurrences(pc.utf8_rtrim(column, "\r\n"), "\n")
            if separator != " " and (marks == inner * (len(cells) - 1))[inner > 0].all() and inner.any():
                swallowing.append(int((inner > 0).argmax()))
    lines = header.line + 1 + heights.cumsum() - heights
    if swallowing:
        raise _unclosed(lines[min(swallowing)])
    return lines


def read(
    text: bytes,
    names: Sequence[str],
    separators: Sequence[str] = SEPARATORS,
    texts: Collection[str] | None = (),
    transposed: bool = False,
) -> Sheet:
    """From UTF-8. The named columns stay text, as do those in ``texts``; None there means all."""
    lines = _first_lines(text)
    if any("\0" in line for line in lines):
        number = next(number for number, line in enumerate(lines, start=1) if "\0" in line)
        raise InputError(
            f"Line {number} has a NUL character. Remove it; or, if the file is UTF-16, give "
            f"{option('encoding')}."
        )
    separator = separators[0] if len(separators) == 1 else _find_separator(lines, names, separators)
    top = _top(lines, separator)
    header = grid.find_header(top, names, transposed)
    if not any(line.strip() for line in lines[header.line :]):
        raise InputError("There are no rows of data.")
    width = max(grid.usual_width(top), header.width)
    layout = arrow_csv.ReadOptions(
        use_threads=False,
        block_size=max(_BLOCK, 32 * sum(map(len, lines))),
        skip_rows=header.line,
        column_names=list(map(str, range(width))),
    )
    asked = set(map(plain_name, [*(names or header.names[-1:]), *(texts or ())]))
    kept = {at for at in range(width) if texts is None or at >= len(header.names)}
    kept |= {at for at, name in enumerate(header.names) if plain_name(name) in asked}

    is_padded = separator == " " or any(' "' in line for line in lines[header.line :])
    even = _evened(text, separator, header, width) if is_padded else text
    try:
        cells = _columns(even, separator, layout, kept)
    except pa.ArrowInvalid:
        even = _evened(text, separator, header, width)
        cells = _columns(even, separator, layout, kept)
    if texts is not None and numbers.have_commas(cells):  # then 1.234 may not be what it seems
        cells = _columns(even, separator, layout, set(range(width)))
    return _without_blank_lines(grid.to_sheet(header, cells, _line_numbers(cells, header, separator)), text)
