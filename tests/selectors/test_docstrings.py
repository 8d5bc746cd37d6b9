"""Every public class shows how to use it, whose it is, and where the book teaches it."""

import doctest
import inspect
import re

import pytest
from pybtex.database import parse_file

import fslib
from fslib.book.site.chapters import find_chapters
from fslib.book.site.references import document
from fslib.sources import BOOK, ROOT

PUBLIC = [getattr(fslib, name) for name in fslib.__all__]
every_class = pytest.mark.parametrize("kind", list(filter(inspect.isclass, PUBLIC)))
PAGES = {path.stem: path for path in BOOK.glob("*.md")}
PAGES |= {document(chapter.name): chapter.path for chapter in find_chapters(ROOT)}


def section(kind, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w+\n-+\n|\Z)", inspect.cleandoc(kind.__doc__), re.S | re.M)
    assert found, f"{kind.__name__} has no {title}"
    return found[1]


@pytest.mark.filterwarnings("error")
@every_class
def test_the_example_runs(kind):
    text = section(kind, "Examples")
    example = doctest.DocTestParser().get_doctest(text, {"__name__": "example"}, kind.__name__, None, 0)
    assert kind.__name__ in text and any(step.want for step in example.examples)
    assert not doctest.DocTestRunner(verbose=False).run(example).failed


@every_class
def test_each_reference_is_in_the_bibliography(kind):
    entries = parse_file(BOOK / "references.bib").entries.values()
    works = [(each.persons["author"][0].last_names[0], each.fields) for each in entries]
    for reference in section(kind, "References").strip().split("\n\n"):
        text = " ".join(reference.lower().split())
        assert any(
            text.startswith(author.lower())
            and re.sub("[{}]", "", fields["title"].lower()) in text
            and (fields["year"] in text or fields["year"] == "n.d.")
            for author, fields in works
        ), reference


@every_class
def test_the_link_leads_to_a_heading(kind):
    links = re.findall(r"<([\w-]+)\.html#([\w-]+)>`__", kind.__doc__)
    assert links
    for page, anchor in links:
        headings = re.findall(r"^(?:# )?##+ (.+)", PAGES[page].read_text("utf-8"), re.M)
        assert anchor in [re.sub(r"\W+", "-", heading.lower()).strip("-") for heading in headings]
