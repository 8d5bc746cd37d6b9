"""Columns that must stay."""

from collections.abc import Iterable, Sequence
from typing import Any

from fslib.data import Table
from fslib.data.sheet import Sheet
from fslib.errors import InputError, listed, option, quoted
from fslib.evaluation.methods import METHODS, Method
from fslib.selectors.named_columns import named_columns


def names_to_keep(keep: Any, names: Sequence[Any]) -> list[str]:
    """From what a program gave, as a table names them."""
    return [str(names[at]) for at in named_columns("keep", keep, names)]


def positions_of(table: Table, names: Sequence[str], role: str = "column to keep") -> list[int]:
    """A name may come in pieces, if it was split at its commas."""
    if not names:  # searching a wide table's names takes time
        return []
    for name in set(names) - set(table.columns):
        for notice in table.notices:
            if notice.startswith("Left out") and quoted(name) in notice:
                raise InputError(f"{quoted(name)} cannot be a {role}, as no model can use it. {notice}")
        if name == table.target:
            raise InputError(f"{quoted(name)} is the target, so it cannot be a {role}.")
    headers = Sheet(list(table.columns), [])
    return list(dict.fromkeys(headers.positions(names, role)))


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
