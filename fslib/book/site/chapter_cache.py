"""The chapters that a site has already. They stay when others are built into it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from fslib.book.site.chapters import Chapter
from fslib.book.site.course import notebook_text
from fslib.hashing import digest


@dataclass(frozen=True)
class Edition:
    """A chapter as it is to be built."""

    chapter: Chapter
    values: dict[str, Any]  # the parameters that were given
    solutions: bool

    @property
    def parameters(self) -> dict[str, Any]:
        defaults = {name: parameter.default for name, parameter in self.chapter.parameters.items()}
        return defaults | self.values

    def source_hash(self) -> str:
        return digest(self.chapter.path.read_text("utf-8"), sorted(self.values.items()), self.solutions)


@dataclass(frozen=True)
class Executed:
    """An edition with its outputs, and the hashes of what they were made from."""

    edition: Edition
    notebook: NotebookNode
    files: dict[str, bytes]  # the figures and downloads that it links to
    source_hash: str
    inputs_hash: str | None  # None where the inputs could not be known

    def for_the_site(self) -> dict[str, bytes]:
        """Its files, the notebook that its page offers, and what ``read_executed`` needs."""
        chapter = self.edition.chapter
        self.notebook.metadata["fslib"] = {
            "values": self.edition.values,
            "solutions": self.edition.solutions,
            "files": sorted(self.files),
            "source_hash": self.source_hash,
            "inputs_hash": self.inputs_hash,
        }
        download = notebook_text(chapter, {}, self.edition.solutions, self.edition.values)
        return self.files | {
            f"files/{chapter.name}.ipynb": download.encode(),
            _stored_as(chapter): nbformat.writes(self.notebook).encode(),
        }


def _stored_as(chapter: Chapter) -> str:
    return f".chapters/{chapter.name}.json"


def read_executed(site: Path, chapter: Chapter) -> Executed | None:
    """None if the site does not have this chapter."""
    path = site / _stored_as(chapter)
    if not path.exists():
        return None
    notebook = nbformat.read(path, 4)
    about = notebook.metadata["fslib"]
    values = {name: value for name, value in about["values"].items() if name in chapter.parameters}
    files = {name: (site / name).read_bytes() for name in about["files"] if (site / name).exists()}
    # If a file of its was deleted, only running it again brings that back.
    source_hash = about["source_hash"] if len(files) == len(about["files"]) else ""
    edition = Edition(chapter, values, about["solutions"])
    return Executed(edition, notebook, files, source_hash, about["inputs_hash"])
