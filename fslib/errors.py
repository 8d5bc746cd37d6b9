"""The errors that the command line reports as a message, without a traceback."""

import errno
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches


class InputError(ValueError):
    """The user's mistake. The message names the cause and the remedy."""


class SparseInputError(InputError, TypeError):
    """A sparse table where it cannot be used. For scikit-learn, that is a TypeError."""


class NotApplicable(InputError):
    """A chapter has nothing to say about what it was given. Its page says so, and the build goes on."""


class WorkError(RuntimeError):
    """Valid work that could not finish: a dead worker, a full disk, a chapter that raised."""


#: What other people's code may raise. A call of sys.exit must not end our work as a success.
FAILURES = (Exception, SystemExit)


_ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


@contextmanager
def command_line() -> Iterator[None]:
    """Within this, messages name flags, and not keyword arguments."""
    token = _ON_COMMAND_LINE.set(True)
    try:
        yield
    finally:
        _ON_COMMAND_LINE.reset(token)


def option(name: str, value: object = None) -> str:
    """An option as the user would write it: ``--task regression``, or ``task='regression'``."""
    if not _ON_COMMAND_LINE.get():
        return f"{name}=" if value is None else f"{name}={value!r}"
    flag = "--" + name.replace("_", "-")
    return flag if value is None or value is True else f"{flag} {value}"


def is_full_disk(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def exiting_with_a_message() -> Iterator[None]:
    """End the program with one line, and no traceback: 2 for a user's mistake, and 1 for work that failed."""
    try:
        yield
    except OSError as error:
        if not is_full_disk(error):
            raise
        print(f"Error: {error.strerror}. Make room, and run the same command again.", file=sys.stderr)
        sys.exit(1)
    except (InputError, WorkError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def reason(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Report the failure of a method or a model that the user chose."""
    try:
        yield
    except FAILURES as error:
        raise InputError(f"{name} failed on this table, so choose another. {reason(error)}") from error


def quoted(name: object) -> str:
    """A user's text as it is, on one line. ``repr`` would add backslashes to it."""
    return f"'{' '.join(name.splitlines())}'" if isinstance(name, str) else str(name)


def listed(names: Sequence[object], most: int = 8, shown: Callable[[object], str] = quoted) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    names = list(valid)
    nearest = get_close_matches(str(name), names, n=3)
    hint = f" Did you mean {' or '.join(map(quoted, nearest))}?" if nearest else ""
    shown = ", ".join(names[:60]) + (", ..." if len(names) > 60 else "")
    return InputError(f"Unknown {kind} {quoted(name)}.{hint} Valid: {shown}.")
