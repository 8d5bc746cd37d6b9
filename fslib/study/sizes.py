"""How a stored run names a subset's size: "m^0.5" for a power of the columns, "10" for a number, or these."""

import math

OWN = "own"  # the method chose it
ALL = "all"  # the baseline


def power(exponent: float) -> str:
    return ALL if exponent == 1 else f"m^{float(exponent)}"


def exponent_of(size: str) -> float:
    if size == ALL:
        return 1.0
    return float(size.removeprefix("m^")) if size.startswith("m^") else math.nan


def ascending(size: str) -> tuple[float, float]:
    """A key to sort by: powers, then numbers, then a method's own size."""
    if size == OWN:
        return 2, 0
    if size.isdecimal():
        return 1, int(size)
    return 0, exponent_of(size)
