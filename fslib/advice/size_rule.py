"""From the trials of repeated folds to one method, one size, and the columns that they pick steadily."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from fslib.advice.candidates import Choice, Trial
from fslib.errors import InputError
from fslib.evaluation.metrics import Metric

_WIDTHS = np.linspace(0.5, 1.5, 11)  # in standard errors


class Decision(NamedTuple):
    choice: Choice
    columns: list[int]
    curves: pd.DataFrame
    picks: list[list[int]]  # the choice's, in each fold


def decide(repeats: list[list[Trial]], metric: Metric) -> Decision:
    curves = _curves(repeats, metric)
    at = _simplest(curves, metric.sign)
    picks = [trial.picks[curves.index[at]] for trials in repeats for trial in trials]
    return Decision(curves.index[at], steadiest(picks)[: curves["size"].iloc[at]], curves, picks)


def steadiest(picks: list[list[int]]) -> list[int]:
    """Columns by how many folds pick them, and then by how early."""
    places = defaultdict(list)
    for picked in picks:
        for place, column in enumerate(picked):
            places[column].append(place)
    return sorted(places, key=lambda column: (-len(places[column]), sum(places[column]), column))


def _curves(repeats: list[list[Trial]], metric: Metric) -> pd.DataFrame:
    """A row for each choice that always worked. Its size is the mean number of columns that it kept.

    Repeats steady a score, but bring no new rows. So its error is that of one repeat.
    """
    every = [trial for trials in repeats for trial in trials]
    rows = {}
    always_worked = [choice for choice in every[0].answers if all(choice in trial.answers for trial in every)]
    for choice in always_worked:
        answers = [[trial.answers[choice] for trial in trials] for trials in repeats]
        size = round(np.mean([len(trial.picks[choice]) for trial in every]))
        score, error = np.mean([(metric.over(folds), metric.error(folds)) for folds in answers], axis=0)
        rows[choice] = choice[0], size, score, np.nan_to_num(error)
    if not rows:
        causes = [why for trial in every for why in trial.failures.values()]
        raise InputError(f"No subset within max_features could be scored. {''.join(causes[:1])}".strip())
    curves = pd.DataFrame(
        rows.values(), pd.Index(rows, tupleize_cols=False), ["method", "size", "score", "error"]
    )
    if curves["score"].isna().all():
        raise InputError(
            f"No fold has a {metric.label}: the model lacks the scores that it needs, or the folds are too "
            "small. Use another metric or model."
        )
    return curves


def band(curves: pd.DataFrame, sign: int) -> tuple[float, float]:
    """The best score, and the standard error there: the median over the points near it, as each is noisy."""
    merit = sign * curves["score"]
    best = curves.loc[merit.idxmax()]
    return best["score"], curves["error"][merit >= merit.max() - 4 * best["error"]].median()


def _simplest(curves: pd.DataFrame, sign: int) -> int:
    curves = curves.reset_index(drop=True)
    best, error = band(curves, sign)
    rows = curves.assign(loss=sign * (best - curves["score"]) - 1e-12 * abs(best)).sort_values(
        "loss", kind="stable"
    )
    # On a flat curve a hair decides which size first reaches the band. So the band's width is varied.
    centre = np.mean([np.log(rows["size"][rows["loss"] <= width * error].min()) for width in _WIDTHS])
    return (np.log(rows["size"][rows["loss"] <= error]) - centre).abs().idxmin()


def one_standard_error(curves: pd.DataFrame, sign: int = 1) -> Choice:
    """About the smallest size within one standard error of the best score, and the best method there.

    ``sign`` is -1 where a smaller score is better.
    """
    choice = curves.iloc[_simplest(curves, sign)]
    return choice["method"], int(choice["size"])
