"""Released notebooks import this from here."""

from fslib.evaluation.plugins import build_classifier

__all__ = ["build_classifier"]
