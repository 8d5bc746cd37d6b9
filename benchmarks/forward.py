"""AutoSelector beside other forward selectors, and selection on sparse tables. Exits 1 on a missed target.

    python benchmarks/forward.py [peers] [terms] [threads] [sparse] [larger]

peers and terms need ``pip install fastcan==0.6.0 abess==0.4.11``. Both fit straight lines only.
"""

import sys
import time
from functools import partial

import numpy as np
from common import (
    FORWARD_SHAPES,
    forward_times,
    generated,
    in_turns,
    peak_bytes,
    report,
    sparse_counts,
    straight,
)
from sklearn.feature_selection import chi2
from threadpoolctl import threadpool_limits

import fslib

SPARSE_SELECTORS = fslib.AutoSelector, fslib.JMI, fslib.CMIM, fslib.MRMR, fslib.CFS


def beside_peers(table_of, least_ratio):
    for rows, columns in FORWARD_SHAPES:
        X, y = table_of(rows, columns)
        ours, fastcan, abess = forward_times(X, y).values()
        bytes_a_cell = peak_bytes(partial(fslib.AutoSelector(50).fit, X, y)) / X.size
        yield {
            "shape": f"{rows:,} x {columns:,}",
            "auto s": ours,
            "fastcan s": fastcan,
            "abess s": abess,
            "times as fast as fastcan": fastcan / ours,
            "as abess": abess / ours,
            "bytes a cell": bytes_a_cell,
            "ok": fastcan / ours >= least_ratio and bytes_a_cell <= 12,
        }


def threads():
    X, y = straight(10_000, 1_000)
    selectors = [fslib.AutoSelector(50, n_jobs=n_jobs) for n_jobs in (1, 2)]
    one, two = in_turns([partial(selector.fit, X, y) for selector in selectors], 9, time.perf_counter)
    same = np.array_equal(selectors[0].order_, selectors[1].order_)
    yield {"one s": one, "two s": two, "gain": one / two, "same picks": same, "ok": same and one / two >= 1.6}


def on_sparse(shape, n_values, skewed, most_calls=np.inf, most_bytes=np.inf):
    X, y = sparse_counts(*shape, n_values, skewed)
    for kind in SPARSE_SELECTORS:
        kind(12).fit(X[:6_000, :2_000], y[:6_000])
        [call] = in_turns([partial(chi2, X, y)])
        start = time.process_time()
        peak = peak_bytes(partial(kind(100).fit, X, y))
        seconds = time.process_time() - start
        yield {
            "shape": f"{shape[0]:,} x {shape[1]:,}",
            "values": X.nnz,
            "columns' counts": "as of words" if skewed else "even",
            "method": kind.__name__,
            "s": seconds,
            "chi2 calls": seconds / call,
            "GB": peak / 1e9,
            "ok": seconds / call <= most_calls and peak < most_bytes,
        }


def sparse():
    for skewed in False, True:
        yield from on_sparse((100_000, 100_000), 10**7, skewed, most_calls=200, most_bytes=2e9)


def larger():
    yield from on_sparse((1_000_000, 100_000), 10**8, skewed=False)
    yield from on_sparse((100_000, 1_000_000), 10**7, skewed=False)


if __name__ == "__main__":
    jobs = {
        "peers": partial(beside_peers, straight, 1.5),
        "terms": partial(beside_peers, generated, 0),  # where many more terms than columns enter
        "threads": threads,
        "sparse": sparse,
        "larger": larger,
    }
    passed = True
    with threadpool_limits(1):
        fslib.AutoSelector(12).fit(*generated(100, 40))
        for name in sys.argv[1:] or jobs:
            rows = list(jobs[name]())
            report(name, rows)
            passed &= all(row["ok"] for row in rows)
    sys.exit(not passed)
