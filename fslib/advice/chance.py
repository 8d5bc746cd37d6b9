"""Tables whose target has nothing to do with their columns, to see what a method picks by chance."""

from dataclasses import replace
from itertools import islice

import numpy as np

from fslib.data import Table
from fslib.evaluation.resampling import permutations

SELECTIONS = 20  # with permuted labels


def permuted_tables(table: Table, seed: int) -> list[Table]:
    permuted = (table.y[rows] for rows in permutations(table, seed))
    # Groups of unequal size can lose a rare class between them.
    varied = (y for y in permuted if np.ptp(y) > 0)
    return [replace(table, y=y) for y in islice(varied, SELECTIONS)]
