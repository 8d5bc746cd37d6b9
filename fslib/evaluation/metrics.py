"""Every metric, defined once. They are NumPy here, since scikit-learn's checks cost more than many fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.stats import rankdata

from fslib.data.table import CLASSIFICATION, REGRESSION


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's answers for the test rows."""

    truth: np.ndarray
    predicted: np.ndarray
    class_sizes: np.ndarray  # in the whole table; empty for a quantity
    scores: np.ndarray | None = None  # rows by classes; NaN for a class that the model never saw
    probabilities: bool = False  # whether the scores are
    fit_seconds: float = np.nan
    predict_seconds: float = np.nan

    @property
    def confusion(self) -> np.ndarray:
        return confusion_counts(self.truth, self.predicted, len(self.class_sizes))

    def only_rows(self, rows: np.ndarray) -> "Prediction":
        scores = None if self.scores is None else self.scores[rows]
        return replace(self, truth=self.truth[rows], predicted=self.predicted[rows], scores=scores)


def confusion_counts(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts indexed by ``[true class, predicted class]``."""
    return np.bincount(truth * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def pooled(confusions: Sequence[Any]) -> np.ndarray:
    """The sum of several folds' counts, flat or square, as a square."""
    counts = np.sum(confusions, axis=0)
    return counts.reshape(round(counts.size**0.5), -1)


def accuracy(confusion: np.ndarray) -> float:
    return float(confusion.trace() / confusion.sum())


def balanced_accuracy(confusion: np.ndarray) -> float:
    """The mean recall of the classes that occur."""
    sizes = confusion.sum(axis=1)
    return float(np.mean(confusion.diagonal()[sizes > 0] / sizes[sizes > 0]))


def _one_against_rest(answer: Prediction, classes: Any = slice(None)) -> tuple[np.ndarray, np.ndarray]:
    """Membership and scores, for the classes that the model knows and that split the test rows."""
    member = (answer.truth[:, None] == np.arange(len(answer.class_sizes)))[:, classes]
    scores = np.full(member.shape, np.nan) if answer.scores is None else answer.scores[:, classes]
    defined = member.any(axis=0) & ~member.all(axis=0) & ~np.isnan(scores).all(axis=0)
    return member[:, defined], scores[:, defined]


def _mean(values: Any) -> float:
    return float(np.mean(values)) if len(values) else np.nan


def _roc_auc(answer: Prediction) -> float:
    member, scores = _one_against_rest(answer)
    hits, misses = member.sum(axis=0), (~member).sum(axis=0)
    wins = (rankdata(scores, axis=0) * member).sum(axis=0) - hits * (hits + 1) / 2
    return _mean(wins / (hits * misses))


def _average_precision(answer: Prediction) -> float:
    """Of two classes, that of the rarer; else the mean over classes."""
    sizes = answer.class_sizes
    member, scores = _one_against_rest(
        answer, [int(sizes[1] <= sizes[0])] if len(sizes) == 2 else slice(None)
    )
    flagged = rankdata(-scores, "max", axis=0)  # rows that score at least as high
    hits = rankdata(np.where(member, -scores, np.inf), "max", axis=0)
    return _mean((member * hits / flagged).sum(axis=0) / member.sum(axis=0))


def _log_loss(answer: Prediction) -> float:
    if answer.scores is None or not answer.probabilities:
        return np.nan
    given = np.nan_to_num(answer.scores[np.arange(len(answer.truth)), answer.truth])
    return float(-np.log(np.maximum(given, np.finfo(float).eps)).mean())


def _squared_error(answer: Prediction) -> float:
    return float(np.mean((answer.truth - answer.predicted) ** 2))


def _r2(answer: Prediction) -> float:
    return float(1 - _squared_error(answer) / answer.truth.var()) if np.ptp(answer.truth) else np.nan


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    task: str
    score: Callable[[Prediction], float]  # of one fold; NaN where it is undefined
    sign: int = 1  # -1 where smaller is better
    always_defined: bool = False
    in_target_units: bool = False  # so only its ratios compare across datasets
    steady: bool = False  # whether a few rows can move it only a little, however rare their class
    from_counts: Callable[[np.ndarray], float] | None = None
    pools_counts: bool = False  # where a fold may lack a class; otherwise folds are averaged

    def combine(self, scores: Sequence[float], confusions: Sequence[Any]) -> float:
        """One score from those of the folds."""
        if self.pools_counts and self.from_counts:
            return self.from_counts(pooled(confusions))
        return _mean([score for score in scores if not np.isnan(score)])

    def over(self, folds: Sequence[Prediction]) -> float:
        confusions = [fold.confusion for fold in folds if self.pools_counts]
        return self.combine([self.score(fold) for fold in folds], confusions)


def _counted(name: str, label: str, formula: Callable[[np.ndarray], float], **more: Any) -> Metric:
    def score(answer: Prediction) -> float:
        return formula(answer.confusion)

    return Metric(name, label, CLASSIFICATION, score, always_defined=True, from_counts=formula, **more)


def _error(name: str, label: str, score: Callable[[Prediction], float]) -> Metric:
    return Metric(name, label, REGRESSION, score, sign=-1, always_defined=True, in_target_units=True)


_METRICS = [
    _counted("accuracy", "accuracy", accuracy, steady=True),
    _counted("balanced_accuracy", "balanced accuracy", balanced_accuracy, pools_counts=True),
    Metric("roc_auc", "ROC area", CLASSIFICATION, _roc_auc, steady=True),
    Metric("average_precision", "average precision", CLASSIFICATION, _average_precision),
    Metric("log_loss", "log loss", CLASSIFICATION, _log_loss, sign=-1),
    Metric("r2", "R²", REGRESSION, _r2, steady=True),
    _error("rmse", "RMSE", lambda answer: _squared_error(answer) ** 0.5),
    _error("mae", "MAE", lambda answer: float(np.abs(answer.truth - answer.predicted).mean())),
]
METRICS = {metric.name: metric for metric in _METRICS}
