"""The one rule for a subset's size, given what cross-validation measured.

A subset must score within the tolerance of all columns, with every model. A score such as accuracy moves in
steps of one row, so some poor subsets pass by luck. And where useless columns hurt the model, all columns
are too low a mark. So its squared error must also be within the tolerance of the least among those that pass.
The smallest such subset is chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fslib.advice.splitting import TooFewRows
from fslib.data import Table
from fslib.errors import InputError
from fslib.evaluation.metrics import Metric, Prediction
from fslib.evaluation.tasks import task_of
from fslib.task_names import CLASSIFICATION

CURVE_COLUMNS = ["method", "size", "model", "score", "error", "difference", "squared_error", "chosen"]
_ROUNDING = 1e-12


class Point(NamedTuple):
    """One order at one size."""

    method: str
    asked: int  # a plug-in may keep another number
    picks: list[list[int]]  # in each fold
    answers: dict[str, list[Prediction]]  # by model, in each fold

    @property
    def size(self) -> int:
        return round(np.mean([len(picks) for picks in self.picks]))


def squared_error(folds: Sequence[Prediction]) -> float:
    """For numbers, as a share of their variance. For classes it is the Brier score, from 0 to 1."""
    weights = np.concatenate([fold.row_weights for fold in folds])
    error = np.average(np.concatenate([_squared_errors(fold) for fold in folds]), weights=weights)
    if len(folds[0].class_sizes):
        return float(error)
    truth = np.concatenate([fold.truth for fold in folds])
    variance = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
    return float(error / (variance or 1))


def _squared_errors(fold: Prediction) -> np.ndarray:
    if not len(fold.class_sizes):
        return (fold.truth - fold.predicted) ** 2
    one_hot = np.eye(len(fold.class_sizes))
    has_chances = fold.probabilities and fold.scores is not None
    chances = np.nan_to_num(np.asarray(fold.scores)) if has_chances else one_hot[fold.predicted]
    return ((chances - one_hot[fold.truth]) ** 2).sum(axis=1) / 2


@dataclass(frozen=True)
class SizeRule:
    metric: Metric
    tolerance: float

    def worst_allowed(self, with_all_columns: float) -> float:
        slack = self.tolerance * (with_all_columns if self.metric.in_target_units else 1)
        return with_all_columns - self.metric.sign * slack

    def is_within_tolerance(self, answers: list[Prediction], with_all_columns: list[Prediction]) -> bool:
        worst = self.worst_allowed(self.metric.over(with_all_columns))
        return self.metric.sign * (self.metric.over(answers) - worst) >= -_ROUNDING * abs(worst)

    def choose(self, points: list[Point], everything: Point) -> Point:
        """If a limit on the size lets none pass, the one with the least squared error."""
        passing = [point for point in points if self._passes(point, everything)]
        errors = [self._squared_error(point) for point in passing or points]
        if not passing:
            return points[int(np.argmin(errors))]
        # An error in the target's units has its tolerance as a share, and this is its square.
        least = min(errors)
        most = self.worst_allowed(least**0.5) ** 2 if self.metric.in_target_units else least + self.tolerance
        close = [at for at, error in enumerate(errors) if error <= most + _ROUNDING]
        return passing[min(close, key=lambda at: (passing[at].size, errors[at]))]

    def curve(self, points: list[Point], everything: Point, chosen: Point) -> pd.DataFrame:
        rows = []
        for point in points:
            for model, answers in point.answers.items():
                score = self.metric.over(answers)
                difference = score - self.metric.over(everything.answers[model])
                measured = score, self.metric.error(answers), difference, squared_error(answers)
                rows.append((point.method, point.size, model, *measured, point is chosen))
        curve = pd.DataFrame(rows, columns=CURVE_COLUMNS).sort_values(
            "chosen", ascending=False, kind="stable"
        )
        # A plug-in that takes no size gives one subset again and again.
        return curve.drop_duplicates(["method", "size", "model"]).sort_index().reset_index(drop=True)

    def check_defined(self, point: Point) -> None:
        for answers in point.answers.values():
            if not np.isnan(self.metric.over(answers)):
                continue
            start = f"No fold has a {self.metric.label}"
            if self.metric.task == CLASSIFICATION and not answers[0].probabilities:
                raise InputError(
                    f"{start}: the model lacks the scores that it needs. Use another metric or model."
                )
            raise TooFewRows(f"{start}: the splits leave too few rows whose targets differ.")

    def _passes(self, point: Point, everything: Point) -> bool:
        return all(
            model in point.answers and self.is_within_tolerance(point.answers[model], with_all_columns)
            for model, with_all_columns in everything.answers.items()
        )

    def _squared_error(self, point: Point) -> float:
        return float(np.mean([squared_error(answers) for answers in point.answers.values()]))


def size_rule_for(table: Table, metric: str | None, tolerance: Any) -> SizeRule:
    if isinstance(tolerance, bool) or not (isinstance(tolerance, Real) and 0 <= float(tolerance) < np.inf):
        raise InputError(f"The tolerance must be a number from 0 up; got {tolerance!r}.")
    return SizeRule(task_of(table).metric(metric), float(tolerance))
