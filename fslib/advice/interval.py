"""How far a score from cross-validation can be trusted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from fslib.advice.dependence import class_sizes
from fslib.data import Table
from fslib.evaluation.metrics import Metric, Prediction
from fslib.evaluation.resampling import units_of
from fslib.evaluation.splits import Split
from fslib.evaluation.tasks import strata_of

# Folds share their training rows, so their errors are correlated, and the usual intervals are too narrow.
# benchmarks/intervals.py measures how often the widened ones hold.
_WIDER = 1.25
_RESAMPLES = 1000
_FEW_ROWS = 25  # a regression target's errors are skewed, so over n rows the factor grows by this over n


class Intervals(NamedTuple):
    score: tuple[float, float]
    difference: tuple[float, float]  # the score less the baseline's, on the same rows


def n_tested_units(table: Table, splits: list[Split]) -> int:
    """Periods, groups or rows."""
    return len(np.unique(units_of(table)[np.any([split.test for split in splits], axis=0)]))


def intervals(
    table: Table,
    splits: list[Split],
    answers: list[Prediction],
    baseline: list[Prediction],
    metric: Metric,
    seed: int,
) -> Intervals:
    """At 95%, by the bootstrap. The score's extends to Wilson's where that reaches further.

    A bootstrap only resamples the errors that were seen, so five rows without one would look certain.
    """
    wider = _WIDER + (0 if table.classes else _FEW_ROWS / len(table.y))
    n_units = n_tested_units(table, splits)
    if n_units == 1:  # every resample would be the same, so its rows must do
        table = replace(table, groups=None, time=None)
    elif table.groups is not None or table.time is not None:  # a bootstrap of a few varies too little
        wider *= stdtrit(n_units - 1, 0.975) / 1.96 * np.sqrt(n_units / (n_units - 1))

    def widened(centre: float, resampled: np.ndarray) -> tuple[float, float]:
        low, high = centre + wider * (np.nanquantile(resampled, [0.025, 0.975]) - centre)
        return float(low), float(high)

    score = metric.over(answers)
    scores, baselines = _bootstrap(table, splits, [answers, baseline], metric, seed)
    difference = widened(score - metric.over(baseline), scores - baselines)
    low, high = widened(score, scores)
    if metric.tosses:
        is_tested = np.any([split.test for split in splits], axis=0)
        ends = _wilson(score, metric.tosses(class_sizes(table.only_rows(is_tested))))
        return Intervals((float(max(min(low, ends[0]), 0)), float(min(max(high, ends[1]), 1))), difference)
    return Intervals((max(low, 0.0), high) if metric.sign < 0 else (low, min(high, 1.0)), difference)


def _wilson(share: float, tosses: float) -> tuple[float, float]:
    pull = (1.96 * _WIDER) ** 2 / tosses
    centre = share + pull / 2
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)


def _bootstrap(
    table: Table, splits: list[Split], models: list[list[Prediction]], metric: Metric, seed: int
) -> np.ndarray:
    """Each model's scores on the same resamples: of periods or groups if there are any, else of rows."""
    rng = np.random.default_rng(seed)
    unit = units_of(table)
    are_rows = table.groups is None and table.time is None
    strata = strata_of(table) if are_rows else np.zeros(unit.max() + 1, np.intp)
    tested = [unit[split.test] for split in splits]
    ever_tested = np.unique(np.concatenate(tested))
    members = [ever_tested[strata[ever_tested] == stratum] for stratum in np.unique(strata[ever_tested])]
    scores = np.empty((len(models), _RESAMPLES))
    for resample in range(_RESAMPLES):
        drawn = np.concatenate([units[rng.integers(len(units), size=len(units))] for units in members])
        copies = np.bincount(drawn, minlength=len(strata))
        kept = [np.repeat(np.arange(len(units)), copies[units]) for units in tested]
        for at, answers in enumerate(models):
            folds = [answer.only_rows(rows) for answer, rows in zip(answers, kept, strict=True) if len(rows)]
            scores[at, resample] = metric.over(folds)
    return scores
