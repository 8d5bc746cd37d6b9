"""Sphinx's own folder beside the site. It stays between builds, so that only changed pages are made again."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from fslib.ownership import Output


class Workspace:
    """One build has it at a time, until ``close``."""

    def __init__(self, out: Path) -> None:
        home = Output(out.resolve() / ".fslib-build", "build")
        home.check_not_foreign()
        home.write({".gitignore": b"*\n"})
        self._lock = FileLock(home.folder / "lock")
        self._lock.acquire()
        self._work = home.folder / "sphinx"
        self._stamp = home.folder / "built-from"
        self.pages = self._work / "pages"
        self.html = self._work / "html"
        self.doctrees = self._work / "doctrees"

    def clear_unless_built_from(self, stamp: str) -> None:
        """Sphinx does not follow all that one page shows of another, so the stamp must change with that."""
        is_current = self._stamp.exists() and self._stamp.read_text() == stamp
        if self._work.exists() and not is_current:
            shutil.rmtree(self._work)
        self.pages.mkdir(parents=True, exist_ok=True)
        self.html.mkdir(exist_ok=True)

    def write_pages(self, pages: Mapping[str, str]) -> None:
        # Sphinx warns only of the pages that it reads. So if this build fails, the next must read them all.
        self._stamp.unlink(missing_ok=True)
        for name, text in pages.items():
            path = self.pages / name
            # Sphinx goes by the time of the last change.
            if not (path.exists() and path.read_bytes() == text.encode()):
                path.write_bytes(text.encode())

    def built_files(self) -> dict[str, bytes]:
        paths = (path for path in self.html.rglob("*") if path.is_file())
        return {path.relative_to(self.html).as_posix(): path.read_bytes() for path in paths}

    def mark_built_from(self, stamp: str) -> None:
        self._stamp.write_text(stamp)

    def close(self) -> None:
        self._lock.release()
