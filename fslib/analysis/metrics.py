"""Precision, recall and F-measure from a run's confusion counts."""

import numpy as np
import pandas as pd

from fslib.analysis.scores import CELL, Scores, pooled_confusion

MEASURES = ["precision", "recall", "f_measure", "roc_auc"]


def from_confusion(confusion: np.ndarray) -> dict[str, float]:
    """Each measure's plain mean over classes. A class that is never predicted has precision 0."""
    hits, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    return {
        "precision": float(np.mean(hits / np.maximum(predicted, 1))),
        "recall": float(np.mean(hits / actual)),
        "f_measure": float(np.mean(2 * hits / (actual + predicted))),
    }


def measures(scores: Scores) -> pd.DataFrame:
    """A row for each cell of the run, the baseline included. ROC area is the mean over folds."""
    results = scores.run.results[scores.run.results["dataset"].isin(scores.datasets.index)]
    rows = [
        {
            **dict(zip(CELL, key, strict=True)),
            **from_confusion(pooled_confusion(folds)),
            "exponent": folds["exponent"].iloc[0],
            **folds[["roc_auc", "n_selected"]].mean(),
        }
        for key, folds in results[results["classifier"].isin(scores.classifiers)]
        .dropna(subset="accuracy")
        .groupby(CELL)
    ]
    return pd.DataFrame(rows)


def with_f_ceiling(printed: pd.DataFrame) -> pd.DataFrame:
    """A harmonic mean never exceeds the plain mean, class by class, and so under any averaging of classes."""
    ceiling = (printed["precision"] + printed["recall"]) / 2
    return printed.assign(
        ceiling=ceiling, impossible=printed["f_measure"] > ceiling + 0.001
    )  # three decimals
