"""Record the selection times that the runtime chapter shows, in book/runs/timings.json.

    python benchmarks/timings.py [rows] [columns] [datasets] [forward] [sparse]

In the first three series, fslib and skfeature run what the thesis ran, on ten-bin codes, for the square root
of the columns: on generated tables that grow to 10,000 x 1,000, where auto runs too, and on the first
training fold of each of the study's datasets. forward sets auto beside the peers that forward.py names, and
sparse grows a sparse table. Naming some series records only them again.
"""

import json
import multiprocessing
import signal
import sys
import time
from functools import partial
from importlib.metadata import version

from common import (
    FORWARD_SHAPES,
    binned,
    forward_times,
    generated,
    selector_of,
    sparse_counts,
    straight,
    timed,
)
from sklearn.feature_selection import chi2
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from fslib.analysis.timings import TIMINGS
from fslib.data import expand, load_table
from fslib.evaluation.methods import THESIS_METHODS
from fslib.study.experiment import folds_of
from fslib.study.manifest import hardware, versions
from fslib.study.protocol import PRESETS
from fslib.study.reference import skfeature_order

THESIS = PRESETS["thesis"]
CAP = 10.0  # CPU seconds for skfeature
COLUMNS = ["library", "method", "series", "dataset", *"nmck", "values", "seconds", "finished", "tried"]


def row(library, method, series, dataset, X, y, k, seconds, tried=True):
    """With None for the seconds, the fit was stopped."""
    n_classes = 1 if y.dtype.kind == "f" else len(set(y))
    shape = *X.shape, n_classes, k, X.size
    finished = seconds is not None
    return [library, method, series, dataset, *shape, round(seconds, 6) if finished else CAP, finished, tried]


def tables(series):
    X, y = generated(10_000, 1_000)
    if series == "rows":
        for rows in 50, 100, 200, 400, 1_000, 2_000, 4_000, 10_000:
            yield "", binned(X[:rows]), y[:rows]
    elif series == "columns":
        for columns in 4, 8, 16, 32, 100, 300, 1_000:
            yield "", binned(X[:, :columns]), y
    else:
        for table in sorted(map(load_table, expand("study")), key=lambda table: table.X.size):
            train = folds_of(table, THESIS)[0].split.train
            yield table.key, binned(table.X)[train], table.y[train]


def fit(library, method, X, y, k):
    if library == "skfeature":
        return skfeature_order(method, X, y, k)
    return THESIS.selector(method, len(X), 0).set_params(n_features_to_select=k).fit(X, y)


def capped(call, warm_up, cap):
    """CPU seconds, or None if the call used more than the cap. A child runs it, so that it can be stopped."""

    def child():
        warm_up()  # a new process pays for its first touch of each page
        signal.setitimer(signal.ITIMER_PROF, cap)
        # While that timer runs, the process's clock moves only in ticks. The thread's stays fine.
        seconds.value = timed(call, 0.05, time.thread_time)[0]

    context = multiprocessing.get_context("fork")
    seconds = context.Value("d")
    process = context.Process(target=child)
    process.start()
    process.join()
    if process.exitcode not in (0, -signal.SIGPROF):
        raise RuntimeError(f"{call.args[:2]} failed")
    return None if process.exitcode else seconds.value


def beside_skfeature(series):
    pairs = [(library, method) for library in ("fslib", "skfeature") for method in THESIS_METHODS]
    if series != "datasets":
        pairs.append(("fslib", "auto"))
    X, y = generated(40, 20)
    warm_ups = {pair: partial(fit, *pair, binned(X[:12, :6]), y[:12], 1) for pair in pairs}
    for pair in pairs:
        fit(*pair, binned(X), y, 3)  # import and compile before forking
    stopped_at = {pair: [] for pair in pairs}
    for dataset, X, y in tqdm(list(tables(series)), series):
        k = round(X.shape[1] ** 0.5)
        for pair in pairs:
            # A table is not tried once a smaller one has been stopped.
            tried = not any(len(X) >= rows and X.shape[1] >= columns for rows, columns in stopped_at[pair])
            limit = CAP if pair[0] == "skfeature" else 0  # 0 sets no timer
            seconds = capped(partial(fit, *pair, X, y, k), warm_ups[pair], limit) if tried else None
            if seconds is None:
                stopped_at[pair].append(X.shape)
            yield row(*pair, series, dataset, X, y, k, seconds, tried)


def forward():
    for dataset, table_of in ("regression", straight), ("classification", generated):
        for shape in tqdm(FORWARD_SHAPES, dataset):
            X, y = table_of(*shape)
            for library, seconds in forward_times(X, y).items():
                method = "auto" if library == "fslib" else library
                yield row(library, method, "forward", dataset, X, y, 50, seconds)


def sparse():
    for side in tqdm((12_500, 25_000, 50_000, 100_000), "sparse"):
        X, y = sparse_counts(side, side, side**2 // 1_000, skewed=True)
        yield row("scikit-learn", "chi2", "sparse", "", X, y, 100, timed(partial(chi2, X, y))[0])
        for method in "auto", "cfs", "cmim", "jmi", "mrmr":
            selector_of(method, 12).fit(X[:6_000, :2_000], y[:6_000])  # which compiles
            seconds, _ = timed(partial(selector_of(method, 100).fit, X, y), 0.5)
            yield row("fslib", method, "sparse", "", X, y, 100, seconds)


SERIES = {series: partial(beside_skfeature, series) for series in ("rows", "columns", "datasets")}
SERIES |= {"forward": forward, "sparse": sparse}


def main(wanted):
    earlier = json.loads(TIMINGS.read_bytes())["rows"] if TIMINGS.exists() else []
    rows = [kept for kept in earlier if kept[COLUMNS.index("series")] not in wanted]
    used = versions() | {peer: version(peer) for peer in ("fastcan", "abess")}
    for series in wanted:
        rows += SERIES[series]()
    record = {"hardware": hardware(), "versions": used, "cap": CAP, "columns": COLUMNS, "rows": rows}
    TIMINGS.write_text(json.dumps(record).replace("], [", "],\n[") + "\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or SERIES)
