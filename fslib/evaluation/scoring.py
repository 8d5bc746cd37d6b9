"""Fit a model, time it, and check its answers."""

from time import thread_time
from typing import Any

import numpy as np

from fslib.data import Table
from fslib.evaluation.metrics import Prediction
from fslib.models.weighted import fit_weighted

CLUSTERING_SEEDS = 10


def _one_a_row(predicted: Any, n_rows: int) -> np.ndarray:
    predicted = np.asarray(predicted)
    if predicted.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"predict gave shape {predicted.shape} for {n_rows} rows.")
    return predicted.ravel()


def _as_classes(predicted: np.ndarray, n_classes: int) -> np.ndarray:
    not_classes = predicted[~np.isin(predicted, np.arange(n_classes))].tolist()
    if not_classes:
        raise ValueError(f"predict gave {not_classes[0]!r}, and the classes are 0 to {n_classes - 1}.")
    return predicted.astype(np.intp)


def _class_scores(model: Any, X: Any) -> np.ndarray | None:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    if hasattr(model, "decision_function"):
        margins = model.decision_function(X)
        return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    return None


def _for_every_class(scores: np.ndarray | None, model: Any, n_classes: int) -> np.ndarray | None:
    if scores is None or scores.shape[1] != len(getattr(model, "classes_", ())):
        return None
    every = np.full((len(scores), n_classes), np.nan)
    every[:, model.classes_] = scores
    return every


def _varies(X: Any) -> bool:
    is_sparse = hasattr(X, "nnz")  # importing SciPy here would slow the command line
    return is_sparse or bool(np.ptp(np.asarray(X), axis=0).any())


def _weights(table: Table, rows: np.ndarray) -> np.ndarray | None:
    return None if table.weights is None else table.weights[rows]


def classify(
    model: Any, X: Any, X_test: Any, table: Table, train: np.ndarray, test: np.ndarray, *, votes: bool
) -> Prediction:
    sizes = np.bincount(table.y, minlength=len(table.classes))
    start = thread_time()
    fit_weighted(model, X, table.y[train], _weights(table, train))
    fitted = thread_time()
    shares = getattr(model, "divisors_", None)
    if votes or shares is not None:  # one call gives both
        scores = model.predict_proba(X_test)
        odds = scores if shares is None else scores / shares
        predicted = model.classes_[odds.argmax(axis=1)]
        done = thread_time()
    else:
        predicted = model.predict(X_test)
        done = thread_time()
        scores = _class_scores(model, X_test)
    predicted = _as_classes(_one_a_row(predicted, X_test.shape[0]), len(sizes))
    # On constant columns, naive Bayes divides by no variance and still names a class.
    if scores is not None and np.isnan(scores).all() and _varies(X):
        raise ValueError("Every predicted score is NaN.")
    scores = _for_every_class(scores, model, len(sizes))
    probabilities = hasattr(model, "predict_proba")
    seconds = fitted - start, done - fitted
    return Prediction(table.y[test], predicted, sizes, scores, probabilities, *seconds, _weights(table, test))


def regress(
    model: Any, X: Any, X_test: Any, table: Table, train: np.ndarray, test: np.ndarray, **_: bool
) -> Prediction:
    start = thread_time()
    fit_weighted(model, X, table.y[train], _weights(table, train))
    fitted = thread_time()
    predicted = model.predict(X_test)
    done = thread_time()
    predicted = _one_a_row(predicted, X_test.shape[0]).astype(float)
    if not np.isfinite(predicted).all():
        raise ValueError("predict gave NaN or an infinity.")
    seconds = fitted - start, done - fitted
    return Prediction(table.y[test], predicted, np.empty(0), None, False, *seconds, _weights(table, test))


def cluster(
    model: Any, X: Any, X_test: Any, table: Table, train: np.ndarray, test: np.ndarray, **_: bool
) -> Prediction:
    """Cluster the training rows, with each of several seeds. Labels fit nothing, so no row need be held out.

    The clusterer is told the number of classes, and nothing else about them.
    """
    settings = model.get_params()
    names = [name for name in ("n_clusters", "n_components") if name in settings]
    model.set_params(**dict.fromkeys(names[:1], len(table.classes)))
    first_seed = settings.get("random_state")
    found = []
    start = thread_time()
    for repeat in range(CLUSTERING_SEEDS if isinstance(first_seed, int) else 1):
        if repeat:
            model.set_params(random_state=first_seed + repeat)
        found.append(_one_a_row(model.fit_predict(X), X.shape[0]))
    seconds = (thread_time() - start) / len(found)
    return Prediction(table.y[train], np.array(found), np.bincount(table.y), None, False, seconds)
