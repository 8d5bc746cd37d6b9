"""The errors that the command line reports as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The user's mistake. The message names the cause and the remedy."""


class WorkError(RuntimeError):
    """Valid work that could not finish: a dead worker, a full disk, a chapter that raised."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    names = list(valid)
    nearest = get_close_matches(str(name), names, n=3)
    hint = f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
    listed = ", ".join(names[:60]) + (", ..." if len(names) > 60 else "")
    return InputError(f"Unknown {kind} {name!r}.{hint} Valid: {listed}.")
