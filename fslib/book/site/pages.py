"""An executed notebook -> a page.

Cell tags: ``lesson`` shows its code, ``exercise`` is boxed, ``solution`` is folded away, and ``check``
must say "Correct.", and is not shown. Other cells show only their output, and ``unseen`` ones not even that.
A lesson's own picture is left out, as the cell after it shows that with a caption.
An output with ``export`` metadata also fills each ``<!-- export: key -->`` in the book.
"""

import base64
import json
import mimetypes
import re
from collections.abc import Collection, Mapping
from html import escape, unescape
from itertools import groupby
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from fslib.book.site.chapters import Chapter, tags
from fslib.book.site.references import document, site_links, unnumbered
from fslib.errors import WorkError
from fslib.hashing import digest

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
    found = _FIGURE.search(html)
    if not found:
        return _raw(html)
    label, before, caption, after, rest = found.groups()
    if quoted:
        label += "-quoted"
    content = json.dumps([label, unescape(caption), before + after])
    note = rest.removeprefix("</div>")
    return f"```{{numbered}}\n{content}\n```" + (f"\n\n{_raw(note)}" if note else "")


def fill(markdown: str, exports: dict[str, str]) -> str:
    absent = "<p><em>This comes from a chapter that was not built, or whose run cannot give it.</em></p>"
    return _EXPORT.sub(lambda place: _markdown(exports.get(place[1], absent), quoted=True), markdown)


def _outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def _html_outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for output in _outputs(notebook) if "text/html" in output.get("data", {})]


def _marked(output: NotebookNode, key: str) -> str | None:
    """What ``fslib.book.display`` noted on an output."""
    return output.get("metadata", {}).get(key)


def detach_files(notebook: NotebookNode, name: str) -> dict[str, bytes]:
    """Take the embedded figures and downloads out, and link to them under ``files/``."""
    files = {}

    def detach(found: re.Match[str]) -> str:
        kind, data = filter(None, found.groups())
        path = f"files/{name}-{digest(data)[:8]}{mimetypes.guess_extension(kind)}"
        files[path] = base64.b64decode(data)
        return path

    for output in _html_outputs(notebook):
        output.data["text/html"] = _EMBEDDED.sub(detach, output.data["text/html"])
    return files


def exports_of(notebook: NotebookNode) -> dict[str, str]:
    exported = [output for output in _html_outputs(notebook) if _marked(output, "export")]
    return {output.metadata["export"]: output.data["text/html"] for output in exported}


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
    unmet = [output.metadata["unmet"] for output in _outputs(notebook) if _marked(output, "unmet")]
    if unmet and not _changed(chapter, values):
        raise WorkError(
            f"Chapter {chapter.name}: the results do not bear out these passages, and the site is "
            "unchanged.\n" + "\n".join(unmet)
        )


