"""An executed notebook -> a page.

Cell tags: ``lesson`` shows its code, ``exercise`` is boxed, ``solution`` is folded away, and ``check``
must say "Correct.", and is not shown. Other cells show only their output, and ``unseen`` ones not even that.
An output with ``export`` metadata also fills each ``<!-- export: key -->`` in the book.
"""

import base64
import hashlib
import json
import mimetypes
import re
from collections.abc import Collection
from html import escape, unescape
from itertools import groupby
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from fslib.errors import WorkError
from fslib.publish.chapters import Chapter, tags
from fslib.publish.references import document, site_links, unnumbered

_EXPORT = re.compile(r"<!-- export: ([\w-]+) -->")
_FIGURE = re.compile(r'<figure id="([\w-]+)">(.*)<figcaption>(.*)</figcaption>(.*)</figure>(.*)', re.DOTALL)
_EMBEDDED = re.compile(
    r'(?<=src=")data:([\w/]+);base64,([\w+/=]+)|(?<=href=")data:([\w/]+);base64,([\w+/=]+)'
)


def _raw(html: str) -> str:
    """HTML that Markdown leaves alone. It is put on one line, so that no text in it can close the fence."""
    return "```{raw} html\n" + " ".join(html.splitlines()) + "\n```"


def _markdown(html: str, quoted: bool = False) -> str:
    """The same, but Sphinx numbers a figure or table. A quoted one is another figure than its original."""
    if not (found := _FIGURE.search(html)):
        return _raw(html)
    label, before, caption, after, rest = found.groups()
    content = json.dumps([label + "-quoted" * quoted, unescape(caption), before + after])
    note = rest.removeprefix("</div>")
    return f"```{{numbered}}\n{content}\n```" + (f"\n\n{_raw(note)}" if note else "")


def fill(markdown: str, exports: dict[str, str]) -> str:
    absent = "<p><em>This comes from a chapter that was not built.</em></p>"
    return _EXPORT.sub(lambda place: _markdown(exports.get(place[1], absent), quoted=True), markdown)


def _html_outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [
        out
        for cell in notebook.cells
        for out in cell.get("outputs", [])
        if "text/html" in out.get("data", {})
    ]


def detach_files(notebook: NotebookNode, name: str, site: Path) -> None:
    """Write embedded figures and downloads under ``files/``, and link to them."""

    def save(found: re.Match[str]) -> str:
        kind, data = filter(None, found.groups())
        file = Path(
            "files",
            f"{name}-{hashlib.sha256(data.encode()).hexdigest()[:8]}{mimetypes.guess_extension(kind)}",
        )
        (site / file).write_bytes(base64.b64decode(data))
        return file.as_posix()

    for output in _html_outputs(notebook):
        output.data["text/html"] = _EMBEDDED.sub(save, output.data["text/html"])


def exports_of(notebook: NotebookNode) -> dict[str, str]:
    return {
        out.metadata["export"]: out.data["text/html"]
        for out in _html_outputs(notebook)
        if "export" in out.metadata
    }


def _shown(value: Any) -> str:
    return escape(", ".join(map(str, value)) if isinstance(value, list) else str(value)) or "(not set)"


def _changed(chapter: Chapter, values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != chapter.parameters[name].default}


def changed_note(chapter: Chapter, values: dict[str, Any]) -> str:
    """What another page says when it quotes a chapter that was not built with its defaults."""
    changed = "; ".join(f"{name} = {_shown(value)}" for name, value in _changed(chapter, values).items())
    link = f'<a href="{document(chapter.name)}.html">{chapter.name}</a>'
    return changed and f'<p class="changed mathjax_ignore">From the chapter {link}, built with {changed}.</p>'


def check_findings(notebook: NotebookNode, chapter: Chapter, values: dict[str, Any]) -> None:
    """At the default parameters, every passage that the author wrote must hold."""
    outputs = (out for cell in notebook.cells for out in cell.get("outputs", []))
    unmet = [out.metadata["unmet"] for out in outputs if "unmet" in out.get("metadata", {})]
    if unmet and not _changed(chapter, values):
        raise WorkError(
            f"Chapter {chapter.name}: the results do not bear out these passages, and the site is "
            "unchanged.\n" + "\n".join(unmet)
        )


