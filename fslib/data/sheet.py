"""A file's columns, before anything is made of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fslib.errors import unknown


@dataclass
class Sheet:
    """Columns as a file holds them: text, or values of a declared type."""

    names: list[str]
    cells: list[pa.Array]
    lines: np.ndarray | None = None  # where each row was, counting from 1
    notices: list[str] = field(default_factory=list)
    in_file: bool = False  # whether those are a file's lines, and not rows
    indexes: Sequence[str] = ()  # columns that label the rows, and are no features

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Sheet":
        cells = []
        for _, column in frame.items():
            values = pa.array(_plain(column), from_pandas=True)
            cells.append(values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values)
        return cls([str(name) for name in frame.columns], cells)

    @classmethod
    def from_arrow(cls, stored: pa.Table) -> "Sheet":
        names = stored.column_names
        kept = [at for at, name in enumerate(names) if name and not name.startswith("__index_level_")]
        cells = [stored.column(at).combine_chunks() for at in kept]
        indexes = (stored.schema.pandas_metadata or {}).get("index_columns", ())
        return cls([names[at] for at in kept], cells, indexes=indexes)

    def position(self, name: str, kind: str = "column") -> int:
        """Find a column by its name, in another letter case if need be."""
        for same in str.strip, lambda text: text.strip().casefold():
            matches = [at for at, other in enumerate(self.names) if same(other) == same(name)]
            if len(matches) == 1:
                return matches[0]
        raise unknown(kind, name, self.names)

    def positions(self, pieces: Sequence[str], kind: str) -> list[int]:
        """From a list that was split at commas, although a name may hold some."""
        known, found, start = {name.strip().casefold() for name in self.names}, [], 0
        while start < len(pieces):
            joined = {stop: ",".join(pieces[start:stop]) for stop in range(start + 1, start + 20)}
            fits = (stop for stop, name in joined.items() if name.strip(' "').casefold() in known)
            name = joined[start := max(fits, default=start + 1)]
            found.append(self.position(name if name.strip().casefold() in known else name.strip(' "'), kind))
        return found

    def decoded(self, positions: Iterable[int]) -> "Sheet":
        """With these columns no longer declared as categories, so that digits in them are numbers."""
        cells = list(self.cells)
        for at in positions:
            cells[at] = cells[at].dictionary_decode() if pa.types.is_dictionary(cells[at].type) else cells[at]
        return replace(self, cells=cells)

    def without_rows(self, rows: np.ndarray) -> "Sheet":
        if not len(rows):
            return self
        kept = np.delete(np.arange(len(self.cells[0])), rows)
        lines = kept + 1 if self.lines is None else self.lines[kept]
        return replace(self, cells=[cells.take(kept) for cells in self.cells], lines=lines)

    def where(self, row: int) -> str:
        return f"{'line' if self.in_file else 'row'} {row + 1 if self.lines is None else self.lines[row]}"


def _is_text(values: pd.Series | pd.Index) -> bool:
    return values.dtype == object or isinstance(values.dtype, pd.IntervalDtype)


def _plain(column: pd.Series) -> pd.Series:
    """As a type that Arrow knows. Objects of any kind, and intervals, become text."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype == "category" and _is_text(column.cat.categories):
        return column.cat.rename_categories(str)
    return column.astype("string") if _is_text(column) else column


def as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return pc.utf8_trim_whitespace(pc.fill_null(cells.cast(pa.large_string()), ""))


def levels_of(cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the sorted distinct cells, with -1 for an empty one."""
    levels = sorted(level for level in pc.unique(cells).to_pylist() if level)
    return pc.index_in(cells, pa.array(levels, cells.type)).fill_null(-1).to_numpy(), levels
