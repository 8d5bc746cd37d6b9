"""Update a site, replacing only the files that fslib wrote there."""

import base64
import hashlib
import json
import shutil
from pathlib import Path

from fslib.atomic import not_ours, write_atomically
from fslib.errors import InputError

RECORD = ".fslib-files.json"
# The first release kept no record. Its sites have these.
_FIRST_RELEASE = (".buildinfo", "_static/book.css", "_static/stepper.js", "files")

Record = dict[str, list[str]]  # each file's hash; two while it is being replaced


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "not a file"


def _record(folder: Path, names: list[str]) -> Record:
    return {name: [_hash(folder / name)] for name in names if (folder / name).is_file()}


def _names(folder: Path, pattern: str) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.glob(pattern) if path.is_file()]


def _is_detached(path: Path) -> bool:
    """Figures and downloads are named by their content."""
    return path.stem.endswith("-" + hashlib.sha256(base64.b64encode(path.read_bytes())).hexdigest()[:8])


def _ours(site: Path, incoming: list[str]) -> Record:
    if (site / RECORD).exists():
        try:
            recorded = json.loads((site / RECORD).read_bytes())
        except ValueError as error:
            raise not_ours(site / RECORD) from error
        return {name: recorded[name] for name in _names(site, "**/*") if name in recorded}
    if all((site / name).exists() for name in _FIRST_RELEASE):
        return _record(
            site, [*incoming, *(name for name in _names(site, "files/*") if _is_detached(site / name))]
        )
    if site.exists() and (site.is_file() or any(site.iterdir())):
        raise InputError(f"{site} is not a built book of fslib's, and would be replaced. Use another --out.")
    return {}


def check_site(site: Path, incoming: list[str]) -> Record:
    """Our files there, unless one has been edited or somebody else's is in the way."""
    ours = _ours(site, incoming)
    for name in sorted({*ours, *incoming}):
        if (site / name).exists() and _hash(site / name) not in ours.get(name, ()):
            raise not_ours(site / name)
    return ours


def install(built: Path, site: Path, keep_others: bool = False) -> None:
    """Move the built files in. Our other files there go, unless they are to be kept."""
    new = _record(built, _names(built, "**/*"))
    old = check_site(site, list(new))
    # First own both versions of each file, so that a build that is killed here can be repeated.
    both = old | {name: old.get(name, []) + hashes for name, hashes in new.items()}
    write_atomically(site / RECORD, json.dumps(both).encode())
    for name in new:
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(built / name, site / name)
    new = old | new if keep_others else new
    for name in old.keys() - new.keys():
        (site / name).unlink()
    write_atomically(site / RECORD, json.dumps(new, sort_keys=True).encode())
