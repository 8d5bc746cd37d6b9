"""Notebooks for a class, from the chapters' sources."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from fslib.atomic import write_atomically
from fslib.errors import InputError
from fslib.publish.chapters import Chapter, tags
from fslib.publish.pages import unlink


def notebook_text(
    chapter: Chapter, siblings: Collection[str], solutions: bool, values: dict[str, Any]
) -> str:
    """The chapter for plain Jupyter. Without solutions, each check follows a cell to fill in."""
    notebook, exercises = chapter.notebook(), 0
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        if "solution" in tags(cell) and not solutions:
            continue
        if "check" in tags(cell) and not solutions:
            answers = re.findall(r"check\(\s*(\w+)", cell.source)
            cells.append(new_code_cell("\n".join(f"{name} = None  # your answer" for name in answers)))
        if cell.cell_type == "markdown":
            cell.source = re.sub(
                r"<!-- export: .*? -->",
                "*Run the notebook: its last section has this.*",
                unlink(cell.source, siblings),
            )
        if "exercise" in tags(cell):
            exercises += 1
            cell.source = f"### Exercise {exercises}\n\n{cell.source}"
        cells.append(cell)
        if "parameters" in tags(cell) and values:
            cells.append(new_code_cell("\n".join(f"{name} = {value!r}" for name, value in values.items())))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # so that the same source gives the same file
    notebook.cells = cells
    return nbformat.writes(notebook)


def _is_released(text: bytes) -> bool:
    return hashlib.sha256(text).hexdigest() in Path(__file__).with_name("released-notebooks.txt").read_text()


def write_notebooks(chapters: list[Chapter], out: Path, solutions: bool) -> None:
    names = [chapter.name for chapter in chapters]
    texts = {out / f"{c.name}.ipynb": notebook_text(c, names, solutions, {}).encode() for c in chapters}
    present = {path: path.read_bytes() for path in texts if path.exists()}
    if edited := [
        path.name for path, text in present.items() if text != texts[path] and not _is_released(text)
    ]:
        raise InputError(
            f"{out} holds other versions of {', '.join(edited)}. Move them, or use another --out."
        )
    for path, text in texts.items():
        write_atomically(path, text)
