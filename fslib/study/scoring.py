"""Fit a classifier, time it, and measure its predictions."""

from time import thread_time
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier


def confusion_counts(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts indexed by ``[true class, predicted class]``."""
    return np.bincount(truth * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def balanced_accuracy(confusion: np.ndarray) -> float:
    """The mean recall of the classes that occur."""
    sizes = confusion.sum(axis=1)
    return float(np.mean(confusion.diagonal()[sizes > 0] / sizes[sizes > 0]))


def roc_auc(truth: np.ndarray, scores: np.ndarray, classes: np.ndarray) -> float:
    """The mean one-against-rest area, over the classes that both the model and the test rows have."""
    positive = truth[:, None] == classes
    hits, misses = positive.sum(axis=0), (~positive).sum(axis=0)
    wins = (rankdata(scores, axis=0) * positive).sum(axis=0) - hits * (hits + 1) / 2
    defined = hits * misses > 0
    return float(np.mean(wins[defined] / (hits * misses)[defined])) if defined.any() else np.nan


def as_classes(predicted: Any, n_rows: int, n_classes: int) -> np.ndarray:
    """A classifier's answer as class numbers, if it is one for each row."""
    predicted = np.asarray(predicted)
    if predicted.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"predict gave shape {predicted.shape} for {n_rows} rows.")
    if strangers := predicted[~np.isin(predicted, np.arange(n_classes))].tolist():
        raise ValueError(f"predict gave {strangers[0]!r}, and the classes are 0 to {n_classes - 1}.")
    return predicted.astype(np.intp).ravel()


def _class_scores(model: Any, X: np.ndarray) -> np.ndarray | None:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    if hasattr(model, "decision_function"):
        margins = model.decision_function(X)
        return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    return None


def evaluate(
    classifier: Any, X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray, n_classes: int
) -> dict[str, Any]:
    if type(classifier) is MLPClassifier:  # most of a study's cost, and quicker in single precision
        X, X_test = X.astype(np.float32), X_test.astype(np.float32)
    model = clone(classifier)
    start = thread_time()
    model.fit(X, y)
    fitted = thread_time()
    # KNN does all its work here, and its votes give the prediction too.
    scores = model.predict_proba(X_test) if type(model) is KNeighborsClassifier else None
    predicted = model.predict(X_test) if scores is None else model.classes_[scores.argmax(axis=1)]
    done = thread_time()
    scores = _class_scores(model, X_test) if scores is None else scores
    confusion = confusion_counts(y_test, as_classes(predicted, len(y_test), n_classes), n_classes)
    # On constant columns, naive Bayes divides by no variance and still names a class.
    if scores is not None and np.isnan(scores).all() and np.ptp(X, axis=0).any():
        raise ValueError("Every predicted score is NaN.")
    scored = scores is not None and scores.shape[1] == len(getattr(model, "classes_", ()))
    return {
        "accuracy": confusion.trace() / len(y_test),
        "balanced_accuracy": balanced_accuracy(confusion),
        "confusion": confusion.ravel().tolist(),
        "roc_auc": roc_auc(y_test, scores, model.classes_) if scores is not None and scored else np.nan,
        "fit_seconds": fitted - start,
        "predict_seconds": done - fitted,
    }
