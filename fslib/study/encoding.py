"""Released notebooks import this from here."""

from fslib.evaluation.encoding import encode

__all__ = ["encode"]
