"""fslib alone: the counting rate, a second thread, and cost as a table grows.

python benchmarks/growth.py
"""

import time
from functools import partial

import numpy as np
from common import binned, generated, peak_bytes, report, selector_of, timed
from threadpoolctl import threadpool_limits

import fslib
from fslib.evaluation.methods import THESIS_METHODS
from fslib.selectors.core.table import BinnedTable


def counting_rate(X, y):
    table = BinnedTable(X, y, 10)
    table.picks.append(0)
    for measure in table.redundancy, table.conditional_relevance:
        yield {
            "measure": measure.__name__,
            "ns per row and column pair": timed(measure, 0.5)[0] / X.size * 1e9,
        }


def second_thread(X, y):
    for kind in fslib.JMI, fslib.MRMR, fslib.CFS, fslib.CMIM, fslib.ReliefF:
        kind(3).fit(X[:50], y[:50])
        (one, first), (two, second) = (
            timed(lambda kind=kind, jobs=jobs: kind(100, n_jobs=jobs).fit(X, y), 1.5, time.perf_counter)
            for jobs in (1, 2)
        )
        yield {
            "method": kind.__name__,
            "gain in wall time": one / two,
            "same picks": np.array_equal(first.order_, second.order_),
        }


def anchored():
    tables = {f"{rows:,} rows": generated(rows, 100) for rows in (2_000, 20_000, 200_000)}
    for kind in fslib.ReliefF, fslib.SPEC, fslib.LaplacianScore:
        fit = kind(50, n_anchors=500).fit
        fit(*tables["2,000 rows"])
        yield {"method": kind.__name__} | {
            name: timed(partial(fit, *table), 1)[0] for name, table in tables.items()
        }


def without_labels():
    fit = fslib.AutoSelector(20, task="unsupervised").fit
    X, _ = generated(100_000, 100)
    fit(X[:100])
    for rows in 625, 1_250, 2_500, 5_000, 100_000:
        yield {"rows": rows, "seconds": timed(partial(fit, X[:rows]))[0]}


def cost(method, X, y, k):
    """CPU seconds, and the peak of what the fit allocates."""
    selector = selector_of(method, k)
    selector_of(method, 3).fit(X[:50, :20].copy(), y[:50])
    seconds, _ = timed(lambda: selector.fit(X, y), 0.2)
    return seconds, peak_bytes(lambda: selector.fit(X, y)) / 1e6


def growth():
    shapes = {
        "2,000 x 100": (2_000, 100),
        "20,000 x 100": (20_000, 100),
        "2,000 x 1,000": (2_000, 1_000),
        "100 x 50,000": (100, 50_000),
    }
    tables = {name: generated(*shape) for name, shape in shapes.items()}
    for method in (*THESIS_METHODS, "laplacian", "clustering", "auto"):
        costs = {name: cost(method, *table, 50) for name, table in tables.items()}
        yield {
            "method": method,
            **{name: f"{seconds:.3g} s, {peak:.0f} MB" for name, (seconds, peak) in costs.items()},
        }


if __name__ == "__main__":
    X, y = generated(10_000, 1_000)
    with threadpool_limits(1):
        report("Counting at 10,000 x 1,000", counting_rate(binned(X), y))
        report("A second thread, k = 100", second_thread(X, y))
        X, y = generated(3_153, 970)
        report(
            "CFS at 3,153 x 970",
            [{"k": k or "all", "seconds": timed(lambda k=k: fslib.CFS(k).fit(X, y))[0]} for k in (488, None)],
        )
        report("Seconds with 500 anchors, on 100 columns", anchored())
        report("auto without labels, k = 20 of 100 columns", without_labels())
        report("Growth, k = 50", growth())
