"""Every metric, defined once. Most are NumPy here, since scikit-learn's checks cost more than many fits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from fslib.task_names import CLASSIFICATION, REGRESSION, UNSUPERVISED


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's answers for the test rows."""

    truth: np.ndarray
    predicted: np.ndarray  # for a clusterer, seeds by rows
    class_sizes: np.ndarray  # in the whole table; empty for a regression target
    scores: np.ndarray | None = None  # rows by classes; NaN for a class that the model never saw
    probabilities: bool = False  # whether the scores are
    fit_seconds: float = np.nan
    predict_seconds: float = np.nan
    weights: np.ndarray | None = None  # of the rows

    @property
    def row_weights(self) -> np.ndarray:
        return np.ones(len(self.truth)) if self.weights is None else self.weights

    def mean(self, by_row: np.ndarray) -> float:
        return float(np.average(by_row, weights=self.weights))

    @property
    def confusion(self) -> np.ndarray:
        return confusion_counts(self.truth, self.predicted, len(self.class_sizes), self.weights)

    @property
    def tally(self) -> np.ndarray:
        """What folds are pooled from: the counts, flat; or the rows, their mean and variance, and the MSE."""
        if self.predicted.ndim > 1:  # clusters are not pooled
            return np.empty(0)
        if len(self.class_sizes):
            return self.confusion.ravel()
        centre = self.mean(self.truth)
        variance = self.mean((self.truth - centre) ** 2)
        error = self.mean((self.truth - self.predicted) ** 2)
        return np.array([self.row_weights.sum(), centre, variance, error])

    def only_rows(self, rows: np.ndarray) -> "Prediction":
        scores = None if self.scores is None else self.scores[rows]
        weights = None if self.weights is None else self.weights[rows]
        return replace(
            self, truth=self.truth[rows], predicted=self.predicted[rows], scores=scores, weights=weights
        )


