"""A user's file -> a Table. Text tables (also gzipped), Excel, Parquet and ARFF."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import arff
import pyarrow as pa
import pyarrow.parquet as pq
from bs4 import UnicodeDammit

from fslib.data import grid
from fslib.data.columns import to_table
from fslib.data.sheet import Sheet
from fslib.data.table import Table
from fslib.errors import InputError

MAX_BYTES = 2_000_000_000
_UNREADABLE = (OSError, EOFError, zlib.error, BadZipFile, KeyError, pa.ArrowException, arff.ArffException)


def read_table(
    path: Path,
    target: str | None = None,
    *,
    drop: Sequence[str] = (),
    group: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    task: str | None = None,
) -> Table:
    """Read a file, or raise an InputError that names it and the cause."""
    try:
        sheet = _read_sheet(path, target, sep, encoding)
        table = to_table(sheet, target, drop=drop, group=group, decimal=decimal, task=task)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except _UNREADABLE as error:
        raise InputError(f"{path} cannot be read: {error}. Save or copy it again.") from error
    name = Path(path.name.removesuffix(".gz")).stem
    return replace(table, key=name, name=name, origin=str(path.resolve()))


def _read_sheet(path: Path, target: str | None, sep: str | None, encoding: str | None) -> Sheet:
    if path.stat().st_size == 0:
        raise InputError("The file is empty.")
    _check_bytes(path.stat().st_size)
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in (".parquet", ".pq"):
        return _parquet(path)
    if kind in (".xlsx", ".xlsm"):
        return _excel(path, target)
    if kind in (".xls", ".ods", ".zip", ".json"):
        raise InputError(f"{kind} files are not read. Save the table as .xlsx or .csv.")
    text = _text(path, encoding)
    if kind == ".arff":
        return _arff(text)
    separator = {"\\t": "\t", "tab": "\t"}.get(sep, sep) if sep else grid.find_separator(text, target)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--sep takes one character, or 'tab'; got {sep!r}.")
    return grid.to_sheet(grid.split(text, separator), target, about_rows=text.count("\n"))


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is past the limit of {MAX_BYTES / 1e9:g} GB. Take a sample first.")


def _text(path: Path, encoding: str | None) -> str:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    _check_bytes(len(data))
    try:
        if encoding:
            return data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"--encoding {encoding} does not fit: {error}.") from error
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError("This is not text in a known encoding. Name its encoding with --encoding.")
    return text


def _parquet(path: Path) -> Sheet:
    with pq.ParquetFile(path) as file:
        grid.check_size(file.metadata.num_rows, file.metadata.num_columns)
        return Sheet.from_arrow(file.read())


def _excel(path: Path, target: str | None) -> Sheet:
    from openpyxl import load_workbook  # slow to import

    def rows(page: Any) -> Iterator[grid.Row]:
        for line, values in enumerate(page.iter_rows(values_only=True), start=1):
            cells = ["" if value is None else str(value) for value in values]
            if any(map(str.strip, cells)):
                yield line, cells

    with path.open("rb") as file:
        pages = load_workbook(file, data_only=True).worksheets
    naming = (page for page in pages if grid.header_naming(target, grid.top_rows(rows(page))) is not None)
    page = next(naming, pages[0])
    sheet = grid.to_sheet(rows(page), target, about_rows=page.max_row)
    if len(pages) > 1:
        sheet.notices.append(f"Read the sheet {page.title!r}, of {len(pages)}.")
    return sheet


def _arff(text: str) -> Sheet:
    stored = arff.loads("\n".join(text.splitlines()))
    cells = []
    for at, (_, kind) in enumerate(stored["attributes"]):
        column = pa.array([row[at] for row in stored["data"]])
        cells.append(column.cast(pa.string()).dictionary_encode() if isinstance(kind, list) else column)
    return Sheet([name for name, _ in stored["attributes"]], cells)
