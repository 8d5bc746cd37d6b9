"""How far a score from cross-validation can be trusted."""

import numpy as np
from scipy.stats import bootstrap

from fslib.data import Table
from fslib.evaluation.metrics import Metric, Prediction
from fslib.evaluation.tasks import strata_of


def interval(
    table: Table, fold: np.ndarray, answers: list[Prediction], metric: Metric, seed: int
) -> tuple[float, float]:
    """A 95% bootstrap interval over groups if there are any, and else over the rows of each class."""
    rows, tests = np.arange(len(fold)), [np.flatnonzero(fold == number) for number in np.unique(fold)]
    if table.groups is None:
        unit, strata = rows, strata_of(table)
    else:
        unit = np.unique(table.groups, return_inverse=True)[1]
        strata = np.zeros(unit.max() + 1, np.intp)
    samples = [np.flatnonzero(strata == each) for each in np.unique(strata)]

    def score(*drawn: np.ndarray) -> float:
        copies = np.ones(len(strata), np.intp)  # a class of one row is always there
        copies[np.concatenate(varied)] = 0
        copies += np.bincount(np.concatenate(drawn), minlength=len(strata))
        kept = [np.repeat(np.arange(len(test)), copies[unit[test]]) for test in tests]
        return metric.over(
            [answer.only_rows(each) for answer, each in zip(answers, kept, strict=True) if len(each)]
        )

    varied = [sample for sample in samples if len(sample) > 1]
    found = bootstrap(
        varied, score, n_resamples=1000, batch=50, vectorized=False, method="percentile", rng=seed
    )
    low, high = np.nanquantile(found.bootstrap_distribution, [0.025, 0.975])
    return float(low), float(high)
