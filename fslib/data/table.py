"""A table in memory."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

    from fslib.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Table:
    """Features as floats, with NaN for a missing value and 0, 1, 2, ... for a column's categories."""

    X: Any  # an array, or SciPy's sparse array by rows
    y: np.ndarray  # positions in ``classes``, or the numbers of a regression
    schema: "Schema"  # a column for each of X's
    task: str
    classes: tuple[str, ...]
    target: str
    groups: np.ndarray | None = None  # rows of a group stay in one fold
    notices: tuple[str, ...] = ()  # what was dropped or assumed on the way in
    warnings: tuple[str, ...] = ()  # those of them that may well change the answer
    key: str = ""
    name: str = ""
    origin: str = ""
    reading: dict[str, Any] = field(default_factory=dict)  # the options that a file was read with
    lines: np.ndarray | None = None  # where each row was, counting from 1
    in_file: bool = False  # whether those are a file's lines, and not rows
    skipped: frozenset[str] = frozenset()  # the texts of a file's rows that were not data, such as units

    @property
    def columns(self) -> tuple[str, ...]:
        return self.schema.names

    @property
    def categories(self) -> dict[str, tuple[str, ...]]:
        """The levels of each categorical column."""
        return self.schema.levels

    @property
    def is_category(self) -> np.ndarray:
        return self.schema.is_category

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.X, np.ndarray)

    def where(self, row: int) -> str:
        return f"{'line' if self.in_file else 'row'} {row + 1 if self.lines is None else self.lines[row]}"

    def to_frame(self) -> tuple["pd.DataFrame", np.ndarray]:
        """X with its names and categories, and y with its classes' names."""
        import pandas as pd  # slow to import

        frame = pd.DataFrame(self.X, columns=list(self.columns))
        for name, levels in self.categories.items():
            frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), levels)
        return frame, np.array(self.classes, object)[self.y] if self.classes else self.y

    def fingerprint(self) -> str:
        """A hash of the values and classes, whatever file they came from."""
        values = np.where(np.isnan(self.X), np.inf, self.X + 0.0)  # one NaN and one zero
        digest = hashlib.sha256(repr(self.X.shape).encode())
        digest.update(values.astype("<f8").tobytes())
        digest.update(self.y.astype("<i8" if self.classes else "<f8").tobytes())
        return digest.hexdigest()

    def columns_fingerprint(self) -> str:
        """A hash of the columns' names and kinds, and of the groups, which the values do not show."""
        kinds = [(name, name in self.categories) for name in self.columns]
        return hashlib.sha256(
            json.dumps([kinds, None if self.groups is None else self.groups.tolist()]).encode()
        ).hexdigest()

    def only_rows(self, rows: np.ndarray) -> "Table":
        groups = None if self.groups is None else self.groups[rows]
        lines = None if self.lines is None else self.lines[rows]
        return replace(self, X=self.X[rows], y=self.y[rows], groups=groups, lines=lines)

    def without_lone_classes(self) -> "Table":
        """Without those of under three rows, which cannot be in a training, a validation and a test set."""
        is_kept = np.bincount(self.y) >= 3 if self.classes else np.ones(1, bool)
        if is_kept.all():
            return self
        table = self.only_rows(np.flatnonzero(is_kept[self.y]))
        classes = tuple(name for name, kept in zip(self.classes, is_kept, strict=True) if kept)
        return replace(table, y=(is_kept.cumsum() - 1)[table.y], classes=classes)

    def without(self, names: Collection[str]) -> "Table":
        kept = [position for position, name in enumerate(self.columns) if name not in names]
        return replace(self, X=np.ascontiguousarray(self.X[:, kept]), schema=self.schema.only(kept))
