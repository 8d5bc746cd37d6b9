"""Each takes a table and a seed, and gives a mask of its discoveries at each of the rates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincc
from scipy.stats import false_discovery_control
from sklearn.feature_selection import r_regression

from fslib.selectors.fdr import FDRSelector
from fslib.simulation import RATES
from fslib.simulation.designs import Generated


def _at_each_rate(q_values: np.ndarray) -> np.ndarray:
    return q_values <= np.array(RATES)[:, None]


def _with_covariate(table: Generated) -> np.ndarray:
    return table.X if table.covariate is None else np.column_stack([table.X, table.covariate])


def ours(table: Generated, seed: int) -> np.ndarray:
    adjust = [] if table.covariate is None else [table.X.shape[1]]
    selector = FDRSelector(adjust=adjust).fit(_with_covariate(table), table.y, table.groups)
    return _at_each_rate(selector.q_values_)


def linear(table: Generated, seed: int) -> np.ndarray:
    """The t test of a slope, with Benjamini-Hochberg. The covariate is a line, and a group is its mean."""
    values = np.column_stack([table.y, table.X])
    if table.groups is not None:
        values = pd.DataFrame(values).groupby(table.groups).mean().to_numpy()
    known = np.ones((len(values), 1))
    if table.covariate is not None:
        known = np.column_stack([known, table.covariate])
    residuals = values - known @ np.linalg.lstsq(known, values)[0]
    correlations = r_regression(residuals[:, 1:], residuals[:, 0])
    df = len(values) - known.shape[1] - 1
    return _at_each_rate(false_discovery_control(betaincc(1 / 2, df / 2, correlations**2)))


def stability(table: Generated, seed: int) -> np.ndarray:
    """Integrated path stability selection, at its defaults. The covariate is one more column."""
    from ipss import ipss

    X = _with_covariate(table)
    np.random.seed(seed)  # noqa: NPY002, as it takes no seed of its own
    q_values = pd.Series(dict(ipss(X, table.y)["q_values"]))
    return _at_each_rate(q_values.reindex(range(X.shape[1]), fill_value=1).to_numpy())


def knockoffs(table: Generated, seed: int) -> np.ndarray:
    """Gaussian model-X knockoffs, at hidimstat's defaults. The covariate is one more column."""
    from hidimstat import ModelXKnockoff

    fitted = ModelXKnockoff(random_state=seed)
    fitted.fit_importance(_with_covariate(table), table.y - table.y.mean())
    return np.array([fitted.fdr_selection(rate) for rate in RATES])


class Procedure(NamedTuple):
    label: str
    run: Callable[[Generated, int], np.ndarray]
    package: str
    most_columns: float = np.inf


PROCEDURES = {
    "fdr": Procedure("FDRSelector", ours, "fslib"),
    "linear": Procedure("linear test", linear, "scipy"),
    "ipss": Procedure("stability selection", stability, "ipss"),
    # Its time grows with the cube of the columns.
    "knockoffs": Procedure("knockoffs", knockoffs, "hidimstat", most_columns=2_000),
}
