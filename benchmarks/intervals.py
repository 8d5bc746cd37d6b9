"""How often the advice's 95% interval holds the true score: that of the advised model on 20,000 new rows.

python benchmarks/intervals.py [TABLES]    # of each kind; by default 100
"""

import sys
import warnings

import numpy as np
import pandas as pd
from common import report
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline

import fslib

COLUMNS = 6
NEW_ROWS = 20_000
# Each class's rows, or the rows of a regression; how far three columns move with the target; the metric.
KINDS = [
    ((100, 5), 1.7, "balanced_accuracy"),
    ((100, 5), 1.2, "roc_auc"),
    ((30, 30), 0.0, "balanced_accuracy"),
    ((30, 30), 0.8, "balanced_accuracy"),
    ((60,), 0.7, "r2"),
]


def drawn(rng, sizes, shift):
    y = np.repeat([0, 1], sizes) if len(sizes) == 2 else rng.normal(size=sizes)
    return pd.DataFrame(rng.normal(size=(len(y), COLUMNS)) + shift * np.outer(y, np.arange(COLUMNS) < 3)), y


def one_table(sizes, shift, metric, seed):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    X, y = drawn(rng, sizes, shift)
    advice = fslib.recommend(X, y, metric=metric, n_jobs=1)
    model = fslib.EqualClasses(LogisticRegression()) if len(sizes) == 2 else Ridge()
    fitted = make_pipeline(fslib.Preparation(advice.columns), model).fit(X, y)
    truth = get_scorer(metric)(fitted, *drawn(rng, (NEW_ROWS // len(sizes),) * len(sizes), shift))
    return {"too high": advice.interval[0] > truth, "too low": advice.interval[1] < truth}


if __name__ == "__main__":
    tables = int(sys.argv[1]) if sys.argv[1:] else 100
    rows = []
    for sizes, shift, metric in KINDS:
        missed = pd.DataFrame(
            Parallel(-1)(delayed(one_table)(sizes, shift, metric, n) for n in range(tables))
        )
        rows.append({"rows": sizes, "shift": shift, "metric": metric, "held": 1 - missed.mean().sum()})
        rows[-1] |= missed.mean().to_dict()
    report(f"Coverage over {tables} tables of each kind", rows)
