"""Notebooks for a class, from the chapters' sources."""

import re
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from fslib.book.site.chapters import Chapter, tags
from fslib.book.site.references import for_jupyter
from fslib.ownership import Output

_SEEN = {"parameters", "lesson", "solution", "check"}


def notebook_text(
    chapter: Chapter, siblings: Mapping[str, str], solutions: bool, values: dict[str, Any]
) -> str:
    """The chapter for plain Jupyter. ``siblings`` has the file names of the chapters that it may link to."""
    notebook = chapter.notebook()
    left_out = {"site"} if solutions else {"site", "solution"}
    bibliography = chapter.path.parents[1] / "book/references.bib"
    cells: list[NotebookNode] = []
    n_exercises = 0
    for cell in notebook.cells:
        if not left_out.isdisjoint(tags(cell)):
            continue
        if "check" in tags(cell) and not solutions:
            answers = re.findall(r'mark\(".*", (\w+)\)', cell.source)
            cells.append(new_code_cell("\n".join(f"{name} = None  # your answer" for name in answers)))
        if cell.cell_type == "markdown":
            text = re.sub(r"<!-- export: .*? -->\n*", "", cell.source)
            cell.source = for_jupyter(text, siblings, bibliography)
        elif _SEEN.isdisjoint(tags(cell)):
            cell.metadata["jupyter"] = {"source_hidden": True}
            cell.source = f"# Run this cell. It prepares, draws or words a result.\n{cell.source}"
        if "exercise" in tags(cell):
            n_exercises += 1
            cell.source = f"### Exercise {n_exercises}\n\n{cell.source}"
        if "solution" in tags(cell):
            heading = "**Solution**\n\n" if cell.cell_type == "markdown" else "# Solution\n"
            cell.source = heading + cell.source
        cells.append(cell)
        if "parameters" in tags(cell) and values:
            cells.append(new_code_cell("\n".join(f"{name} = {value!r}" for name, value in values.items())))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # so that the same source gives the same file
    notebook.cells = cells
    return nbformat.writes(notebook)


def _course(chapters: list[Chapter], solutions: bool) -> dict[str, bytes]:
    names = {chapter.name: chapter.numbered_name for chapter in chapters}
    return {
        f"{chapter.numbered_name}.ipynb": notebook_text(chapter, names, solutions, {}).encode()
        for chapter in chapters
    }


def write_notebooks(chapters: list[Chapter], out: Path, solutions: bool) -> None:
    Output(out, "notebooks").write(_course(chapters, solutions))


def zipped(chapters: list[Chapter]) -> bytes:
    """The students' notebooks as one download."""
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, text in _course(chapters, solutions=False).items():
            entry = ZipInfo(f"fslib-notebooks/{name}")  # with no date, so that it is the same each time
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, text, ZIP_DEFLATED)
    return packed.getvalue()
