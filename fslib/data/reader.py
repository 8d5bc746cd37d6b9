"""A user's file -> a Table. Text tables (also gzipped), spreadsheets, Parquet and ARFF."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import arff
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from bs4 import UnicodeDammit
from fastexcel import FastExcelError
from python_calamine import CalamineError

from fslib.data import delimited, grid, weka, workbook
from fslib.data.columns import to_table
from fslib.data.notes import without_notes
from fslib.data.sheet import Sheet, as_text, plain_name
from fslib.data.table import Table
from fslib.data.totals import find_totals
from fslib.errors import InputError, option, quoted

_BLOCK_BYTES = 2**22  # unpacked between two checks of the size
MAX_BYTES = 2_000_000_000
STANDARD_INPUT = Path("-")
_UNREADABLE = (
    OSError,
    EOFError,
    KeyError,
    zlib.error,
    pa.ArrowException,
    arff.ArffException,
    CalamineError,
    FastExcelError,
)


class Training(NamedTuple):
    """What the training file tells of a file of new rows."""

    options: dict[str, Any]  # that it was read with, which are worth trying
    skipped: frozenset[str]


def read_table(
    path: Path,
    target: str | None = None,
    *,
    drop: Sequence[str] = (),
    group: str | None = None,
    weight: str | None = None,
    time: str | None = None,
    categories: Sequence[str] = (),
    decimal: str | None = None,
    task: str | None = None,
    labelled: bool = True,
    **form: Any,
) -> Table:
    """Read a file, or raise an InputError that names it and the cause."""
    texts = None if decimal == "," or categories else [group or ""]
    with naming(path):
        sheet = read_sheet(path, [target] if target else [], texts, **form)
        if sheet.in_file:
            sheet = _without_totals(sheet.without_rows(grid.empty_rows(sheet)))
        roles = {"group": group, "weight": weight, "time": time, "task": task}
        table = to_table(
            sheet, target, drop=drop, categories=categories, decimal=decimal, labelled=labelled, **roles
        )
    del sheet
    pa.default_memory_pool().release_unused()
    name = "standard input" if path == STANDARD_INPUT else Path(path.name.removesuffix(".gz")).stem
    return replace(table, key=name, name=name, origin=str(path.resolve()))


def _without_totals(sheet: Sheet) -> Sheet:
    totals = find_totals(sheet)
    if len(totals.certain):
        sheet.notices.append(
            f"Dropped {len(totals.certain)} row(s) of totals, first {sheet.where(totals.certain[0])}."
        )
    if len(totals.doubtful):
        sheet.notices.append(
            f"Kept {len(totals.doubtful)} row(s) labelled like a summary, first "
            f"{sheet.where(totals.doubtful[0])}: "
            "their numbers are not the others' sum or mean. Remove them if they are not data."
        )
    return sheet.without_rows(totals.certain)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Begin every error's message with the file."""
    name = "Standard input" if path == STANDARD_INPUT else path
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except FileNotFoundError as error:
        raise InputError(f"There is no file {name}.") from error
    except _UNREADABLE as error:
        raise InputError(f"{name} cannot be read: {error}. Save or copy it again.") from error


def read_sheet(
    path: Path,
    names: Sequence[str],
    texts: Collection[str] | None,
    sep: str | None = None,
    encoding: str | None = None,
    transpose: bool = False,
    training: Training | None = None,
) -> Sheet:
    """The table whose header has one of these names, with its empty rows.

    The columns in ``texts`` stay text; None there means all. ``training`` is given for rows to predict.
    """
    hints = training.options if training else {}
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in (".zip", ".json"):
        raise InputError(f"{kind} files are not read. Save the table as .xlsx or .csv.")
    if path.is_file():
        _check_size(path.stat().st_size)

    if kind in (".parquet", ".pq"):
        sheet = _parquet(path)
    elif kind in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        sheet = workbook.read(path, names, transpose)
    else:
        text, used = _decoded(path, encoding, hints.get("encoding") or "windows-1252")
        if kind == ".arff":
            sheet = weka.read(text)
        else:
            data = text.encode()
            del text  # a large file should not be held twice
            separators = [_separator(sep)] if sep else [_separator(hints.get("sep")), *delimited.SEPARATORS]
            sheet = delimited.read(
                data, names, list(filter(None, separators)), None if transpose else texts, transpose
            )
        if codecs.lookup(used).name not in ("utf-8", "utf-8-sig"):
            sheet.notices.insert(
                0, f"Read the text as {used}. If names look wrong, give {option('encoding')}."
            )

    if transpose:
        return grid.transposed(sheet.without_rows(grid.empty_rows(sheet)))
    if not sheet.in_file:
        return sheet
    _check_upright(sheet, names)
    return without_notes(sheet, training.skipped if training else None)


def _decoded(path: Path, encoding: str | None, usual: str) -> tuple[str, str]:
    """The text and its encoding: the given one; or else Unicode, and failing that the usual one."""
    if path == STANDARD_INPUT:
        data = sys.stdin.buffer.read()
    elif path.suffix.lower() == ".gz":
        with gzip.open(path) as file:
            data = _at_most(file)
    else:
        data = path.read_bytes()
    _check_size(len(data))
    if not encoding:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", usual])
        return decoded.unicode_markup or "", decoded.original_encoding or usual
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{option('encoding', encoding)} does not fit: {error}.") from error


def _at_most(file: gzip.GzipFile) -> bytes:
    """A small archive can unpack to more than memory holds."""
    blocks = []
    while block := file.read(_BLOCK_BYTES):
        blocks.append(block)
        _check_size(sum(map(len, blocks)))
    return b"".join(blocks)


def _separator(sep: str | None) -> str | None:
    separator = "\t" if sep in ("\\t", "tab") else sep
    if separator and (len(separator) != 1 or separator in '"\r\n' or not separator.isascii()):
        raise InputError(f"{option('sep')} takes one ASCII character, or 'tab'; got {quoted(sep)}.")
    return separator


def _check_upright(sheet: Sheet, names: Sequence[str]) -> None:
    if not names or plain_name(names[0]) in map(plain_name, sheet.names):
        return
    if pc.equal(pc.utf8_lower(as_text(sheet.cells[0])), names[0].strip().lower()).true_count == 1:
        raise grid.on_its_side(names[0])


def _check_size(n_bytes: int) -> None:
    if not n_bytes:
        raise InputError("The file is empty.")
    if n_bytes > MAX_BYTES:
        raise InputError(f"The file is past the limit of {MAX_BYTES / 1e9:g} GB. Take a sample first.")


def _parquet(path: Path) -> Sheet:
    with pq.ParquetFile(path) as file:
        grid.check_size(file.metadata.num_rows, file.metadata.num_columns)
        return Sheet.from_arrow(file.read())
