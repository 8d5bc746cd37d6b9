"""The models that judge a subset."""

from fslib.models.registry import MODELS, Form, Model, Setup

__all__ = ["MODELS", "Form", "Model", "Setup"]
