"""One build: run the chapters that are due, lay out the pages for Sphinx, and install the site."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import yaml

from fslib.book.site import course, pages, repository
from fslib.book.site.chapter_cache import Edition, Executed, read_executed
from fslib.book.site.chapters import assign, find_chapters, page_name
from fslib.book.site.execute import execute_all
from fslib.book.site.inputs import ChapterInputs
from fslib.book.site.references import document, site_links
from fslib.book.site.workspace import Workspace
from fslib.hashing import digest, digest_of_files
from fslib.ownership import site_in

log = logging.getLogger("fslib")
_HEADINGS_AND_CITATIONS = re.compile(r"^# #.*|\{cite[^`]*`[^`]*`", re.MULTILINE)


@dataclass(frozen=True)
class Request:
    """What to build into ``out/html``. Other chapters on that site stay as they are."""

    out: Path
    chapters: Sequence[str] = ()  # none means all
    values: Mapping[str, Any] = field(default_factory=dict)  # of their parameters
    solutions: bool | None = None  # None shows them, unless the chapters join a site that has none


class Build:
    """The site changes only in ``install``, so a build that fails leaves it as it was."""

    def __init__(self, root: Path, request: Request, strict: bool) -> None:
        self._root = root
        self._asked = assign(find_chapters(root, request.chapters), request.values)
        self._site = site_in(request.out)
        self._site.check()
        self.workspace = Workspace(request.out)
        self._inputs = ChapterInputs(request.out)
        self._downloads: dict[str, bytes] = {}
        self.repository = repository.address(root)

        found = {chapter.name: read_executed(self._site.folder, chapter) for chapter in find_chapters(root)}
        self._on_site = {name: executed for name, executed in found.items() if executed}
        self._editions = self._choose_editions(request.solutions)
        self._present = [*self._editions, *(path.stem for path in root.glob("book/*.md"))]

        self._stamp = self._what_pages_share(strict)
        self.workspace.clear_unless_built_from(self._stamp)
        self.contents = self.workspace.pages / "_toc.yml"
        self.contents.write_text(yaml.safe_dump(self._table_of_contents()), "utf-8")

    def write_pages(self) -> None:
        """The chapters with their outputs, and the pages that quote them."""
        texts = {}
        exports = {"repository": repository.how_to_get(self.repository)}
        self._downloads["files/notebooks.zip"] = course.zipped(find_chapters(self._root))
        chapters = self._executed_chapters()
        has_sections = dict.fromkeys(self._present, True)
        for executed in chapters:
            has_sections[executed.edition.chapter.name] = pages.has_sections(executed.notebook)
            self._downloads |= executed.for_the_site()
            note = pages.changed_note(executed.edition.chapter, executed.edition.values)
            exports |= {key: html + note for key, html in pages.exports_of(executed.notebook).items()}
        for executed in chapters:
            chapter = executed.edition.chapter
            page = pages.to_page(executed.notebook, chapter, executed.edition.values, has_sections, exports)
            texts[f"{document(chapter.name)}.ipynb"] = nbformat.writes(page)
        for path in self._root.glob("book/*.md"):
            texts[path.name] = pages.fill(site_links(path.read_text("utf-8"), has_sections), exports)
        self.workspace.write_pages(texts)
        log.warning("Building the site")

    def install(self) -> None:
        self._site.write(self.workspace.built_files() | self._downloads)
        self.workspace.mark_built_from(self._stamp)

    def _choose_editions(self, solutions: bool | None) -> dict[str, Edition]:
        """The chapters that were asked for, and those that the site has already, in the book's order."""
        staying = {name: found.edition for name, found in self._on_site.items() if name not in self._asked}
        if solutions is None:
            solutions = not staying or any(edition.solutions for edition in staying.values())
        values = {name: edition.values for name, edition in staying.items()} | self._asked
        chapters = find_chapters(self._root, list(values))
        return {chapter.name: Edition(chapter, values[chapter.name], solutions) for chapter in chapters}

    def _executed_chapters(self) -> list[Executed]:
        inputs = {name: self._inputs.fingerprint(self._editions[name].parameters) for name in self._asked}
        due = [edition for name, edition in self._editions.items() if not self._can_stay(name, inputs)]
        self._announce([edition.chapter.name for edition in due])
        for edition in due:
            self._inputs.prepare(edition.parameters)
        # Hashed before they run, so that an edit in the meantime is not taken for built.
        sources = {edition.chapter.name: edition.source_hash() for edition in due}
        requests = [(edition.chapter, edition.values) for edition in due]

        executed = dict(self._on_site)
        for name, notebook in execute_all(requests, self._inputs.environment).items():
            edition = self._editions[name]
            pages.check_findings(notebook, edition.chapter, edition.values)
            notebook = pages.publishable(notebook, name, edition.solutions)
            files = pages.detach_files(notebook, name)
            executed[name] = Executed(edition, notebook, files, sources[name], inputs.get(name))
        return [executed[name] for name in self._editions]

    def _can_stay(self, name: str, inputs: Mapping[str, str | None]) -> bool:
        """A chapter that was not asked for stays even if its inputs have changed."""
        on_site = self._on_site.get(name)
        if on_site is None or on_site.source_hash != self._editions[name].source_hash():
            return False
        if name not in self._asked:
            return True
        return inputs[name] is not None and inputs[name] == on_site.inputs_hash

    def _announce(self, due: list[str]) -> None:
        unchanged = [name for name in self._asked if name not in due]
        if unchanged:
            log.warning("Unchanged, and so not run again: %s", ", ".join(unchanged))
        outdated = [name for name in due if name not in self._asked]
        if outdated:
            log.warning("On this site from another version, and so run again too: %s", ", ".join(outdated))

    def _table_of_contents(self) -> dict[str, Any]:
        """With the pages that the site will have, under the names that are their addresses."""
        contents = yaml.safe_load((self._root / "_toc.yml").read_bytes())
        for part in contents["parts"]:
            names = [page_name(Path(entry["file"]).name) for entry in part["chapters"]]
            part["chapters"] = [{"file": document(name)} for name in names if name in self._present]
        parts = [part for part in contents["parts"] if part["chapters"]]
        return contents | {"root": Path(contents["root"]).name, "parts": parts}

    def _what_pages_share(self, strict: bool) -> str:
        """A hash of all that reaches from one page to another: all but a chapter's results and prose."""
        patterns = "_config.yml", "_toc.yml", "book/*.*", "book/static/*.*"
        shared = digest_of_files(path for pattern in patterns for path in self._root.glob(pattern))
        outlines = [
            (
                name,
                edition.solutions,
                _HEADINGS_AND_CITATIONS.findall(edition.chapter.path.read_text("utf-8")),
            )
            for name, edition in self._editions.items()
        ]
        # A build that let warnings pass must not vouch for one that does not.
        return digest(shared, outlines, self._inputs.fingerprint({}), self.repository, strict)
