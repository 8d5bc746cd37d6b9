"""Columns that must stay."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from fslib.data import Table
from fslib.data.sheet import Sheet
from fslib.errors import InputError, listed, option, quoted, unknown
from fslib.evaluation.methods import METHODS, Method


def names_to_keep(keep: Any, names: Sequence[Any]) -> list[str]:
    """From what a program gave: X's own names, or failing that positions."""
    if keep is None:
        return []
    is_one = isinstance(keep, str) or not isinstance(keep, Iterable)
    found = []
    for column in [keep] if is_one else keep:
        if isinstance(column, bool) or not isinstance(column, str | Integral):
            raise InputError(f"keep takes the names or the positions of columns; got {column!r}.")
        if column in names:
            found.append(str(column))
        elif isinstance(column, Integral) and 0 <= int(column) < len(names):
            found.append(str(names[int(column)]))
        else:
            raise unknown("column to keep", column, map(str, names))
    return found


def positions_to_keep(table: Table, names: Sequence[str]) -> list[int]:
    """A name may come in pieces, if it was split at its commas."""
    if not names:  # searching a wide table's names takes time
        return []
    for name in set(names) - set(table.columns):
        for notice in table.notices:
            if notice.startswith("Left out") and quoted(name) in notice:
                raise InputError(f"{quoted(name)} cannot be kept, as no model can use it. {notice}")
    headers = Sheet(list(table.columns), [])
    return list(dict.fromkeys(headers.positions(names, "column to keep")))


def check_room(keep: Sequence[int], most: int | None) -> None:
    if most and len(keep) > most:
        raise InputError(
            f"{len(keep)} columns must stay, but only {most} are asked for. They count toward that number."
        )


def check_can_honour(methods: Iterable[Method], table: Table, keep: Sequence[int]) -> None:
    """Only ``auto``, and a model's own order, weigh rows and judge a column beside the kept ones."""
    unable = [method.name for method in methods if method is not METHODS["auto"]]
    if unable and (keep or table.weights is not None):
        what = option("keep").rstrip("=") if keep else "sample weights"
        raise InputError(f"{listed(unable, shown=str)} cannot take {what}. Use auto.")
