"""A table in memory."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fslib.task_names import UNSUPERVISED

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
    weights: np.ndarray | None = None  # of the rows: all positive, with a mean of about 1
    time: np.ndarray | None = None  # each row's rank in time, which rows of one moment share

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
        described: list[Any] = [kinds, None if self.groups is None else self.groups.tolist()]
        if self.task == UNSUPERVISED:  # its values are those of the classification
            described.append(self.task)
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()

    def only_rows(self, rows: np.ndarray) -> "Table":
        by_row = {name: getattr(self, name) for name in ("X", "y", "groups", "weights", "time")}
        by_row["lines"] = np.arange(1, len(self.y) + 1) if self.lines is None else self.lines
        return replace(self, **{name: values[rows] for name, values in by_row.items() if values is not None})

    def without_lone_classes(self) -> "Table":
        """Without those of under three rows, which cannot be in a training, a validation and a test set."""
        is_kept = np.bincount(self.y, minlength=len(self.classes)) >= 3 if self.classes else np.ones(1, bool)
        if is_kept.all():
            return self
        table = self.only_rows(np.flatnonzero(is_kept[self.y]))
        classes = tuple(name for name, kept in zip(self.classes, is_kept, strict=True) if kept)
        return replace(table, y=(is_kept.cumsum() - 1)[table.y], classes=classes)

    def without_labels(self) -> "Table":
        return replace(self, y=np.zeros(len(self.y), np.intp), classes=())

    def only_columns(self, positions: Sequence[int]) -> "Table":
        X = self.X[:, positions] if self.is_sparse else self.X.take(positions, axis=1)
        return replace(self, X=X, schema=self.schema.only(positions))

    def without(self, names: Collection[str]) -> "Table":
        return self.only_columns([at for at, name in enumerate(self.columns) if name not in names])
