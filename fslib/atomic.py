"""Write a file whole or not at all, and never over somebody else's."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fslib.errors import InputError, WorkError


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise WorkError(
            f"Could not write {path}: {error.strerror}. What was finished is kept; "
            "put that right and run the same command again."
        ) from error


def not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} would be replaced, and it is not as fslib wrote it. Move it, or use another --out."
    )


def check_replaceable(path: Path, fields: Iterable[str]) -> None:
    """Refuse to replace anything but an earlier JSON file of the same kind, known by its fields."""
    with suppress(OSError, ValueError, AttributeError):
        if not path.exists() or json.loads(path.read_bytes()).keys() >= set(fields):
            return
    raise not_ours(path)
