"""Precision, recall and F-measure from a run's confusion counts."""

import numpy as np
import pandas as pd

from fslib.analysis.scores import CELL, Scores, pooled_confusion

MEASURES = ["precision", "recall", "f_measure", "roc_auc"]


def from_confusion(confusion: np.ndarray) -> dict[str, float]:
    """Each measure's plain mean over classes. A class that is never predicted has precision 0."""
    hits = confusion.diagonal()
    actual = confusion.sum(axis=1)
    predicted = confusion.sum(axis=0)
    return {
        "precision": float(np.mean(hits / np.maximum(predicted, 1))),
        "recall": float(np.mean(hits / actual)),
        "f_measure": float(np.mean(2 * hits / (actual + predicted))),
    }


def by_cell(scores: Scores) -> pd.DataFrame:
    """A row for each cell of the run, the baseline included. ROC area is the mean over folds."""
    results = scores.run.results[scores.run.results["dataset"].isin(scores.datasets.index)]
    results = results[results["classifier"].isin(scores.classifiers)].dropna(subset="accuracy")
    rows = []
    for cell, folds in results.groupby(CELL):
        row = dict(zip(CELL, cell, strict=True)) | from_confusion(pooled_confusion(folds))
        row["exponent"] = folds["exponent"].iloc[0]
        row |= folds[["roc_auc", "n_selected"]].mean().to_dict()
        rows.append(row)
    return pd.DataFrame(rows)


def with_f_ceiling(printed: pd.DataFrame) -> pd.DataFrame:
    """A harmonic mean never exceeds the plain mean, class by class, and so under any averaging of classes."""
    ceiling = (printed["precision"] + printed["recall"]) / 2
    rounding = 0.001  # the paper prints three decimals
    return printed.assign(ceiling=ceiling, impossible=printed["f_measure"] > ceiling + rounding)
