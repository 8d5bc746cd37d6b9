"""A dataset's name -> its Table, from wherever it is."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fslib.data.known import EMBEDDED, is_public, suites
from fslib.data.table import Table
from fslib.errors import InputError, quoted, unknown

_ROLES = "drop", "categories", "group", "weight", "time", "task"
FORM = "sep", "encoding", "decimal", "transpose"  # how a file is written


@dataclass(frozen=True)
class Source:
    """A dataset's name or path, with all that it takes to read it the same way again."""

    name: str
    target: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)

    def load(self, data_dir: str | Path | None = None) -> Table:
        return load_table(self.name, data_dir, self.target, **self.reading)


def expand(datasets: str | Iterable[str | int | Path]) -> list[str]:
    """Replace each suite by its members, and drop repeats. Text is split at commas."""
    if isinstance(datasets, str):
        datasets = [datasets] if Path(datasets[:255]).is_file() else datasets.split(",")
    names = [str(name).strip() for name in datasets]
    return list(dict.fromkeys(member for name in names if name for member in suites().get(name, [name])))


def check_exists(dataset: str) -> None:
    if not (dataset in EMBEDDED or is_public(dataset) or Path(dataset).expanduser().is_file()):
        raise InputError(
            f"There is no file or dataset {quoted(dataset)}. Give a path, an OpenML id, an embedded set "
            f"({', '.join(EMBEDDED)}) or, for a study, a suite ({', '.join(suites())})."
        )


def load_table(
    dataset: str | int | Path, data_dir: str | Path | None = None, target: str | None = None, **reading: Any
) -> Table:
    """Load an OpenML id, a wide table's or an embedded one's name, or a file.

    ``target`` names a file's column to predict, by default the last. ``reading`` may hold ``task``
    ("classification", "regression" or "unsupervised"), ``drop``, ``categories``, ``group``, ``weight``
    and ``time``, and for a file ``sep``, ``encoding``, ``decimal`` and ``transpose``.
    """
    key = str(dataset)
    check_exists(key)
    for name in reading.keys() - {*_ROLES, *FORM}:
        raise unknown("option", name, [*_ROLES, *FORM])
    # Only now, so that a wrong name is refused at once.
    from sklearn import datasets as embedded

    from fslib.data.columns import to_table
    from fslib.data.frames import sheet_of
    from fslib.data.mirror import public_table
    from fslib.data.reader import read_table

    roles = {name: reading[name] for name in _ROLES if reading.get(name)}
    if key in EMBEDDED:
        bunch = getattr(embedded, f"load_{key.replace('-', '_')}")(as_frame=True)
        table = to_table(sheet_of(bunch.frame), **{"task": EMBEDDED[key], **roles})
        classes = table.classes and tuple(map(str, bunch.get("target_names", table.classes)))
        return replace(table, classes=classes, key=key, name=key, origin="embedded", reading=roles)
    if is_public(key):
        return replace(public_table(key, data_dir, **roles), reading=roles)
    return replace(read_table(Path(key).expanduser(), target, **reading), reading=reading)
