"""What a build must know of a chapter's inputs: whether they changed, and which experiment they call for."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fslib.chapter.fingerprint import digest, of_files, of_fslib, of_name
from fslib.sources import BOOK

#: Tells the chapters of a build where its live runs are.
LIVE_RUNS = "FSLIB_LIVE_RUNS"


class ChapterInputs:
    def __init__(self, out: Path) -> None:
        self._live_runs = out.resolve() / "runs"
        self.environment = {LIVE_RUNS: str(self._live_runs)}
        mirror = Path(folder).rglob("*") if (folder := os.environ.get("FSLIB_DATA_DIR")) else ()
        self._shared = digest(
            of_fslib(),
            of_files(BOOK.glob("*/**/*.*")),
            sys.version,
            sorted({each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")}),
            sorted((path, path.stat().st_size, path.stat().st_mtime_ns) for path in mirror if path.is_file()),
        )

    def fingerprint(self, values: Mapping[str, Any]) -> str | None:
        """None where an input is today's OpenML listing, which may change at any time."""
        if values.get("catalogue") == "openml":
            return None
        given = [
            each for value in values.values() for each in (value if isinstance(value, list) else [value])
        ]
        names = [name for text in given if isinstance(text, str) for name in (text, *text.split(","))]
        return digest(self._shared, [of_name(name.strip()) for name in dict.fromkeys(names) if name.strip()])

    def prepare(self, values: Mapping[str, Any]) -> None:
        """Run its experiment before any chapter starts, and where the user can watch."""
        asked = {
            name: values[name]
            for name in ("datasets", "methods", "classifiers", "settings")
            if values.get(name)
        }
        if values.get("exponents"):
            asked["settings"] = {"exponents": values["exponents"]}
        if asked:
            from fslib.chapter.live import run_for

            run_for(values["run"], **asked, metric=values.get("metric"), root=self._live_runs, progress=True)
