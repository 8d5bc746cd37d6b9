"""Write a file whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from fslib.errors import WorkError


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
