"""Links, terms, citations and figure numbers in a chapter's Markdown: on the site, and in plain Jupyter."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

_LINK = re.compile(r"\[([^\]]+)\]\(([\w-]+)\.(ipynb|md)(#[\w-]*)?\)")
_NUMBERED = re.compile(r"(^|[.?!]\s+|\n\n)?\{numref\}`((fig|table)-[\w-]+)`")
_TERM = re.compile(r"\{term\}`([^`<]+?)(?: <[^`]+>)?`")
_CITATION = re.compile(r"\{cite:([pt])\}`(\w+)`")


def document(name: str) -> str:
    """A page's file name on the site. Sphinx has a search.html of its own."""
    return "search-chapter" if name == "search" else name


def relink(markdown: str, names: Mapping[str, str]) -> str:
    """Links to these pages go to their new names, and links to any other become text."""

    def moved(link: re.Match[str]) -> str:
        text, page, suffix, anchor = link.groups("")
        return f"[{text}]({names[page]}.{suffix}{anchor})" if page in names else text

    return _LINK.sub(moved, markdown)


def site_links(markdown: str, has_sections: Mapping[str, bool]) -> str:
    """For a site of these pages. A link into one that is only a notice leads to its top."""

    def reachable(link: re.Match[str]) -> str:
        text, page, suffix, _ = link.groups()
        return link[0] if has_sections.get(page) else f"[{text}]({page}.{suffix})"

    return relink(_LINK.sub(reachable, markdown), {name: document(name) for name in has_sections})


def unnumbered(markdown: str, drawn: Collection[str] = ()) -> str:
    """A reference to a figure or table that has no number becomes words."""

    def words(found: re.Match[str]) -> str:
        opening, label, kind = found.groups()
        noun = "figure" if kind == "fig" else kind
        if label in drawn:
            return found[0]
        return f"the {noun}" if opening is None else f"{opening}The {noun}"

    return _NUMBERED.sub(words, markdown)


@cache
def _authors_and_years(bibliography: Path) -> dict[str, tuple[str, str]]:
    from pybtex.database import parse_file  # slow to import

    found = {}
    for key, entry in parse_file(bibliography, "bibtex").entries.items():
        names = [" ".join(person.last_names) for person in entry.persons["author"]]
        found[key] = (" and ".join(names) if len(names) < 3 else f"{names[0]} et al.", entry.fields["year"])
    return found


def for_jupyter(markdown: str, names: Mapping[str, str], bibliography: Path) -> str:
    """Without MyST's roles, which Jupyter would show as they are typed."""

    def cited(found: re.Match[str]) -> str:
        authors, year = _authors_and_years(bibliography)[found[2]]
        return f"({authors}, {year})" if found[1] == "p" else f"{authors} ({year})"

    sections = re.sub(r"\.ipynb#[\w-]*\)", ".ipynb)", markdown)  # Jupyter spells their anchors otherwise
    return _CITATION.sub(cited, _TERM.sub(r"\1", unnumbered(relink(sections, names))))
