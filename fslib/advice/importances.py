"""How much a fitted model relies on each of the table's columns."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.pipeline import Pipeline
from sklearn.utils.sparsefuncs import mean_variance_axis

from fslib.evaluation.fold import Fitted
from fslib.evaluation.model_rankers import weights_of
from fslib.models.equal_classes import EqualClasses


def importances_of(fitted: Fitted, columns: list[int], width: int) -> np.ndarray | None:
    """A share for each of the table's columns, of which it saw these. None if the model does not say."""
    model = _innermost(fitted.estimator, len(fitted.source))
    weights = weights_of(model)
    if weights is None or len(weights) != len(fitted.source):
        return None
    if hasattr(
        model, "coef_"
    ):  # the variance that it adds, since a rare level's large coefficient does little
        variances = mean_variance_axis(fitted.X, 0)[1] if issparse(fitted.X) else fitted.X.var(axis=0)
        weights = weights**2 * variances
    totals = np.bincount(np.array(columns)[fitted.source], np.nan_to_num(weights), width)
    return totals / (totals.sum() or 1)


def _innermost(model: Any, width: int) -> Any:
    """What is inside wrappers, searches and pipelines, as long as it sees the same columns."""
    if isinstance(model, EqualClasses):
        return _innermost(model.estimator_, width)
    if hasattr(model, "best_estimator_"):
        return _innermost(model.best_estimator_, width)
    if isinstance(model, Pipeline) and all(_keeps_columns(step, width) for _, step in model.steps[:-1]):
        return _innermost(model[-1], width)
    return model


def _keeps_columns(step: Any, width: int) -> bool:
    """A step that mixes, drops or reorders the columns shows that in their names."""
    if step in (None, "passthrough"):
        return True
    names = [f"x{column}" for column in range(width)]
    try:
        return list(step.get_feature_names_out(names)) == names
    except (AttributeError, ValueError):
        return False
