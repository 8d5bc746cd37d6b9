"""What a report's ``pipeline.py`` imports for a plug-in model. Users keep those files, so it stays."""

from typing import Any

from fslib.evaluation.resolve import resolve_model
from fslib.models.registry import Setup


def build_model(model: Any, task: str, seed: int) -> Any:
    """A new estimator from a model's name or ``module:Name``, completed and seeded as for a fold."""
    return resolve_model(model, task).build[task](Setup(seed))
