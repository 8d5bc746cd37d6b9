"""Which of the thesis's methods to use for a table of a given shape."""

import warnings
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from fslib.data.meta import design_cell
from fslib.data.published import load_published
from fslib.errors import InputError, unknown
from fslib.models import MODELS
from fslib.sources import RUNS

ADVISED_METHOD = "jmi"
ADVISED_EXPONENT = 0.9

Rule = dict[tuple[str, str], str]  # (cell, classifier) -> method


class Guideline(NamedTuple):
    published: str | None  # None for a classifier that the thesis did not study
    ours: str
    n_features_to_select: int


@cache
def tested_range() -> dict[str, tuple[float, float]]:
    """The least and the most among the datasets that the rule of thumb was chosen and tested on."""
    shapes = pd.concat(
        pd.read_parquet(RUNS / run / "datasets.parquet") for run in ("corrected", "validation")
    )
    measures = _measures(shapes["n_instances"], shapes["n_features"], shapes["n_classes"])
    return {name: (float(values.min()), float(values.max())) for name, values in measures.items()}


def _measures(rows: Any, columns: Any, classes: Any) -> dict[str, Any]:
    return {"rows": rows, "columns": columns, "classes": classes, "rows for each column": rows / columns}


def guideline(
    n_instances: int, n_features: int, n_classes: int = 2, class_balance: float = 1.0, classifier: str = "lda"
) -> Guideline:
    """The thesis's method for a dataset of this shape (its Tables 5.2 and 5.3), and ours with its size.

    ``n_features`` leaves out the target, and ``class_balance`` is the classes' entropy over its maximum.
    Ours is a rule of thumb among the thesis's eight methods. To measure the size, use ``AutoSelector``.
    It warns of a shape that is unlike every dataset on which the rule was tested.
    """
    if classifier not in MODELS:
        raise unknown("classifier", classifier, MODELS)
    if min(n_instances, n_features, n_classes - 1) < 1 or not 0 <= class_balance <= 1 + 1e-9:
        raise InputError(
            "A dataset has rows, features, two or more classes, and a class balance from 0 to 1."
        )
    shape = _measures(n_instances, n_features, n_classes)
    outside = [
        f"{round(least, 1):,g} to {round(most, 1):,g} {name}"
        for name, (least, most) in tested_range().items()
        if not least <= shape[name] <= most
    ]
    if outside:
        warnings.warn(
            f"This rule of thumb is untested for such a table: ours have {', and '.join(outside)}. See the "
            "chapter Selection today.",
            stacklevel=2,
        )
    cell = design_cell(n_classes, n_features, n_instances, class_balance)
    return Guideline(
        published_rule().get((cell, classifier)), ADVISED_METHOD, round(n_features**ADVISED_EXPONENT)
    )


def published_rule() -> Rule:
    """The thesis's Tables 5.2 and 5.3."""
    rows = load_published("guidelines")
    is_multiclass = (rows["task"] == "multiclass").astype(int)
    digits = pd.concat([is_multiclass, rows[["features", "instances", "class_balance"]]], axis=1)
    cells = digits.astype(str).agg("".join, axis=1)
    return rows["method"].set_axis([cells, rows["classifier"]]).to_dict()