def confusion_counts(
    truth: np.ndarray, predicted: np.ndarray, n_classes: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Counts indexed by ``[true class, predicted class]``."""
    return np.bincount(truth * n_classes + predicted, weights, minlength=n_classes**2).reshape(
        n_classes, n_classes
    )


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


def _one_against_rest(
    answer: Prediction, classes: Any = slice(None)
) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    """Membership and scores, for the classes that the model knows and that split the test rows."""
    member = (answer.truth[:, None] == np.arange(len(answer.class_sizes)))[:, classes]
    scores = np.full(member.shape, np.nan) if answer.scores is None else answer.scores[:, classes]
    defined = member.any(axis=0) & ~member.all(axis=0) & ~np.isnan(scores).all(axis=0)
    if np.isnan(scores[:, defined]).any():
        return []
    return zip(member.T[defined], scores.T[defined], strict=True)


def _mean(values: Any) -> float:
    return float(np.mean(values)) if len(values) else np.nan


def _at_least(values: np.ndarray, weights: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """For each limit, the weight of the values that reach it."""
    order = np.argsort(values)
    from_the_top = np.append(weights[order[::-1]].cumsum()[::-1], 0)
    return from_the_top[np.searchsorted(values[order], limits)]


def _roc_auc(answer: Prediction) -> float:
    def area(member: np.ndarray, scores: np.ndarray) -> float:
        hits = scores[member]
        misses = scores[~member]
        of_hits = answer.row_weights[member]
        of_misses = answer.row_weights[~member]
        # Ties count on both sides, and cancel.
        lead = _at_least(hits, of_hits, misses) @ of_misses - _at_least(misses, of_misses, hits) @ of_hits
        return 0.5 + lead / (2 * of_hits.sum() * of_misses.sum())

    return _mean([area(member, scores) for member, scores in _one_against_rest(answer)])


def _average_precision(answer: Prediction) -> float:
    """Of two classes, that of the rarer; else the mean over classes."""

    weights = answer.row_weights

    def precision(member: np.ndarray, scores: np.ndarray) -> float:
        hits = scores[member]
        precisions = _at_least(hits, weights[member], hits) / _at_least(scores, weights, hits)
        return float(np.average(precisions, weights=weights[member]))

    sizes = answer.class_sizes
    judged = _one_against_rest(answer, [int(sizes[1] <= sizes[0])] if len(sizes) == 2 else slice(None))
    return _mean([precision(member, scores) for member, scores in judged])


def _log_loss(answer: Prediction) -> float:
    if answer.scores is None or not answer.probabilities:
        return np.nan
    given = np.nan_to_num(answer.scores[np.arange(len(answer.truth)), answer.truth])
    return answer.mean(-np.log(np.maximum(given, np.finfo(float).eps)))


def _r2(tallies: Sequence[Any]) -> float:
    rows, means, variances, errors = np.transpose(np.asarray(tallies))
    centre = np.average(means, weights=rows)
    spread = rows @ (variances + (means - centre) ** 2)
    varies = spread > rows.sum() * (1e-14 * centre) ** 2  # by more than rounding
    return float(1 - rows @ errors / spread) if varies else np.nan


def _mean_over_seeds(name: str) -> Callable[[Prediction], float]:
    def score(answer: Prediction) -> float:
        agreement = resolve_name(f"sklearn.metrics.{name}")  # late, as it is slow to import
        return _mean([agreement(answer.truth, clusters) for clusters in answer.predicted])

    return score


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
    from_tallies: Callable[[Sequence[Any]], float] | None = None
    pools: bool = False  # where a small fold misleads; otherwise folds are averaged
    equal_classes: bool = False  # whether a model's decisions should count the classes equally
    # From the classes' sizes: the number of tosses whose share of heads is as uncertain as this score.
    tosses: Callable[[np.ndarray], float] | None = None

    def combine(
        self, scores: Sequence[float], tallies: Sequence[Any], weights: Sequence[float] | None = None
    ) -> float:
        """One score from those of the folds."""
        if self.pools and self.from_tallies:
            return self.from_tallies(tallies)
        is_defined = ~np.isnan(scores)
        if not is_defined.any():
            return np.nan
        shares = None if weights is None else np.compress(is_defined, weights)
        return float(np.average(np.compress(is_defined, scores), weights=shares))

    def over(self, folds: Sequence[Prediction]) -> float:
        """Where folds are averaged, each counts by the mean weight of its rows."""
        if self.pools:
            return self.combine([], [fold.tally for fold in folds])
        return self.combine(
            [self.score(fold) for fold in folds], [], [fold.row_weights.mean() for fold in folds]
        )

    def error(self, folds: Sequence[Prediction]) -> float:
        """The standard error of ``over``, by the jackknife. For a mean of folds it is the usual one."""
        defined = [fold for fold in folds if self.pools or not np.isnan(self.score(fold))]
        if len(defined) < 2:
            return np.nan
        tallies = [fold.tally for fold in defined]
        scores = [self.score(fold) for fold in defined]
        weights = [fold.row_weights.mean() for fold in defined]
        without = [
            self.combine(_all_but(at, scores), _all_but(at, tallies), _all_but(at, weights))
            for at in range(len(defined))
        ]
        return float(np.sqrt((len(without) - 1) * np.var(without)))


def _all_but(at: int, values: list[Any]) -> list[Any]:
    return values[:at] + values[at + 1 :]


def _tallied(
    name: str, label: str, task: str, formula: Callable[[Sequence[Any]], float], **more: Any
) -> Metric:
    return Metric(name, label, task, lambda answer: formula([answer.tally]), from_tallies=formula, **more)


def _counted(name: str, label: str, formula: Callable[[np.ndarray], float], **more: Any) -> Metric:
    return _tallied(
        name, label, CLASSIFICATION, lambda tallies: formula(pooled(tallies)), always_defined=True, **more
    )


def balanced_size(sizes: np.ndarray) -> float:
    """The rows of a balanced table that would measure the mean recall as well."""
    return float(len(sizes) ** 2 / np.sum(1 / sizes))


def _rare_size(sizes: np.ndarray) -> float:
    return float(sizes.min()) if len(sizes) == 2 else balanced_size(sizes)


_AN_ERROR: dict[str, Any] = {"sign": -1, "always_defined": True, "in_target_units": True}
_METRICS = [
    _counted("accuracy", "accuracy", accuracy, steady=True, tosses=np.sum),
    _counted(
        "balanced_accuracy",
        "balanced accuracy",
        balanced_accuracy,
        pools=True,
        equal_classes=True,
        tosses=balanced_size,
    ),
    Metric("roc_auc", "ROC area", CLASSIFICATION, _roc_auc, steady=True, tosses=balanced_size),
    Metric("average_precision", "average precision", CLASSIFICATION, _average_precision, tosses=_rare_size),
    Metric("log_loss", "log loss", CLASSIFICATION, _log_loss, sign=-1),
    _tallied("r2", "R²", REGRESSION, _r2, steady=True, pools=True),
    _tallied(
        "rmse", "RMSE", REGRESSION, lambda moments: float(np.mean(moments, axis=0)[-1] ** 0.5), **_AN_ERROR
    ),
    Metric(
        "mae",
        "MAE",
        REGRESSION,
        lambda answer: answer.mean(np.abs(answer.truth - answer.predicted)),
        **_AN_ERROR,
    ),
    Metric("nmi", "NMI", UNSUPERVISED, _mean_over_seeds("normalized_mutual_info_score"), always_defined=True),
    Metric("ari", "ARI", UNSUPERVISED, _mean_over_seeds("adjusted_rand_score"), always_defined=True),
]
METRICS = {metric.name: metric for metric in _METRICS}
