"""What a build must know of a chapter's inputs: whether they changed, and which experiment they call for."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fslib.hashing import digest, digest_of_files, digest_of_fslib
from fslib.sources import BOOK
from fslib.study.live import LIVE_RUNS, digest_of_named, run_for


def _installed_packages() -> list[str]:
    return sorted({found.name for folder in sys.path for found in Path(folder).glob("*.dist-info")})


def _mirror_listing() -> list[tuple[Path, int, int]]:
    """Sizes and times, since reading the whole mirror would take longer than a chapter."""
    folder = os.environ.get("FSLIB_DATA_DIR")
    files = filter(Path.is_file, Path(folder).rglob("*")) if folder else ()
    return sorted((path, path.stat().st_size, path.stat().st_mtime_ns) for path in files)


def _names_in(values: Mapping[str, Any]) -> list[str]:
    """Every text that may name a file, a run or a plug-in: whole, and split at commas."""
    names = []
    for value in values.values():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str):
                names += [item, *item.split(",")]
    return list(dict.fromkeys(name.strip() for name in names if name.strip()))


class ChapterInputs:
    """Each method takes all of one chapter's parameters."""

    def __init__(self, out: Path) -> None:
        self._live_runs = out.resolve() / "runs"
        self.environment = {LIVE_RUNS: str(self._live_runs)}  # for the kernels
        recorded = digest_of_files(BOOK.glob("*/**/*.*"))
        self._shared = digest(
            digest_of_fslib(), recorded, sys.version, _installed_packages(), _mirror_listing()
        )

    def fingerprint(self, values: Mapping[str, Any]) -> str | None:
        """It changes with whatever the chapter reads. None for OpenML's live listing, which is unknown."""
        if values.get("catalogue") == "openml":
            return None
        return digest(self._shared, *map(digest_of_named, _names_in(values)))

    def prepare(self, values: Mapping[str, Any]) -> None:
        """Run its experiment before any chapter starts, and where the user can watch."""
        experiment = "datasets", "methods", "classifiers", "settings"
        asked = {name: values[name] for name in experiment if values.get(name)}
        if values.get("exponents"):
            asked["settings"] = {"exponents": values["exponents"]}
        if asked:
            run_for(values["run"], **asked, metric=values.get("metric"), root=self._live_runs, progress=True)
