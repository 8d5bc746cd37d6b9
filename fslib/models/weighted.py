"""Fit any model with sample weights."""

from inspect import Parameter, signature
from typing import Any

import numpy as np


def takes_weights(model: Any) -> bool:
    if hasattr(model, "steps"):
        return takes_weights(model[-1])
    parameters = signature(model.fit).parameters.values()
    return any(given.name == "sample_weight" or given.kind is Parameter.VAR_KEYWORD for given in parameters)


def fit_weighted(model: Any, X: Any, y: Any, weights: np.ndarray | None) -> Any:
    """A pipeline's last step gets them, so its steps need no metadata requests."""
    if weights is None:
        return model.fit(X, y)
    if not hasattr(model, "steps"):
        return model.fit(X, y, sample_weight=weights)
    from sklearn import config_context  # the command line checks names without it

    with config_context(enable_metadata_routing=False):
        return model.fit(X, y, **{_argument(model): weights})


def _argument(model: Any) -> str:
    if not hasattr(model, "steps"):
        return "sample_weight"
    name, last = model.steps[-1]
    return f"{name}__{_argument(last)}"
