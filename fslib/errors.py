"""The errors that the command line reports as a message, without a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """The user's mistake. The message names the cause and the remedy."""


class NotApplicable(InputError):
    """A chapter has nothing to say about what it was given. Its page says so, and the build goes on."""


class WorkError(RuntimeError):
    """Valid work that could not finish: a dead worker, a full disk, a chapter that raised."""


#: What other people's code may raise. A call of sys.exit must not end our work as a success.
FAILURES = (Exception, SystemExit)


def reason(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Report the failure of a method or a model that the user chose."""
    try:
        yield
    except FAILURES as error:
        raise InputError(f"{name} failed on this table, so choose another. {reason(error)}") from error


def listed(names: Sequence[object], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    names = list(valid)
    nearest = get_close_matches(str(name), names, n=3)
    hint = f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
    shown = ", ".join(names[:60]) + (", ..." if len(names) > 60 else "")
    return InputError(f"Unknown {kind} {name!r}.{hint} Valid: {shown}.")
