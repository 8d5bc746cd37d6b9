"""Released notebooks import this from here."""

from fslib.evaluation.choices import build_classifier

__all__ = ["build_classifier"]
