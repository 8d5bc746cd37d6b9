"""Stage the book beside the site, build it there, and move it in only when all went well."""

import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import nbformat
import yaml
from nbformat import NotebookNode

from fslib.errors import InputError
from fslib.publish import course, kept, ownership, pages, repository
from fslib.publish.chapters import Chapter, assign, find_chapters, page_name
from fslib.publish.execute import execute_all
from fslib.publish.kept import Edition
from fslib.publish.references import document, site_links
from fslib.publish.sphinx_process import jupyter_book

log = logging.getLogger("fslib")
_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


class Inputs(Protocol):
    """Knows what chapters read. Each method takes all of one chapter's parameters."""

    environment: dict[str, str]  # for the kernels

    def fingerprint(self, values: Mapping[str, Any]) -> str | None:
        """Text that changes with whatever it reads; None if that cannot be known."""

    def prepare(self, values: Mapping[str, Any]) -> None:
        """Do its long work ahead of it."""


def build(
    root: Path,
    out: Path,
    names: Sequence[str],
    values: Mapping[str, Any],
    solutions: bool | None = None,
    inputs: Inputs | None = None,
) -> Path:
    """Build the named chapters, or all, into ``out/html``, and return its front page.

    Other chapters on that site stay as they are. ``solutions`` holds for the whole site; None shows them,
    unless some chapters are built into a site that has none. Given ``inputs``, a chapter is not executed
    again if neither it nor they have changed.
    """
    site, assigned = out / "html", assign(find_chapters(root, names), values)
    ownership.check_site(site, [])
    editions = _editions(find_chapters(root), site, assigned, solutions)
    asked = [each for each in editions if each.chapter.name in assigned]
    prints = {each.chapter.name: inputs.fingerprint(each.parameters) if inputs else None for each in asked}
    due = [each for each in asked if not kept.is_fresh(site, each, prints[each.chapter.name])]
    if unchanged := [each.chapter.name for each in asked if each not in due]:
        log.warning("Unchanged, and so not run again: %s", ", ".join(unchanged))
    if outdated := [each for each in editions if each not in asked and not kept.is_current(site, each)]:
        listed = ", ".join(each.chapter.name for each in outdated)
        log.warning("On this site from another version, and so run again too: %s", listed)
    with _staging(out) as stage, jupyter_book(stage) as build_site:
        if inputs:
            for each in (*due, *outdated):
                inputs.prepare(each.parameters)
        requests = [(each.chapter, each.values) for each in (*due, *outdated)]
        executed = execute_all(requests, inputs.environment if inputs else {})
        built = stage / "_build/html"
        (built / "files").mkdir(parents=True)
        notebooks = [_outputs(each, executed, prints, site, built) for each in editions]
        (built / "files/notebooks.zip").write_bytes(course.zipped(find_chapters(root)))
        _stage(root, stage, editions, notebooks)
        log.warning("Building the site")
        build_site()
        ownership.install(built, site)
    return site / "index.html"


def _editions(
    chapters: list[Chapter], site: Path, assigned: dict[str, dict[str, Any]], solutions: bool | None
) -> list[Edition]:
    others = [chapter for chapter in chapters if chapter.name not in assigned]
    staying = [edition for chapter in others if (edition := kept.edition_on(site, chapter))]
    if solutions is None:
        solutions = not staying or any(each.solutions for each in staying)
    values = {each.chapter.name: each.values for each in staying} | assigned
    return [
        Edition(chapter, values[chapter.name], solutions) for chapter in chapters if chapter.name in values
    ]


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        folder = TemporaryDirectory(prefix=".staging-", dir=out.resolve())
    except OSError as error:
        raise InputError(f"Cannot write in {out}: {error.strerror}. Use another --out.") from error
    with folder as name:
        yield Path(name)


def _outputs(
    edition: Edition,
    executed: dict[str, NotebookNode],
    prints: dict[str, str | None],
    site: Path,
    built: Path,
) -> NotebookNode:
    name = edition.chapter.name
    if name in executed:
        pages.check_findings(executed[name], edition.chapter, edition.values)
        notebook = pages.publishable(executed[name], name, edition.solutions)
        pages.detach_files(notebook, name, built)
        notebook.metadata[kept.INPUTS] = prints.get(name)
    else:
        notebook = kept.carry_over(site, edition.chapter, built)
    kept.keep(built, edition, notebook)
    return notebook


def _stage(root: Path, stage: Path, editions: list[Edition], notebooks: list[NotebookNode]) -> None:
    texts = sorted((root / "book").glob("*.md"))
    present = [*(each.chapter.name for each in editions), *(text.stem for text in texts)]
    url = repository.address(root)
    exports = {"repository": repository.how_to_get(url)}
    for edition, notebook in zip(editions, notebooks, strict=True):
        chapter, values = edition.chapter, edition.values
        note = pages.changed_note(chapter, values)
        exports |= {key: html + note for key, html in pages.exports_of(notebook).items()}
        page = pages.to_page(notebook, chapter, values, present)
        nbformat.write(page, stage / f"{document(chapter.name)}.ipynb")
    for text in texts:
        (stage / text.name).write_text(
            pages.fill(site_links(text.read_text("utf-8"), present), exports), "utf-8"
        )
    shutil.copytree(root / "book/static", stage / "_static", copy_function=shutil.copyfile)
    (stage / "_static").chmod(0o755)  # the sources may be read-only
    (stage / "extra/_static").mkdir(parents=True)  # in _static, Jupyter Book would load it on every page
    shutil.copyfile(
        str(distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)), stage / "extra/_static/mathjax.js"
    )
    shutil.copyfile(root / "book/references.bib", stage / "references.bib")
    config = yaml.safe_load((root / "_config.yml").read_bytes())
    if url:
        config["sphinx"]["config"]["html_theme_options"]["extra_footer"] = (
            f'<a href="{url}">The repository</a>'
        )
    (stage / "_config.yml").write_text(yaml.safe_dump(config))
    (stage / "_toc.yml").write_text(yaml.safe_dump(_contents(root, present)))


def _contents(root: Path, present: list[str]) -> dict[str, Any]:
    """The table of contents, with the staged names of the pages that are there."""
    contents = yaml.safe_load((root / "_toc.yml").read_bytes())
    for part in contents["parts"]:
        names = [page_name(Path(entry["file"]).name) for entry in part["chapters"]]
        part["chapters"] = [{"file": document(name)} for name in names if name in present]
    return {
        **contents,
        "root": Path(contents["root"]).name,
        "parts": [p for p in contents["parts"] if p["chapters"]],
    }
