"""Argument checks. Each raises a ValueError that names the argument."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar


def _check_number(name: str, value: Any, kind: type, **bounds: Any) -> None:
    try:
        check_scalar(value, name, kind, **bounds)
    except TypeError as error:
        raise ValueError(str(error)) from None
    if isinstance(value, bool) or value != value:  # check_scalar lets True and NaN through
        raise ValueError(f"{name} must be a number; got {value!r}.")


def check_integer(name: str, value: Any, low: int, high: int | None = None) -> None:
    _check_number(name, value, Integral, min_val=low, max_val=high)


def check_positive(name: str, value: Any) -> None:
    _check_number(name, value, Real, min_val=0, max_val=np.inf, include_boundaries="neither")


def check_fraction(name: str, value: Any) -> None:
    _check_number(f"{name} (as a fraction)", value, Real, min_val=0, max_val=1, include_boundaries="right")


def check_boolean(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if isinstance(value, bool | np.bool_) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
