"""What selection costs, how that grows, and whether training repays it."""

from typing import Any

import numpy as np
import pandas as pd
import pingouin

from fslib.analysis.scores import Scores, need
from fslib.analysis.timings import recorded_timings
from fslib.evaluation.methods import METHODS


def how_it_was_timed() -> dict[str, Any]:
    """The ``hardware`` behind ``fslib.load_timings``, and the ``cap`` on a fit's seconds."""
    return recorded_timings()[1]


def run_timings(scores: Scores, exponent: float) -> pd.DataFrame:
    """A run's selection times at one size, in the form of ``fslib.load_timings``."""
    rows = scores.only(exponent=exponent, classifier=scores.classifiers[0]).table.join(
        scores.datasets.drop(columns="task"), on="dataset"
    )
    training = rows["n_instances"] * (1 - 1 / scores.run.protocol.folds)
    shape = {
        "n": training,
        "m": rows["n_features"],
        "c": rows["n_classes"].clip(lower=1),
        "k": rows["n_selected"],
    }
    return rows[["dataset", "method"]].assign(
        **shape, seconds=rows["select_seconds"].astype(float), finished=True
    )


def operations(timings: pd.DataFrame) -> pd.Series:
    """The count that the thesis's Table 5.1 gives for each row; NaN for a method not in it."""
    n, m, c, k = (timings[name].astype(float) for name in "nmck")
    counts = {name: method.operations(n, m, c, k) for name, method in METHODS.items() if method.operations}
    return pd.Series(
        np.select([timings["method"] == name for name in counts], list(counts.values()), np.nan),
        timings.index,
    )


def power_laws(timings: pd.DataFrame, factors: list[str], alpha: float = 0.05) -> pd.DataFrame:
    """Fit log seconds on the log factors, for each method with enough finished fits.

    A row for each method and factor: the ``exponent``, its interval ``low`` to ``high``, ``r2`` and ``fits``.
    """
    usable = timings.assign(operations=operations(timings))[
        lambda rows: rows["finished"] & (rows["seconds"] > 0)
    ]
    found = []
    for method, rows in usable.dropna(subset=factors).groupby("method", sort=False):
        X = np.log(rows[factors].astype(float))
        if len(rows) > len(factors) + 1 and np.linalg.matrix_rank(X - X.mean(), tol=1e-6) == len(factors):
            fit = pingouin.linear_regression(X, np.log(rows["seconds"]), alpha=alpha).iloc[1:]
            low, high = fit.filter(like="CI").to_numpy().T
            terms = {"factor": factors, "exponent": fit["coef"], "low": low, "high": high, "r2": fit["r2"]}
            found.append(pd.DataFrame({"method": method, **terms, "fits": len(rows)}))
    need(found, "too few datasets of different shapes were timed")
    return pd.concat(found, ignore_index=True)


def payback(scores: Scores, timings: pd.DataFrame, exponent: float) -> pd.DataFrame:
    """For each dataset, method and classifier: whether one selection ``pays`` for itself in one training.

    A fit stopped at the cap counts as not paying; ``unknown`` marks those where the saving exceeds the cap.
    """
    rows = scores.only(exponent=exponent).table.merge(timings, on=["dataset", "method"])
    rows = rows.dropna(subset="fit_seconds")
    need(len(rows), "none of this run's datasets and methods was timed with that library")
    covered = rows["base_fit_seconds"] - rows["fit_seconds"] > rows["seconds"]
    return rows.assign(pays=covered & rows["finished"], unknown=covered & ~rows["finished"])
