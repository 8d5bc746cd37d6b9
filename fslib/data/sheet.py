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
    lines: Sequence[int] | None = None  # where each row is in the file
    notices: list[str] = field(default_factory=list)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Sheet":
        cells = []
        for _, column in frame.items():
            mixed = column.dtype == object
            cells.append(pa.array(column.astype("string") if mixed else column, from_pandas=True))
        return cls([str(name) for name in frame.columns], cells)

    @classmethod
    def from_arrow(cls, stored: pa.Table) -> "Sheet":
        names = stored.column_names
        kept = [at for at, name in enumerate(names) if name and not name.startswith("__index_level_")]
        return cls([names[at] for at in kept], [stored.column(at).combine_chunks() for at in kept])

    def position(self, name: str, kind: str = "column") -> int:
        """Find a column by its name, in another letter case if need be."""
        for same in str.strip, lambda text: text.strip().casefold():
            matches = [at for at, other in enumerate(self.names) if same(other) == same(name)]
            if len(matches) == 1:
                return matches[0]
        raise unknown(kind, name, self.names)

    def decoded(self, positions: Iterable[int]) -> "Sheet":
        """With these columns no longer declared as categories, so that digits in them are numbers."""
        cells = list(self.cells)
        for at in positions:
            cells[at] = cells[at].dictionary_decode() if pa.types.is_dictionary(cells[at].type) else cells[at]
        return replace(self, cells=cells)

    def only_rows(self, kept: np.ndarray) -> "Sheet":
        lines = None if self.lines is None else np.asarray(self.lines)[kept].tolist()
        return Sheet(self.names, [cells.filter(kept) for cells in self.cells], lines)

    def where(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"


def as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return pc.utf8_trim_whitespace(pc.fill_null(cells.cast(pa.large_string()), ""))


def levels_of(cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the sorted distinct cells, with -1 for an empty one."""
    levels = sorted(level for level in pc.unique(cells).to_pylist() if level)
    return pc.index_in(cells, pa.array(levels, cells.type)).fill_null(-1).to_numpy(), levels
