"""Stage the book beside the site, build it there, and swap it in only when all went well."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import yaml
from joblib import cpu_count

from fslib.errors import InputError, WorkError
from fslib.publish import pages
from fslib.publish.chapters import Chapter, assign, find_chapters, page_name
from fslib.publish.course import notebook_text
from fslib.publish.execute import execute

log = logging.getLogger("fslib")
_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def build(
    root: Path, out: Path, names: Sequence[str], values: Mapping[str, Any], solutions: bool = True
) -> Path:
    """Build the named chapters, or all, into ``out/html``, and return its front page."""
    chapters, site = find_chapters(root, names), out / "html"
    assigned = assign(chapters, values)
    if site.exists() and not (site / ".buildinfo").exists() and (site.is_file() or any(site.iterdir())):
        raise InputError(f"{site} is not a built book, and would be replaced. Use another --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        staging = TemporaryDirectory(prefix=".staging-", dir=out.resolve())
    except OSError as error:
        raise InputError(f"Cannot write in {out}: {error.strerror}. Use another --out.") from error
    with staging as folder:
        stage = Path(folder)
        _stage(root, stage, chapters, assigned, solutions)
        _run_jupyter_book(stage)
        if site.exists():
            site.rename(stage / "previous")
        (stage / "_build/html").rename(site)
    return site / "index.html"


def _stage(
    root: Path, stage: Path, chapters: list[Chapter], assigned: dict[str, Any], solutions: bool
) -> None:
    pool = ThreadPoolExecutor(min(cpu_count(), 4))
    try:
        notebooks = list(pool.map(lambda chapter: execute(chapter, assigned[chapter.name]), chapters))
    finally:
        pool.shutdown(cancel_futures=True)
    texts = sorted((root / "book").glob("*.md"))
    present = [*(chapter.name for chapter in chapters), *(text.stem for text in texts)]
    files = stage / "extra/files"
    files.mkdir(parents=True)
    exports: dict[str, str] = {}
    for chapter, notebook in zip(chapters, notebooks, strict=True):
        values = assigned[chapter.name]
        pages.detach_files(notebook, chapter.name, files.parent)
        exports |= pages.exports_of(notebook)
        nbformat.write(
            pages.to_page(notebook, chapter, values, present, solutions),
            stage / f"{pages.document(chapter.name)}.ipynb",
        )
        (files / f"{chapter.name}.ipynb").write_text(notebook_text(chapter, (), solutions, values), "utf-8")
    for text in texts:
        (stage / text.name).write_text(
            pages.fill(pages.site_links(text.read_text("utf-8"), present), exports), "utf-8"
        )
    shutil.copytree(root / "book/static", stage / "_static", copy_function=shutil.copyfile)
    (stage / "_static").chmod(0o755)  # the sources may be read-only
    (stage / "extra/_static").mkdir()  # in _static itself, Jupyter Book would load it on every page
    shutil.copyfile(
        str(distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)), stage / "extra/_static/mathjax.js"
    )
    shutil.copyfile(root / "_config.yml", stage / "_config.yml")
    (stage / "_toc.yml").write_text(yaml.safe_dump(_contents(root, present)))


def _contents(root: Path, present: list[str]) -> dict[str, Any]:
    """The table of contents, with the staged names of the pages that are there."""
    contents = yaml.safe_load((root / "_toc.yml").read_bytes())
    for part in contents["parts"]:
        names = [page_name(Path(entry["file"]).name) for entry in part["chapters"]]
        part["chapters"] = [{"file": pages.document(name)} for name in names if name in present]
    return {
        **contents,
        "root": Path(contents["root"]).name,
        "parts": [p for p in contents["parts"] if p["chapters"]],
    }


def _run_jupyter_book(stage: Path) -> None:
    log.warning("Building the site")
    entry = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", entry, "build", ".", "--warningiserror", "--keep-going", "--quiet"]
    built = subprocess.run(command, cwd=stage, capture_output=True, text=True, check=False)
    if built.returncode:
        raise WorkError(
            "Jupyter Book failed, and the site is "
            f"unchanged.\n{built.stderr.partition('Traceback')[0] or built.stderr}"
        )
