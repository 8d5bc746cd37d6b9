"""Tell a damaged file from one that cannot be read just now, and lose neither."""

import logging
import zlib
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from fslib.errors import InputError, WorkError

log = logging.getLogger("fslib")
T = TypeVar("T")


class Damaged(InputError):
    """A file was read whole, and its bytes make no sense."""


def not_now(path: Path, error: OSError) -> WorkError:
    return WorkError(
        f"Could not read {path}: {error.strerror}. Nothing is lost; put that right and run the same "
        "command again."
    )


def parsed(path: Path, parse: Callable[[bytes], T], remedy: str) -> T:
    try:
        return parse(path.read_bytes())
    except (InputError, MemoryError):
        raise
    except (OSError, EOFError, ValueError, zlib.error, pa.ArrowException) as error:
        # Parsers raise OSError too, but only the system gives it a number.
        if isinstance(error, OSError) and error.errno:
            raise not_now(path, error) from error
        raise Damaged(f"{path} is damaged. {remedy}") from error


def set_aside(path: Path) -> None:
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    aside = path.rename(next(name for name in names if not name.exists()))
    log.warning("%s is damaged, so it is set aside as %s and made again.", path, aside.name)
