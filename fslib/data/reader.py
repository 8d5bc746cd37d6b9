"""A user's file -> a Table. Text tables (also gzipped), spreadsheets, Parquet and ARFF."""

import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError

from fslib.data import delimited, grid, weka, workbook
from fslib.data.columns import finite_numbers, to_table
from fslib.data.numbers import decimal_mark
from fslib.data.sheet import Sheet, as_text
from fslib.data.table import Table
from fslib.data.totals import without_totals
from fslib.errors import InputError

MAX_BYTES = 2_000_000_000
STANDARD_INPUT = Path("-")
_UNREADABLE = (OSError, KeyError, pa.ArrowException, arff.ArffException, CalamineError)


def read_table(
    path: Path,
    target: str | None = None,
    *,
    drop: Sequence[str] = (),
    group: str | None = None,
    categories: Sequence[str] = (),
    decimal: str | None = None,
    task: str | None = None,
    **form: Any,
) -> Table:
    """Read a file, or raise an InputError that names it and the cause."""
    with _naming(path):
        sheet = _read_sheet(path, target, None if decimal == "," or categories else [group or ""], **form)
        table = to_table(
            sheet, target, drop=drop, group=group, categories=categories, decimal=decimal, task=task
        )
    del sheet
    pa.default_memory_pool().release_unused()
    name = "standard input" if path == STANDARD_INPUT else Path(path.name.removesuffix(".gz")).stem
    return replace(table, key=name, name=name, origin=str(path.resolve()))


def read_columns(
    path: str | Path,
    numbers: Sequence[str] = (),
    categories: Sequence[str] = (),
    *,
    decimal: str | None = None,
    **form: Any,
) -> pd.DataFrame:
    """Some columns of a file, read as ``load_table`` reads them. For rows to predict, which have no target.

    It takes ``sep``, ``encoding``, ``decimal`` and ``transpose``. It skips empty rows, and warns of any
    other that it leaves out, such as a total.
    """
    path, names = Path(path).expanduser(), [*numbers, *categories]
    if not names:
        raise InputError("Name at least one column, in numbers or categories.")
    with _naming(path):
        sheet = _read_sheet(path, names[0], None, **form)
        for notice in sheet.notices:
            warnings.warn(notice, stacklevel=2)
        at = {name: sheet.position(name) for name in names}
        values = finite_numbers(sheet, [at[name] for name in numbers], decimal or decimal_mark(sheet))
        if words := [name for name in numbers if at[name] not in values]:
            raise InputError(f"Column {words[0]!r} should hold numbers.")
    frame = pd.DataFrame({name: values[at[name]] for name in numbers}, range(len(sheet.cells[0])))
    for name in categories:
        frame[name] = pd.Categorical([cell or None for cell in as_text(sheet.cells[at[name]]).to_pylist()])
    return frame


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    name = "Standard input" if path == STANDARD_INPUT else path
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except _UNREADABLE as error:
        raise InputError(f"{name} cannot be read: {error}. Save or copy it again.") from error


def _read_sheet(
    path: Path,
    target: str | None,
    texts: Collection[str] | None,
    sep: str | None = None,
    encoding: str | None = None,
    transpose: bool = False,
) -> Sheet:
    source: delimited.Text = path
    if path == STANDARD_INPUT or not path.is_file():  # a pipe can be read only once
        source = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
    if not (size := len(source) if isinstance(source, bytes) else path.stat().st_size):
        raise InputError("The file is empty.")
    _check_bytes(size)
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in (".zip", ".json"):
        raise InputError(f"{kind} files are not read. Save the table as .xlsx or .csv.")
    if kind in (".parquet", ".pq"):
        sheet = _parquet(path)
    elif kind in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        sheet = workbook.read(path, target, transpose)
    elif kind == ".arff":
        sheet = weka.read(delimited.stream(_as_utf8(source, encoding)).read().decode())
    else:
        sheet = delimited.read(
            _as_utf8(source, encoding), target, _separator(sep), None if transpose else texts, transpose
        )
    if transpose:
        return grid.transposed(sheet)
    if target and _names_a_row(sheet, target):
        raise grid.on_its_side(target)
    return without_totals(sheet) if sheet.in_file else sheet


def _separator(sep: str | None) -> str | None:
    separator = "\t" if sep in ("\\t", "tab") else sep
    if separator and (len(separator) != 1 or separator in '"\r\n' or not separator.isascii()):
        raise InputError(f"--sep takes one ASCII character, or 'tab'; got {sep!r}.")
    return separator


def _names_a_row(sheet: Sheet, target: str) -> bool:
    wanted = target.strip().lower()
    if wanted in map(str.lower, sheet.names) or not sheet.in_file:
        return False
    return pc.equal(pc.utf8_lower(as_text(sheet.cells[0])), wanted).true_count == 1


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file is past the limit of {MAX_BYTES / 1e9:g} GB. Take a sample first.")


def _as_utf8(source: delimited.Text, encoding: str | None) -> delimited.Text:
    """ASCII stays where it is, so that a large file of numbers is never held in memory as text."""
    size, is_ascii = 0, not encoding
    with delimited.stream(source) as file:
        for block in iter(partial(file.read, 2**20), b""):
            _check_bytes(size := size + len(block))
            is_ascii = is_ascii and block.isascii() and b"\0" not in block
    if is_ascii:
        return source
    from bs4 import UnicodeDammit  # slow to import

    with delimited.stream(source) as file:
        data = file.read()
    try:
        if encoding:
            return data.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"--encoding {encoding} does not fit: {error}.") from error
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError("This is not text in a known encoding. Name its encoding with --encoding.")
    return text.encode()


def _parquet(path: Path) -> Sheet:
    with pq.ParquetFile(path) as file:
        grid.check_size(file.metadata.num_rows, file.metadata.num_columns)
        return Sheet.from_arrow(file.read())
