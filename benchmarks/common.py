"""What the benchmarks share: data, the clock, and the way a table is printed."""

import time

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from fslib import Protocol, discretize
from fslib.study.manifest import hardware


def generated(rows, columns):
    informative = min(20, columns // 2)
    X, y = make_classification(
        rows, columns, n_informative=informative, n_redundant=informative, random_state=0
    )
    return np.ascontiguousarray(X), y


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


def report(title, rows):
    print(f"\n{title} ({hardware()})")
    print(pd.DataFrame(rows).to_string(index=False, float_format=lambda value: f"{value:.4g}"), flush=True)