def _parameter_table(chapter: Chapter, values: dict[str, Any]) -> str:
    rows = "".join(
        f"<tr><td><code>{name}</code></td><td>{_shown(values.get(name, each.default))}</td>"
        f"<td>{escape(each.meaning)}</td></tr>"
        for name, each in chapter.parameters.items()
    )
    changed = "; ".join(f"{name} = {_shown(value)}" for name, value in values.items()) or "the defaults"
    return (
        f'<details class="parameters"><summary>Parameters of this page: {changed}</summary>'
        f"<table><tr><th>Name</th><th>Value</th><th>Meaning</th></tr>{rows}</table>"
        f"<p>The code below uses these names. Change one with <code>fslib build {chapter.name} -p NAME "
        "VALUE</code>, or "
        f'<a href="files/{chapter.name}.ipynb" download="{chapter.numbered_name}.ipynb">'
        f"download the notebook</a>.</p></details>"
    )


def _code_cell(cell: NotebookNode, moved: Collection[str]) -> NotebookNode:
    cell.metadata = NotebookNode(tags=[] if {"lesson", "solution"} & set(tags(cell)) else ["remove-input"])
    cell.outputs = [out for out in cell.outputs if out.get("metadata", {}).get("export") not in moved]
    for output in cell.outputs:
        if _FIGURE.search(html := output.get("data", {}).get("text/html", "")):
            output.data = NotebookNode({"text/markdown": _markdown(html)})
    return cell


def notice_only(chapter: Chapter, notice: str) -> NotebookNode:
    """A chapter's title and parameters, and a notice in place of the rest and of whatever it exports."""
    notebook, html = chapter.notebook(), f'<div class="computed"><p>{escape(notice)}</p></div>'
    keys = re.findall(r'export="([\w-]+)"', chapter.path.read_text("utf-8")) or [chapter.name]
    outputs = [new_output("display_data", {"text/html": html}, metadata={"export": key}) for key in keys]
    title = new_markdown_cell(notebook.cells[0].source.partition("\n")[0] + f"\n\n<!-- export: {keys[0]} -->")
    parameters = next(cell for cell in notebook.cells if "parameters" in tags(cell))
    notebook.cells = [title, parameters, new_code_cell(outputs=outputs, metadata={"tags": ["unseen"]})]
    return notebook


def publishable(notebook: NotebookNode, name: str, solutions: bool) -> NotebookNode:
    """Only what a reader may see. Warnings and papermill's metadata carry paths."""
    cells, exercises = [], 0
    for cell in notebook.cells:
        exercises += "exercise" in tags(cell)
        if "check" in tags(cell) and "Correct." not in str(cell.outputs):
            raise WorkError(f"Chapter {name}: the solution to exercise {exercises} fails its check.")
        if not {"check", "injected-parameters", *([] if solutions else ["solution"])} & set(tags(cell)):
            cell.metadata = NotebookNode(tags=tags(cell))
            if "outputs" in cell:
                cell.outputs = [
                    out
                    for out in cell.outputs
                    if out.get("name") != "stderr" and "unmet" not in out.get("metadata", {})
                ]
            cells.append(cell)
    return new_notebook(cells=cells, metadata={"kernelspec": notebook.metadata.kernelspec})


def to_page(
    notebook: NotebookNode, chapter: Chapter, values: dict[str, Any], pages: Collection[str]
) -> NotebookNode:
    exports = exports_of(notebook)
    moved = {
        key for cell in notebook.cells if cell.cell_type == "markdown" for key in _EXPORT.findall(cell.source)
    }
    drawn = [found[1] for out in _html_outputs(notebook) if (found := _FIGURE.search(out.data["text/html"]))]
    cells, exercises = [], 0
    for is_solution, run in groupby(notebook.cells, lambda cell: "solution" in tags(cell)):
        part = []
        for cell in run:
            if "parameters" in tags(cell):
                part.append(new_markdown_cell(_raw(_parameter_table(chapter, values))))
            elif cell.cell_type == "markdown":
                text = fill(unnumbered(site_links(cell.source, pages), drawn), exports)
                if "exercise" in tags(cell):
                    exercises += 1
                    text = f":::{{admonition}} Exercise {exercises}\n:class: exercise\n{text}\n:::"
                part.append(new_markdown_cell(text))
            elif "unseen" not in tags(cell):
                part.append(_code_cell(cell, moved))
        if not is_solution:
            cells += part
        else:
            opening = _raw('<details class="solution"><summary>Solution</summary>')
            cells += [new_markdown_cell(opening), *part, new_markdown_cell(_raw("</details>"))]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # so that the same results give the same file
    language = {"name": "python", "pygments_lexer": "python3", "file_extension": ".py"}
    return new_notebook(
        cells=cells, metadata={"kernelspec": notebook.metadata.kernelspec, "language_info": language}
    )
