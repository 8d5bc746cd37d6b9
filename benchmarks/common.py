"""What the benchmarks share: data, the clock, and the way a table is printed."""

import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.datasets import make_classification, make_regression

from fslib import AutoSelector, Protocol, discretize
from fslib.study.manifest import hardware

FORWARD_SHAPES = (10_000, 1_000), (200, 20_000), (100_000, 100)


def generated(rows, columns):
    informative = min(20, columns // 2)
    X, y = make_classification(
        rows, columns, n_informative=informative, n_redundant=informative, random_state=0
    )
    return np.ascontiguousarray(X), y


def straight(rows, columns):
    """A regression target that is a straight line in ten of the columns."""
    X, y = make_regression(rows, columns, random_state=0)
    return np.ascontiguousarray(X), y


def sparse_counts(rows, columns, n_values, skewed=False):
    """Counts in random cells, and two classes that the first 2,000 columns decide.

    With ``skewed``, the columns' frequencies follow Zipf's law, as those of words do.
    """
    rng = np.random.default_rng(0)
    draws = rng.random(n_values, np.float32)
    places = columns**draws if skewed else columns * draws
    cells = (
        rng.integers(rows, size=n_values, dtype=np.int32),
        np.minimum(places.astype(np.int32), columns - 1),
    )
    X = csr_array((rng.geometric(0.6, n_values).astype(float), cells), (rows, columns))
    weights = rng.normal(size=columns) * (np.arange(columns) < 2_000)
    signal = X @ weights + rng.normal(size=rows)
    return X, (signal > np.median(signal)).astype(int)


def binned(X):
    return np.ascontiguousarray(discretize(X), dtype=float)


def selector_of(method, k):
    return Protocol().selector(method, 10_000, 0).set_params(n_features_to_select=k)


def timed(call, budget=2.0, clock=time.process_time):
    """The median seconds of as many calls as fit the budget, and the last result."""
    seconds = []
    while sum(seconds) < budget:
        start = clock()
        result = call()
        seconds.append(clock() - start)
    return float(np.median(seconds)), result


def in_turns(calls, repeats=5, clock=time.process_time):
    """Each call's median seconds. They take turns, so that a slow spell of the machine falls on all."""
    seconds = [[timed(call, 1e-9, clock)[0] for call in calls] for _ in range(repeats)]
    return np.median(seconds, axis=0).tolist()


def forward_times(X, y):
    """Seconds for 50 picks, by library. The peers take two classes as the numbers 0 and 1."""
    from abess import LinearRegression
    from fastcan import FastCan

    selectors = {
        "fslib": AutoSelector(50),
        "fastcan": FastCan(50, verbose=0),
        "abess": LinearRegression(support_size=50, thread=1),
    }
    with warnings.catch_warnings(action="ignore"):
        seconds = in_turns([partial(selector.fit, X, y) for selector in selectors.values()], 7)
    return dict(zip(selectors, seconds, strict=True))


def peak_bytes(call):
    """The most that it allocates at one time. Compiled loops allocate nothing unseen."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def report(title, rows):
    print(f"\n{title} ({hardware()})")
    print(pd.DataFrame(rows).to_string(index=False, float_format=lambda value: f"{value:.4g}"), flush=True)
