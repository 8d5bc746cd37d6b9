"""Record the selection times that the runtime chapter shows, in book/runs/timings.json.

    python benchmarks/timings.py [rows] [columns] [datasets]

Both libraries run what the thesis ran, on ten-bin codes, for the square root of the columns: on generated
tables that grow to 10,000 x 1,000, and on the first training fold of each of the study's datasets.
Naming some of those three series records only them again.
"""

import json
import multiprocessing
import signal
import sys
import time
from functools import partial

from common import binned, generated, timed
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


def tables():
    X, y = generated(10_000, 1_000)
    for rows in 50, 100, 200, 400, 1_000, 2_000, 4_000, 10_000:
        yield "rows", "", binned(X[:rows]), y[:rows]
    for columns in 4, 8, 16, 32, 100, 300, 1_000:
        yield "columns", "", binned(X[:, :columns]), y
    for table in sorted(map(load_table, expand("study")), key=lambda table: table.X.size):
        train = folds_of(table, THESIS)[0].split.train
        yield "datasets", table.key, binned(table.X)[train], table.y[train]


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


def main(wanted):
    pairs = [(library, method) for library in ("fslib", "skfeature") for method in THESIS_METHODS]
    X, y = generated(40, 20)
    warm_ups = {pair: partial(fit, *pair, binned(X[:12, :6]), y[:12], 1) for pair in pairs}
    for pair in pairs:
        fit(*pair, binned(X), y, 3)  # import and compile before forking
    earlier = json.loads(TIMINGS.read_bytes())["rows"] if TIMINGS.exists() else []
    rows = [row for row in earlier if row[2] not in wanted]
    too_large = {pair: [] for pair in pairs}
    for series, dataset, X, y in tqdm([table for table in tables() if table[0] in wanted]):
        n, m = X.shape
        k = round(X.shape[1] ** 0.5)
        for pair in pairs:
            # A table is not tried once a smaller one in its series has been stopped.
            if any(
                stopped == series and n >= rows_ and m >= columns
                for stopped, rows_, columns in too_large[pair]
            ):
                seconds = None
                tried = False
            else:
                limit = CAP if pair[0] == "skfeature" else 0  # 0 sets no timer
                seconds = capped(partial(fit, *pair, X, y, k), warm_ups[pair], limit)
                tried = True
            if seconds is None:
                too_large[pair].append((series, n, m))
            shape = n, m, len(set(y)), k
            rows.append(
                [
                    *pair,
                    series,
                    dataset,
                    *shape,
                    CAP if seconds is None else round(seconds, 6),
                    seconds is not None,
                    tried,
                ]
            )
    columns = ["library", "method", "series", "dataset", *"nmck", "seconds", "finished", "tried"]
    record = {"hardware": hardware(), "versions": versions(), "cap": CAP, "columns": columns, "rows": rows}
    TIMINGS.write_text(json.dumps(record).replace("], [", "],\n[") + "\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or ["rows", "columns", "datasets"])
