"""Hashes that change when a value, a file or fslib's own source does."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from fslib.sources import PACKAGE


def digest(*parts: object) -> str:
    """Of the parts as text. Stored runs know their plug-ins by this, so its form must stay."""
    return digest_of_bytes("\0".join(map(str, parts)).encode())


def digest_of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_file(path: Path) -> str | None:
    """None for a folder, or for a file that cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def digest_of_files(paths: Iterable[Path]) -> str:
    return digest([(path.name, digest_of_file(path)) for path in sorted(paths)])


@cache
def digest_of_fslib() -> str:
    not_source = {"__pycache__", "_sources"}
    files = PACKAGE.rglob("*.*")
    return digest_of_files(path for path in files if not_source.isdisjoint(path.relative_to(PACKAGE).parts))
