"""The text of every section of a built site, for ``book/static/search.js``.

Sphinx's own index knows pages and stems, so it cannot lead to the section that explains a term.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, SoupStrainer, Tag

_NOT_PROSE = "style, script, .headerlink, .label, .parameters, .cell_input, .download, .solution, [data-json]"
#: These pages mention many terms, and explain few. The glossary's lines are shorter than a chapter's.
_WEIGHTS = {"api": 0.4, "bibliography": 0.2, "glossary": 0.9}


def write_search_index(site: Path, pages: Iterable[str]) -> None:
    sections = [section for page in sorted(pages) for section in _sections(site / f"{page}.html")]
    (site / "sections.js").write_text(f"const SECTIONS = {json.dumps(sections)};\n", "utf-8")


def _words(nodes: Iterable[Tag]) -> str:
    return " ".join(" ".join(node.get_text() for node in nodes).split())


def _sections(path: Path) -> Iterator[dict[str, Any]]:
    article = BeautifulSoup(path.read_text("utf-8"), "html.parser", parse_only=SoupStrainer("article"))
    for node in article.select(_NOT_PROSE):
        node.extract()
    for node in article.select(".math"):
        node.replace_with("…")
    for node in article.select("th, td, dt, li, p"):
        node.append(" ")
    page = {
        "page": path.name,
        "chapter": _words(article.select("h1")[:1]),
        "weight": _WEIGHTS.get(path.stem, 1),
    }

    def entry(anchor: Any, title: str, body: Tag) -> dict[str, Any]:
        bold = _words(body.select("p strong")) if path.stem != "api" else ""
        return page | {"anchor": anchor, "title": title, "bold": bold, "text": _words([body])}

    # Inner parts come first and are taken out, so that no text is found twice.
    for definition in reversed(article.select("dt[id] + dd")):
        term = definition.find_previous_sibling("dt")
        if term is not None:
            yield entry(term["id"], _words(term.select(".descname") or [term]), definition.extract())
            term.extract()
    for section in reversed(article.select("section[id]")):
        heading = [node.extract() for node in section.select("h1, h2, h3, h4")[:1]]
        yield entry(section["id"], _words(heading), section.extract())
