"""Meta-features of a dataset (thesis equations 4.4 to 4.6), and its design cell."""

from typing import Any

import numpy as np
from scipy.stats import entropy

from fslib.data.table import Table

# Midway between the bins of the thesis's Table 4.6. Its column counts include the target.
EDGES = {"columns": 17.5, "instances": 891.5, "class_balance": 0.81575}
META = [
    "n_classes", "n_features", "n_instances", "class_balance", "cell", "dimensionality", "class_entropy",
    "feature_correlation", "smallest_class",
]  # fmt: skip
_MAX_CORRELATED = 1000


def class_balance(y: Any) -> float:
    """The entropy of the classes over its largest possible value: 1 when they are of equal size."""
    sizes = np.unique(y, return_counts=True)[1]
    return float(entropy(sizes, base=len(sizes))) if len(sizes) > 1 else 0.0


def feature_correlation(X: np.ndarray, y: np.ndarray) -> float:
    """The mean absolute Pearson correlation of two columns within a class, over all pairs that vary.

    A table of more than a thousand columns is measured on an even sample of them.
    """
    X = X[:, :: -(-X.shape[1] // _MAX_CORRELATED)]
    total = pairs = 0.0
    for label in np.unique(y):
        rows = X[y == label]
        rows = rows[:, np.ptp(rows, axis=0) > 0]
        width = rows.shape[1]
        if width > 1:
            total += np.abs(np.corrcoef(rows, rowvar=False)).sum() - width
            pairs += width * (width - 1)
    return float(total / pairs) if pairs else np.nan


def design_cell(n_classes: int, n_features: int, n_instances: int, balance: float) -> str:
    """The thesis's kind of dataset, as four digits: multiclass, many features, many instances, balanced.

    ``n_features`` leaves out the target, and ``balance`` is the ``class_balance``.
    """
    many = n_features + 1 > EDGES["columns"], n_instances > EDGES["instances"]
    return "".join(str(int(flag)) for flag in (n_classes > 2, *many, balance > EDGES["class_balance"]))


def meta_features(table: Table) -> dict[str, Any]:
    n_instances, n_features = table.X.shape
    n_classes = len(table.classes)
    numeric = [name not in table.categories for name in table.columns]
    within = table.y if n_classes else np.zeros(n_instances)
    of_any = {
        "n_classes": n_classes,
        "n_features": n_features,
        "n_instances": n_instances,
        "dimensionality": n_features / n_instances,
        "feature_correlation": feature_correlation(table.X[:, numeric], within) if any(numeric) else np.nan,
    }
    if not n_classes:
        return of_any
    balance = class_balance(table.y)
    return of_any | {
        "class_balance": balance,
        "cell": design_cell(n_classes, n_features, n_instances, balance),
        "class_entropy": balance * float(np.log2(n_classes)),
        "smallest_class": int(np.bincount(table.y).min()),
    }
