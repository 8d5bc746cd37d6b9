"""The columns that an argument names. ``fslib select`` comes through here, so it needs no scikit-learn."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from fslib.errors import InputError, unknown


def named_columns(argument: str, given: Any, names: Sequence[Any]) -> list[int]:
    """The positions of the columns that a program gave: by X's own names, or failing that by position."""
    if given is None:
        return []
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    found = []
    for column in [given] if is_one else given:
        if isinstance(column, bool) or not isinstance(column, str | Integral):
            raise InputError(f"{argument} takes the names or the positions of columns; got {column!r}.")
        if column in names:
            found.append(names.index(column))
        elif isinstance(column, Integral) and 0 <= int(column) < len(names):
            found.append(int(column))
        else:
            raise unknown(f"column to {argument}", column, map(str, names))
    return list(dict.fromkeys(found))
