"""Permutations and bootstraps that follow the splits: rows that stay in one fold are drawn together."""

from collections.abc import Iterator

import numpy as np

from fslib.data import Table
from fslib.evaluation.splits import periods

_BLOCKS = 12  # of time, for a bootstrap: few and long, since a series may remember far back
_LEAST_EXCHANGED = 10  # groups of about one size, among which labels are exchanged


def units_of(table: Table) -> np.ndarray:
    """For each row, the number of its period of time, or of its group. Otherwise each row is its own."""
    if table.time is not None:
        return np.unique(periods(table.time, _BLOCKS), return_inverse=True)[1]
    if table.groups is None:
        return np.arange(len(table.y))
    return np.unique(table.groups, return_inverse=True)[1]


def permutations(table: Table, seed: int) -> Iterator[np.ndarray]:
    """Without end: for each row, the row whose target it takes."""
    rng = np.random.default_rng(seed)
    return _exchanges(units_of(table), rng) if table.time is None else _shifts(table.time, rng)


def _shifts(time: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The series of targets is shifted, and turns back at its ends, so neighbours stay neighbours.

    Wrapping round would put a jump into a series that drifts, and its true trend would then stand out.
    """
    in_order = np.argsort(time, kind="stable")
    there_and_back = np.concatenate([in_order, in_order[::-1]])
    place = in_order.argsort()
    while True:
        yield np.roll(there_and_back, rng.integers(len(there_and_back)))[place]


def _exchanges(unit: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """A group takes all the targets of another, in their order.

    So a patient's visits still resemble each other, which a permutation of rows would hide, and noise would
    then look significant. Half of the groups take them in reverse, or a design in which every group has the
    same sequence would never change.
    """
    sizes = np.bincount(unit)
    starts = sizes.cumsum() - sizes
    rows_by_unit = np.argsort(unit, kind="stable")
    # How far through its group each row is, from 0 to 1, so that groups of different sizes can exchange.
    progress = (rows_by_unit.argsort() - starts[unit] + 0.5) / sizes[unit]
    stratum = _similar_sizes(sizes)
    by_stratum = np.argsort(stratum, kind="stable")
    while True:
        donor_of = np.empty(len(sizes), np.intp)
        donor_of[by_stratum] = np.lexsort((rng.random(len(sizes)), stratum))
        donor = donor_of[unit]
        is_reversed = (rng.random(len(sizes)) < 0.5)[unit]
        place = np.where(is_reversed, 1 - progress, progress) * sizes[donor]
        yield rows_by_unit[starts[donor] + place.astype(np.intp)]


def _similar_sizes(sizes: np.ndarray) -> np.ndarray:
    """A stratum for each group. Groups of one size are in the same, and none has too few to permute."""
    distinct, size_number, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    stratum_of_size = np.zeros(len(distinct), np.intp)
    held = 0
    for at in range(1, len(distinct)):
        held += counts[at - 1]
        begins_another = min(held, counts[at:].sum()) >= _LEAST_EXCHANGED
        stratum_of_size[at] = stratum_of_size[at - 1] + begins_another
        if begins_another:
            held = 0
    return stratum_of_size[size_number]
