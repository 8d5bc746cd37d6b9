"""Sphinx's own folder beside the site. It stays between builds, so that only changed pages are made again."""

import filecmp
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from fslib.atomic import not_ours

FOLDER = ".fslib-sphinx"
_STAMP = "built-from"


def render(stage: Path, out: Path, stamp: str | None, sphinx: Callable[[Path], None]) -> None:
    """Make the staged pages into HTML, in ``stage/_build/html``.

    Sphinx does not follow all that one page shows of another. ``stamp`` must change with that, and then all
    pages are made again. So they are after a failure, since Sphinx warns only of the pages that it reads.
    """
    home = out.resolve() / FOLDER
    work, marker = home / "book", home / _STAMP
    if home.exists() and not (home / ".gitignore").exists():
        raise not_ours(home)
    home.mkdir(exist_ok=True)
    (home / ".gitignore").write_text("*\n")
    with FileLock(home / "lock"):
        if work.exists() and not (stamp and marker.exists() and marker.read_text() == stamp):
            shutil.rmtree(work)
        marker.unlink(missing_ok=True)
        shutil.copytree(
            stage,
            work,
            ignore=shutil.ignore_patterns("_build"),
            copy_function=_copy_if_changed,
            dirs_exist_ok=True,
        )
        sphinx(work)
        shutil.copytree(work / "_build/html", stage / "_build/html", dirs_exist_ok=True)
        marker.write_text(stamp or "")


def _copy_if_changed(source: str, target: str) -> None:
    """Sphinx goes by the time of the last change."""
    if not (Path(target).exists() and filecmp.cmp(source, target, shallow=False)):
        shutil.copyfile(source, target)
