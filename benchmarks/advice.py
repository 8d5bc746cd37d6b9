"""The commands on users' tables, each beside a plain script that does less. Exits 1 on a miss.

python benchmarks/advice.py [select] [memory] [wide] [seeds] [report] [boosting]

select and wide compare CPU time, and report and boosting give wall time. wide and seeds need prostate-ge.
"""

import os
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from common import generated, in_turns, report
from pyarrow import csv
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import fslib

PLAIN = """import sys, pandas
from sklearn.feature_selection import f_classif
frame = pandas.read_csv(sys.argv[1])
f_classif(frame.drop(columns="y"), frame["y"])"""
# A child's peak memory starts at its parent's, so a small process stands between.
MEASURED = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def cpu_time():
    """Of this process, and of the children that it has waited for."""
    return sum(os.times()[:4])


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True).stdout


def quickest(*arguments):
    return min(seconds(lambda: python(*arguments)) for _ in range(2))


def written(folder, rows, columns):
    X, y = (
        generated(rows, columns)
        if columns >= 40
        else (np.random.default_rng(0).random((rows, columns)), None)
    )
    cells = {f"x{at}": column.round(6) for at, column in enumerate(X.T)}
    csv.write_csv(pa.table(cells | {"y": X[:, 0] + X[:, 1] > 1 if y is None else y}), folder / "t.csv")
    return folder / "t.csv"


def select(folder):
    file = written(folder, 200_000, 50)
    commands = ("-m", "fslib", "select", file, "--target", "y"), ("-c", PLAIN, file)
    ours, plain = in_turns([partial(python, *command) for command in commands], clock=cpu_time)
    return f"select on 200,000 x 50: {ours:.1f} s, against {plain:.1f}", ours / plain, 1.5


def memory(folder):
    command = sys.executable, "-m", "fslib", "select", written(folder, 1_000_000, 50), "--target", "y"
    return "select on 1,000,000 x 50: peak GB", int(python("-c", MEASURED, *command)) * 1024 / 1e9, 1.5


def wide(_):
    table = fslib.load_table("prostate-ge")
    sizes = {"selectkbest__k": np.geomspace(1, table.X.shape[1], 13).round().astype(int)}
    search = GridSearchCV(make_pipeline(SelectKBest(), LinearDiscriminantAnalysis()), sizes)
    calls = [
        partial(fslib.recommend, table.X, table.y, "lda", n_jobs=1),
        partial(cross_val_score, search, table.X, table.y),
    ]
    with warnings.catch_warnings(action="ignore"):
        ours, plain = in_turns(calls, 3)
        with threadpool_limits(1):  # the plain script's second BLAS thread mostly spins
            [held] = in_turns(calls[1:], 3)
    job = (
        f"recommend on Prostate-GE: {ours:.1f} s, against {plain:.1f}, or {held:.1f} with BLAS on one thread"
    )
    return job, ours / plain, 1.5


def seeds(_):
    table = fslib.load_table("prostate-ge")
    X = table.X[:, np.argsort(-table.X.var(axis=0))[:1000]]
    sizes = [len(fslib.recommend(X, table.y, random_state=seed).columns) for seed in range(10)]
    return f"sizes on 1,000 of its genes: {sizes}; largest over smallest", max(sizes) / min(sizes), 3


def page(folder):
    command = "-m", "fslib", "report", written(folder, 160, 7), "--target", "y", "--out", folder / "report"
    return "report on 160 x 7: seconds", quickest(*command), np.inf


def boosting(_):
    X, y = generated(10_000, 50)
    return (
        "recommend with boosting on 10,000 x 50: minutes",
        seconds(lambda: fslib.recommend(X, y, "boosting")) / 60,
        2.2,
    )


if __name__ == "__main__":
    jobs = {
        "select": select,
        "memory": memory,
        "wide": wide,
        "seeds": seeds,
        "report": page,
        "boosting": boosting,
    }
    with TemporaryDirectory() as scratch:
        results = [jobs[name](Path(scratch)) for name in sys.argv[1:] or jobs]
    report("Advice", [dict(zip(("job", "figure", "at most"), result, strict=True)) for result in results])
    sys.exit(any(figure > target for _, figure, target in results))
