"""Feature selectors for scikit-learn, and the study that compares them."""

from importlib import import_module
from typing import Any

from fslib import selectors
from fslib.selectors import *  # noqa: F403

__version__ = "0.1.0"

# Loaded on first use, so that importing a selector stays quick.
_LAZY = {
    "MLP": "models.mlp",
    "Protocol": "study.protocol",
    "Run": "study.run",
    "load_run": "study.run",
    "run_study": "study.runner",
    "load_table": "data",
    "Advice": "advice.recommend",
    "recommend": "advice.recommend",
    "guideline": "analysis.guidelines",
}

__all__ = [*selectors.__all__, *_LAZY]  # noqa: PLE0604


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'fslib' has no attribute {name!r}")
    return getattr(import_module(f"fslib.{_LAZY[name]}"), name)
