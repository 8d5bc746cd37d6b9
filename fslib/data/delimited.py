"""Delimited text -> a Sheet. Arrow's reader splits it, and columns of plain numbers never stay text."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from fslib.data import grid, numbers
from fslib.data.grid import Header, Row
from fslib.data.sheet import Sheet
from fslib.errors import InputError

SEPARATORS = ("\t", ";", "|", ",", " ")  # a comma or a space is often part of a cell, so they come last
_BLOCK = 2**22

Text = Path | bytes  # UTF-8 in either


def stream(text: Text) -> pa.NativeFile:
    if isinstance(text, bytes):
        return pa.BufferReader(text)
    return pa.input_stream(text, "gzip" if text.suffix.lower() == ".gz" else None)


def _lines(text: Text) -> Iterator[str]:
    with io.TextIOWrapper(stream(text), "utf-8", newline="") as file:
        yield from file


def _rows(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Row]:
    """Each row with the line on which it ends. Unlike Arrow's, this reader allows uneven rows and padding."""
    padded = (line.strip(" \r\n") + "\n" for line in lines) if separator == " " else lines
    reader, last = csv.reader(padded, delimiter=separator, skipinitialspace=True), first - 1
    try:
        for cells in reader:
            yield (last := first - 1 + reader.line_num), cells
    except csv.Error as error:
        raise _unclosed(last + 1) from error


def _unclosed(line: int) -> InputError:
    return InputError(f"A quote on line {line} is not closed, and swallows the lines after it. Remove it.")


def _top(lines: list[str], separator: str) -> list[Row]:
    return list(islice((row for row in _rows(lines, separator) if grid.filled(row[1])), grid.TOP))


def _find_separator(lines: list[str], target: str | None) -> str:
    tops = {}
    for separator in (each for each in SEPARATORS if any(each in line for line in lines)):
        try:
            tops[separator] = _top(lines, separator)
        except InputError:  # under the wrong separator, a wide row is one overlong cell
            continue
    by_shape = [separator for separator, top in tops.items() if grid.row_by_shape(top) is not None]
    # Under spaces, a title that mentions the target would pass for a header.
    candidates = by_shape + [separator for separator in tops if separator != " "]
    by_name = [separator for separator in candidates if grid.row_naming(target, tops[separator]) is not None]
    return (by_name + by_shape + [","])[0]


def _evened(text: Text, separator: str, header: Header, width: int) -> bytes:
    """The same lines with ``width`` cells each and no padding, unless one is ragged."""
    evened, start = io.StringIO("\n" * header.line), header.line + 1
    evened.seek(0, io.SEEK_END)
    writer, needed = csv.writer(evened, delimiter=separator), len(header.names)
    for line, cells in _rows(islice(_lines(text), header.line, None), separator, start):
        if grid.filled(cells) and (len(cells) < needed or grid.filled(cells[needed:])):
            raise _unclosed(start) if line > start else grid.ragged(line, len(cells), header)
        writer.writerow((cells + [""] * width)[:width])
        start = line + 1
    return evened.getvalue().encode()


def _columns(text: Text, separator: str, layout: arrow_csv.ReadOptions, texts: set[int]) -> list[pa.Array]:
    """Numbers for each column that holds nothing else, unless it is among ``texts``."""
    parsing = arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False)
    kinds = dict.fromkeys(layout.column_names, pa.string())
    converting = arrow_csv.ConvertOptions(column_types=kinds, null_values=[""], strings_can_be_null=True)
    parts: list[list[pa.Array]] = [[] for _ in kinds]
    known, length = set(texts), 0
    with stream(text) as file, arrow_csv.open_csv(file, layout, parsing, converting) as batches:
        for batch in batches:
            grid.check_size(length := length + len(batch), len(parts))
            for at, cells in enumerate(batch.columns):
                if (values := None if at in known else numbers.plain_or_missing(cells)) is None:
                    known.add(at)
                parts[at].append(cells.cast(pa.large_string()) if values is None else values)
    if any(parts[at] and pa.types.is_floating(parts[at][0].type) for at in known):  # text came late
        del parts
        return _columns(text, separator, layout, known)
    return [pa.concat_arrays(parts.pop() or [pa.array([], pa.large_string())]) for _ in kinds][::-1]


def _line_numbers(cells: list[pa.Array], header: Header, separator: str) -> np.ndarray:
    """Where each row begins. A cell may hold line breaks, but not if they come with whole rows."""
    heights, swallowing = np.ones(len(cells[0]), int), []
    for column in (each for each in cells if not pa.types.is_floating(each.type)):
        if pc.any(pc.match_substring(column, "\n")).as_py():
            breaks, marks, inner = (
                pc.count_substring(each, mark).fill_null(0).to_numpy()
                for each, mark in [(column, "\n"), (column, separator), (pc.utf8_rtrim(column, "\r\n"), "\n")]
            )
            heights += breaks
            if separator != " " and (marks == inner * (len(cells) - 1))[inner > 0].all() and inner.any():
                swallowing.append(int((inner > 0).argmax()))
    lines = header.line + 1 + heights.cumsum() - heights
    if swallowing:
        raise _unclosed(lines[min(swallowing)])
    return lines


def read(
    text: Text,
    target: str | None,
    separator: str | None = None,
    texts: Collection[str] | None = (),
    transposed: bool = False,
) -> Sheet:
    """The target stays text, as do the columns in ``texts``; None there means all."""
    lines = list(islice(_lines(text), 4 * grid.TOP))
    separator = separator or _find_separator(lines, target)
    top = _top(lines, separator)
    header = grid.find_header(top, target, transposed)
    width = max(grid.usual_width(top), len(header.names))
    layout = arrow_csv.ReadOptions(
        use_threads=False,
        block_size=max(_BLOCK, 8 * sum(map(len, lines))),
        skip_rows=header.line,
        column_names=list(map(str, range(width))),
    )
    asked = {name.strip().casefold() for name in [target or header.names[-1], *(texts or ())]}
    kept = {at for at in range(width) if texts is None or at >= len(header.names)}
    kept |= {at for at, name in enumerate(header.names) if name.casefold() in asked}
    if top[-1][0] == header.line:
        raise InputError("There are no rows of data.")
    if separator == " " or any(' "' in line for line in lines[header.line :]):
        text = _evened(text, separator, header, width)
    try:
        cells = _columns(text, separator, layout, kept)
    except pa.ArrowInvalid:
        text = _evened(text, separator, header, width)
        cells = _columns(text, separator, layout, kept)
    if texts is not None and numbers.have_commas(cells):  # then 1.234 may not be what it seems
        cells = _columns(text, separator, layout, set(range(width)))
    return grid.to_sheet(header, cells, _line_numbers(cells, header, separator))
