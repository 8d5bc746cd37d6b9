"""How far a score from cross-validation can be trusted."""

from typing import NamedTuple

import numpy as np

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

    def widened(centre: float, resampled: np.ndarray) -> tuple[float, float]:
        low, high = centre + wider * (np.nanquantile(resampled, [0.025, 0.975]) - centre)
        return float(low), float(high)

    score = metric.over(answers)
    scores, baselines = _bootstrap(table, splits, [answers, baseline], metric, seed)
    difference = widened(score - metric.over(baseline), scores - baselines)
    low, high = widened(score, scores)
    if metric.tosses:
        ends = _wilson(score, metric.tosses(class_sizes(table)))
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
    """Each model's scores on the same resamples: of groups if there are any, else of each class's rows."""
    rng = np.random.default_rng(seed)
    unit = units_of(table)
    strata = strata_of(table) if table.groups is None else np.zeros(unit.max() + 1, np.intp)
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    tested = [unit[split.test] for split in splits]
    scores = np.empty((len(models), _RESAMPLES))
    for resample in range(_RESAMPLES):
        drawn = np.concatenate([units[rng.integers(len(units), size=len(units))] for units in members])
        copies = np.bincount(drawn, minlength=len(strata))
        kept = [np.repeat(np.arange(len(units)), copies[units]) for units in tested]
        for at, answers in enumerate(models):
            folds = [answer.only_rows(rows) for answer, rows in zip(answers, kept, strict=True) if len(rows)]
            scores[at, resample] = metric.over(folds)
    return scores
