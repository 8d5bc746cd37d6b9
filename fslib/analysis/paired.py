"""Tests whose unit is a dataset, or a family of related ones. Each takes a table of those by methods."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fslib.analysis import rank_tests
from fslib.analysis.scores import Scores, need
from fslib.errors import InputError
from fslib.evaluation.methods import CHANCE

_DIGITS = 9  # differences smaller than this are rounding, and tie


def bootstrap_interval(values: Any, alpha: float = 0.05) -> tuple[float, float]:
    """An interval for the mean, from resampled datasets. On few that is too narrow, so it is Student's."""
    values = np.sort(np.asarray(values, dtype=float))
    if len(values) < 2:
        return np.nan, np.nan
    if np.ptp(values) == 0:
        return float(values[0]), float(values[0])
    if len(values) < rank_tests.FEW:
        low, high = stats.ttest_1samp(values, 0).confidence_interval(1 - alpha)
        return float(low), float(high)
    options = {"n_resamples": 5000, "confidence_level": 1 - alpha, "method": "percentile", "rng": 0}
    low, high = stats.bootstrap([values], np.mean, **options).confidence_interval
    return float(low), float(high)


def _wilcoxon(differences: pd.Series, alternative: str = "two-sided") -> float:
    return rank_tests.wilcoxon(differences.round(_DIGITS), alternative)


def _holm(p_values: Any) -> np.ndarray:
    """The smallest of m p-values is multiplied by m, the next by m - 1, and so on. None may then fall."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)
    scaled = raw[order] * np.arange(len(raw), 0, -1)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(scaled)
    return np.minimum(adjusted, 1)


def paired_tests(differences: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """Test each column against zero by Wilcoxon's signed ranks, with Holm's correction over the columns.

    It returns a row for each: the ``mean`` with its interval ``low`` to ``high``, ``median``, ``wins``,
    ``ties``, ``losses``, the adjusted ``p``, and a ``verdict`` of "better", "worse" or "not different".

    Parameters
    ----------
    differences : DataFrame
        A row for each dataset and a column for each method, as ``Scores.by_dataset`` gives.
    alpha : float
        The significance level, and one less the intervals' coverage.
    """
    if differences.isna().any(axis=None):
        raise InputError(
            "The differences have missing values. Drop the datasets that lack a method, with dropna()."
        )
    rounded = differences.round(_DIGITS)
    low, high = zip(*(bootstrap_interval(differences[name], alpha) for name in differences), strict=True)
    table = pd.DataFrame(
        {"mean": differences.mean(), "low": low, "high": high, "median": differences.median()}
    )
    table["wins"] = (rounded > 0).sum()
    table["ties"] = (rounded == 0).sum()
    table["losses"] = (rounded < 0).sum()
    table["p"] = _holm([_wilcoxon(differences[name]) for name in differences])
    upward = (np.sign(rounded) * rounded.abs().where(rounded != 0).rank()).sum() > 0
    table["verdict"] = np.where(table["p"] >= alpha, "not different", np.where(upward, "better", "worse"))
    return table


def against_zero(differences: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """``fslib.paired_tests``, for two or more datasets."""
    need(len(differences) > 1, "it needs at least two datasets")
    return paired_tests(differences, alpha)


def against_random(wide: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """The same for each method's lead over random subsets."""
    need(CHANCE in wide and wide.shape[1] > 1, "the run has no random subsets to compare with")
    return against_zero(wide.drop(columns=CHANCE).sub(wide[CHANCE], axis=0), alpha)


def pairwise(wide: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """``against_zero`` for the first less the second of every pair."""
    need(wide.shape[1] > 1, "it needs at least two methods")
    pairs = {(first, second): wide[first] - wide[second] for first, second in combinations(wide, 2)}
    return against_zero(pd.DataFrame(pairs), alpha)


def equivalence(differences: pd.DataFrame, margin: float, alpha: float = 0.05) -> pd.DataFrame:
    """Two one-sided Wilcoxon tests against -margin and +margin, Holm-adjusted.

    ``harmless``: the typical loss is shown to be under the margin. ``equivalent``: so is the gain.
    """
    need(len(differences) > 1, "it needs at least two datasets")
    above = np.array([_wilcoxon(differences[name] + margin, "greater") for name in differences])
    below = np.array([_wilcoxon(differences[name] - margin, "less") for name in differences])
    table = pd.DataFrame(
        {"p_harmless": _holm(above), "p_equivalent": _holm(np.maximum(above, below))}, differences.columns
    )
    return table.assign(harmless=table["p_harmless"] < alpha, equivalent=table["p_equivalent"] < alpha)


def mean_ranks(wide: pd.DataFrame) -> pd.Series:
    """Each method's mean place on a dataset. 1 is best."""
    return wide.round(_DIGITS).rank(axis=1, ascending=False).mean().sort_values(kind="stable")


def friedman(wide: pd.DataFrame) -> tuple[float, float]:
    """Kendall's W, and the p-value."""
    need(min(wide.shape) > 2, "it needs at least three datasets and three methods")
    rounded = wide.round(_DIGITS)
    need((rounded.nunique(axis=1) > 1).any(), "the methods tie on every dataset")
    return rank_tests.friedman(rounded)


def between_tasks(scores: Scores, alpha: float = 0.05) -> tuple[pd.DataFrame, float]:
    """``against_zero`` for each task's mean over methods, and Mann-Whitney's p between the tasks."""
    need(not scores.is_regression, "it compares binary with multiclass tasks, and this run is a regression")
    values = scores.without_random().by_dataset(pooled=False).mean(axis=1)
    tasks = {task: scores.by_family(of_task) for task, of_task in values.groupby(scores.datasets["task"])}
    need(len(tasks) == 2 and min(map(len, tasks.values())) > 1, "it needs two or more datasets of each task")
    table = pd.concat([against_zero(gains.to_frame(task), alpha) for task, gains in tasks.items()])
    return table, rank_tests.mann_whitney(*(gains.round(_DIGITS) for gains in tasks.values()))
