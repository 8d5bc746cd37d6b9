"""Short hashes that change when a file, a run, a plug-in or fslib does."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from fslib.errors import InputError
from fslib.sources import PACKAGE


def digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def of_files(paths: Iterable[Path]) -> str:
    def content(path: Path) -> str:
        with suppress(OSError), path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return "unreadable"

    return digest([(path.name, content(path)) for path in sorted(paths)])


@cache
def of_fslib() -> str:
    return of_files(
        path
        for path in PACKAGE.rglob("*.*")
        if not {"__pycache__", "_sources"} & set(path.relative_to(PACKAGE).parts)
    )


def of_name(name: str) -> str:
    """Of what it names: a file, a plug-in, or a run with the files and plug-ins behind it."""
    path = Path(name).expanduser()
    with suppress(OSError, ValueError, KeyError):  # whoever reads it will report that
        if path.is_file():
            return digest(path.resolve(), of_files([path]))
        if (path / "manifest.json").is_file():
            manifest = json.loads((path / "manifest.json").read_bytes())
            behind = [*manifest["plugins"], *(each["origin"] for each in manifest["datasets"].values())]
            own = [path / "manifest.json", *path.glob("*.parquet"), *path.glob("parts/*")]
            return digest(of_files(own), [of_name(each) for each in behind])
    if re.fullmatch(r"[\w.]+:\w+", name):
        from fslib.evaluation.plugins import hash_of

        with suppress(InputError):
            return hash_of(name)
    return ""
