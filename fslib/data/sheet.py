"""A table's cells as its file or frame holds them, before anything is made of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fslib.errors import InputError, quoted, unknown

_MOST_CASES = 20
#: A column in which some cells are text and others are stored numbers, which must never be parsed as text.
MIXED = pa.struct([("text", pa.large_string()), ("number", pa.float64())])


@dataclass
class Sheet:
    """Named columns of text, or of values of a declared type."""

    names: list[str]
    cells: list[pa.Array]
    lines: np.ndarray | None = None  # where each row was, counting from 1
    notices: list[str] = field(default_factory=list)
    in_file: bool = False  # whether those are a file's lines, and not rows
    indexes: Sequence[str] = ()  # columns that label the rows, and are no features
    skipped: frozenset[str] = frozenset()  # the texts of rows that were not data
    in_memory: bool = False  # a frame or an array, for which there are no reading options

    @classmethod
    def from_arrow(cls, stored: pa.Table) -> "Sheet":
        names = stored.column_names
        kept = [at for at, name in enumerate(names) if name and not name.startswith("__index_level_")]
        cells = [stored.column(at).combine_chunks() for at in kept]
        indexes = (stored.schema.pandas_metadata or {}).get("index_columns", ())
        return cls([names[at] for at in kept], cells, indexes=indexes)

    def __len__(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    def position(self, name: str, kind: str = "column") -> int:
        return position_among(self.names, name, kind)

    def positions(self, pieces: Sequence[str], kind: str) -> list[int]:
        """From a list that may have been split at commas, although a name may hold some."""
        known = set(map(plain_name, self.names))
        if known.issuperset(map(plain_name, pieces)):  # a and b, even beside a column "a,b"
            return [self.position(name, kind) for name in pieces]
        found = []
        start = 0
        while start < len(pieces):
            joined = {stop: ",".join(pieces[start:stop]) for stop in range(start + 1, start + 20)}
            fitting = (stop for stop, name in joined.items() if plain_name(name.strip(' "')) in known)
            start = max(fitting, default=start + 1)
            name = joined[start]
            found.append(self.position(name if plain_name(name) in known else name.strip(' "'), kind))
        return found

    def decoded(self, positions: Iterable[int]) -> "Sheet":
        """With these columns no longer declared as categories, so that digits in them are numbers."""
        cells = list(self.cells)
        for at in positions:
            if pa.types.is_dictionary(cells[at].type):
                cells[at] = cells[at].dictionary_decode()
        return replace(self, cells=cells)

    def without_rows(self, rows: np.ndarray) -> "Sheet":
        if not len(rows):
            return self
        kept = np.delete(np.arange(len(self)), rows)
        lines = kept + 1 if self.lines is None else self.lines[kept]
        return replace(self, cells=[cells.take(kept) for cells in self.cells], lines=lines)

    def note(self, kind: str, case: str) -> None:
        """Add to the one notice of this kind, so that many columns do not make many notices."""
        at = next((at for at, notice in enumerate(self.notices) if notice.startswith(f"{kind}: ")), None)
        if at is None:
            self.notices.append(f"{kind}: {case}.")
        elif self.notices[at].count("; ") < _MOST_CASES:
            self.notices[at] = f"{self.notices[at][:-1]}; {case}."
        elif not self.notices[at].endswith("; and more."):
            self.notices[at] = f"{self.notices[at][:-1]}; and more."

    def where(self, row: int) -> str:
        return f"{'line' if self.in_file else 'row'} {row + 1 if self.lines is None else self.lines[row]}"


def plain_name(name: str) -> str:
    return name.strip().casefold()


def is_text(cells: pa.Array) -> bool:
    """Whether any of its cells may be text."""
    kind = cells.type
    return kind in (pa.large_string(), pa.string(), pa.string_view(), MIXED)


def as_text(cells: pa.Array) -> pa.Array:
    """Every cell as trimmed text, which is empty for a missing value."""
    if cells.type == MIXED:
        cells = pc.coalesce(cells.field("text"), cells.field("number").cast(pa.large_string()))
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return pc.utf8_trim_whitespace(pc.fill_null(cells.cast(pa.large_string()), ""))


def mixed(texts: pa.Array, numbers: pa.Array) -> pa.Array:
    """One column from its text cells and its stored numbers, of a plain type where it has only one kind."""
    if numbers.null_count == len(numbers):
        return texts
    if texts.null_count == len(texts):
        return numbers
    return pa.StructArray.from_arrays([texts, numbers], fields=list(MIXED))


def texts_and_numbers(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The inverse of ``mixed``. Each has nulls where the other has the cell."""
    if cells.type == MIXED:
        return cells.field("text"), cells.field("number")
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        return pa.nulls(len(cells), pa.large_string()), cells.cast(pa.float64(), safe=False)
    return cells.cast(pa.large_string()), pa.nulls(len(cells), pa.float64())


def from_objects(values: Iterable[Any]) -> pa.Array:
    """Python's values as a column: numbers stay numbers, and anything else becomes text."""
    texts: list[str | None] = []
    numbers: list[float | None] = []
    for value in values:
        is_number = _is_number(value)
        numbers.append(float(value) if is_number else None)
        texts.append(None if is_number else _text(value))
    return mixed(pa.array(texts, pa.large_string()), pa.array(numbers, pa.float64(), from_pandas=True))


def _is_number(value: Any) -> bool:
    if isinstance(value, int):  # a long identifier would lose digits as a float
        return not isinstance(value, bool) and abs(value) < 2**53
    return isinstance(value, float | Real | Decimal)


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return value or None
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    return str(pd.Timedelta(value) if isinstance(value, timedelta) else value)


def position_among(names: Sequence[str], name: str, kind: str = "column") -> int:
    """Find a column by its name, in another letter case if need be."""
    if names.count(name) > 1:
        raise InputError(f"Duplicate headers: {quoted(name)}. Give each column its own name.")
    if name in names:
        return names.index(name)
    for plain in str.strip, plain_name:
        matches = [at for at, other in enumerate(names) if plain(other) == plain(name)]
        if len(matches) == 1:
            return matches[0]
    raise unknown(kind, name, names)
