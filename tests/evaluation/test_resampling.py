"""Tests and permutations follow the groups, so that noise seldom looks significant."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fslib.advice.discoveries import single_column_tests
from fslib.advice.frames import table_of
from fslib.evaluation.resampling import permutations

SIZES = {"equal": (6, 7), "unequal": (2, 13), "very unequal": (1, 40)}


def visits(seed, sizes, drifts, task):
    """Forty patients, whose columns and target have nothing to do with each other."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(40), rng.integers(*sizes, 40))
    steps = rng.normal(size=(len(patient), 11))
    if drifts:
        steps = np.vstack([steps[patient == number].cumsum(axis=0) for number in range(40)])
    values = rng.normal(size=(40, 11))[patient] + steps / 2
    y = values[:, 0] if task == "regression" else values[:, 0] > 0
    return values[:, 1:], y, patient


def smallest_p(X, y, groups):
    return single_column_tests(table_of(X, y, groups, None)[0], ())[0]["p"].min()


def test_the_false_alarm_rate_with_repeated_visits():
    designs = [
        (sizes, drifts, task)
        for sizes in SIZES.values()
        for drifts in (False, True)
        for task in ("classification", "regression")
    ]
    tables = [visits(seed, *designs[seed % len(designs)]) for seed in range(120)]
    alarms = sum(smallest_p(*table) <= 0.05 for table in tables)
    assert alarms <= 11  # 6 are expected, and more than 11 in one simulation of sixty
    assert (
        sum(smallest_p(X, y, None) <= 0.05 for X, y, _ in tables[:12]) >= 10
    )  # as rows, they would raise it


@pytest.mark.parametrize("sizes", SIZES.values())
def test_a_real_column_is_still_found(sizes):
    X, y, patient = visits(0, sizes, False, "classification")
    X[:, 3] += 2.5 * y
    assert smallest_p(X, y, patient) <= 0.01


def test_so_is_one_in_a_paired_design():
    rng = np.random.default_rng(0)
    after = np.arange(80) % 2
    assert smallest_p(rng.normal(2 * after)[:, None], after, np.arange(80) // 2) <= 0.01


@given(st.integers(0, 1000), st.integers(1, 5))
def test_equal_groups_exchange_whole_sequences(seed, size):
    group = np.random.default_rng(seed).permutation(12 * size) // size
    table = table_of(np.eye(12 * size, 1), np.arange(12 * size) % 2, group, None)[0]
    sequences = [tuple(np.flatnonzero(group == number)) for number in range(12)]
    for rows in islice(permutations(table, seed), 3):
        assert sorted(rows) == list(range(12 * size))
        taken = [tuple(rows[group == number]) for number in range(12)]
        assert all(sequence in sequences or sequence[::-1] in sequences for sequence in taken)