def _parameter_table(chapter: Chapter, values: dict[str, Any]) -> str:
    rows = "".join(
        f"<tr><td><code>{name}</code></td><td>{_shown(values.get(name, parameter.default))}</td>"
        f"<td>{escape(parameter.meaning)}</td></tr>"
        for name, parameter in chapter.parameters.items()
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


def notice_only(chapter: Chapter, notice: str) -> NotebookNode:
    """A chapter's title and parameters, and a notice in place of the rest and of whatever it exports."""
    notebook = chapter.notebook()
    html = f'<div class="computed"><p>{escape(notice)}</p></div>'
    keys = re.findall(r'export="([\w-]+)"', chapter.path.read_text("utf-8")) or [chapter.name]
    outputs = [new_output("display_data", {"text/html": html}, metadata={"export": key}) for key in keys]
    title = new_markdown_cell(notebook.cells[0].source.partition("\n")[0] + f"\n\n<!-- export: {keys[0]} -->")
    parameters = next(cell for cell in notebook.cells if "parameters" in tags(cell))
    notebook.cells = [title, parameters, new_code_cell(outputs=outputs, metadata={"tags": ["unseen"]})]
    return notebook


def has_sections(notebook: NotebookNode) -> bool:
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return "\n## " in prose


def _is_for_readers(output: NotebookNode) -> bool:
    is_warning = output.get("name") == "stderr"
    is_bare_picture = "image/png" in output.get("data", {})
    return not (is_warning or is_bare_picture or _marked(output, "unmet"))


def publishable(notebook: NotebookNode, name: str, solutions: bool) -> NotebookNode:
    """Only what a reader may see. Warnings and papermill's metadata carry paths."""
    left_out = {"check", "injected-parameters"}
    if not solutions:
        left_out.add("solution")
    cells = []
    n_exercises = 0
    for cell in notebook.cells:
        n_exercises += "exercise" in tags(cell)
        if "check" in tags(cell) and "Correct." not in str(cell.outputs):
            raise WorkError(f"Chapter {name}: the solution to exercise {n_exercises} fails its check.")
        if left_out.isdisjoint(tags(cell)):
            cell.metadata = NotebookNode(tags=tags(cell))
            if "outputs" in cell:
                cell.outputs = list(filter(_is_for_readers, cell.outputs))
            cells.append(cell)
    return new_notebook(cells=cells, metadata={"kernelspec": notebook.metadata.kernelspec})


def _code_cell(cell: NotebookNode, moved: Collection[str]) -> NotebookNode:
    """Without the outputs that the chapter quotes elsewhere on its own page."""
    shows_code = "lesson" in tags(cell) or "solution" in tags(cell)
    cell.metadata = NotebookNode(tags=[] if shows_code else ["remove-input"])
    cell.outputs = [output for output in cell.outputs if _marked(output, "export") not in moved]
    for output in cell.outputs:
        html = output.get("data", {}).get("text/html", "")
        if _FIGURE.search(html):
            output.data = NotebookNode({"text/markdown": _markdown(html)})
    return cell


def _folded_as_a_solution(cells: list[NotebookNode]) -> list[NotebookNode]:
    opening = _raw('<details class="solution"><summary>Solution</summary>')
    return [new_markdown_cell(opening), *cells, new_markdown_cell(_raw("</details>"))]


def to_page(
    notebook: NotebookNode,
    chapter: Chapter,
    values: dict[str, Any],
    pages: Mapping[str, bool],
    exports: dict[str, str],
) -> NotebookNode:
    """The notebook that Sphinx reads. It may quote the site's ``exports``, and link to its ``pages``.

    Those say whether each has sections.
    """
    exports = exports | exports_of(notebook)  # its own need no note of its parameters
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    moved = set(_EXPORT.findall(prose))
    figures = (_FIGURE.search(output.data["text/html"]) for output in _html_outputs(notebook))
    drawn = [figure[1] for figure in figures if figure]

    cells: list[NotebookNode] = []
    n_exercises = 0
    for is_solution, stretch in groupby(notebook.cells, lambda cell: "solution" in tags(cell)):
        part = []
        for cell in stretch:
            if "parameters" in tags(cell):
                part.append(new_markdown_cell(_raw(_parameter_table(chapter, values))))
            elif cell.cell_type == "markdown":
                text = fill(unnumbered(site_links(cell.source, pages), drawn), exports)
                if "exercise" in tags(cell):
                    n_exercises += 1
                    text = f":::{{admonition}} Exercise {n_exercises}\n:class: exercise\n{text}\n:::"
                part.append(new_markdown_cell(text))
            elif "unseen" not in tags(cell):
                part.append(_code_cell(cell, moved))
        cells += _folded_as_a_solution(part) if is_solution else part

    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # so that the same results give the same file
    language = {"name": "python", "pygments_lexer": "python3", "file_extension": ".py"}
    return new_notebook(
        cells=cells, metadata={"kernelspec": notebook.metadata.kernelspec, "language_info": language}
    )
