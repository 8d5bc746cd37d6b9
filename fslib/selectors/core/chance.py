"""What a column's counts come to by chance, when its values are permuted within each group of rows.

A value that holds ``a`` of a group's rows meets each class a hypergeometric number of times, c. The mean of
c log c over permutations depends on the column only through a, so one table for each group serves them all.
"""

import numpy as np

from fslib.selectors.core.jit import compiled

_NEGLIGIBLE = 1e-12


@compiled
def _excess(a: int, b: int, n: int, c_log_c: np.ndarray) -> float:
    """The mean of c log c, less its value at the mean of c, where c of a draws from n fall among b."""
    mode = (a + 1) * (b + 1) // (n + 2)
    mass = 1.0
    total = c_log_c[mode]
    c = mode
    weight = 1.0
    while c < min(a, b) and weight > _NEGLIGIBLE:
        weight *= (a - c) * (b - c) / ((c + 1) * (n - a - b + c + 1))
        c += 1
        mass = mass + weight
        total = total + weight * c_log_c[c]
    c = mode
    weight = 1.0
    while c > max(a + b - n, 0) and weight > _NEGLIGIBLE:
        weight *= c * (n - a - b + c) / ((a - c + 1) * (b - c + 1))
        c -= 1
        mass = mass + weight
        total = total + weight * c_log_c[c]
    return total / mass - a * b / n * np.log2(a * b / n)


@compiled
def _fill_group(sizes: np.ndarray, c_log_c: np.ndarray, table: np.ndarray) -> None:
    n = len(table) - 1
    entropy = c_log_c[n] / n
    for size in sizes:
        entropy -= c_log_c[size] / n
    # The excess is smooth in a. So past 20 it is worked out at steps of a tenth, and joined by lines.
    low = 0
    before = 0.0
    while low < n:
        high = min(low + max(low // 10, 1), n)
        after = 0.0
        for size in sizes:
            after += _excess(high, size, n, c_log_c) if size else 0.0
        for a in range(low + 1, high + 1):
            table[a] = c_log_c[a] - a * entropy + before + (after - before) * (a - low) / (high - low)
        low = high
        before = after


@compiled
def _fill(sizes: np.ndarray, c_log_c: np.ndarray, tables: np.ndarray) -> None:
    start = 0
    for group in sizes:
        n = group.sum()
        if n:
            _fill_group(group, c_log_c, tables[start : start + n + 1])
        start += n + 1


def expected_sums(sizes: np.ndarray, c_log_c: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From sizes by ``[group, class]``: the mean sum of c log c is ``tables[offsets[group] + a]``."""
    offsets = np.r_[0, np.cumsum(sizes.sum(axis=1) + 1)]
    tables = np.zeros(offsets[-1])
    _fill(sizes, c_log_c, tables)
    return tables, offsets
