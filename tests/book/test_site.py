"""The whole book in a browser, served under a sub-path."""

import inspect
import re
import zipfile
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from matplotlib.image import imread
from playwright.sync_api import expect

import fslib
from fslib import book
from fslib.book import plots
from fslib.book.marking import KEYS
from fslib.book.site.chapters import find_chapters
from fslib.book.site.references import document
from fslib.sources import BOOK, ROOT
from fslib.study.recorded import recorded_runs

pytestmark = pytest.mark.xdist_group("site")
CHAPTERS = find_chapters(ROOT)
PAGES = [*(document(chapter.name) for chapter in CHAPTERS), *sorted(path.stem for path in BOOK.glob("*.md"))]


def soup(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def serious_violations(page, **options):
    found = Axe().run(page, options={"preload": False, "resultTypes": ["violations"], **options})
    return {
        each["id"]: each["nodes"][0]["html"]
        for each in found.response["violations"]
        if each["impact"] in ("serious", "critical")
    }


OVERFLOWING = """[...document.querySelectorAll("article *")].filter(box =>
    box.scrollWidth > box.clientWidth + 1 && ["auto", "scroll"].includes(getComputedStyle(box).overflowX))"""


@pytest.mark.parametrize("name", PAGES)
def test_a_page_on_a_phone(visit, name):
    page = visit(f"{name}.html", 390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".math").count() == page.locator(".math:has(svg)").count()
    assert page.locator("[data-mjx-error]").count() == 0
    page.evaluate("document.querySelectorAll('article details').forEach(each => each.open = true)")
    assert not page.evaluate(f"{OVERFLOWING}.filter(box => box.closest('.math')).map(box => box.outerHTML)")
    page.wait_for_function(f"{OVERFLOWING}.every(box => box.previousElementSibling?.matches('.cue'))")
    assert not serious_violations(page)


@pytest.mark.parametrize("name", ["index", "theory", "statistics", "guidelines", "explorer"])
def test_a_page_in_the_dark(visit, name):
    page = visit(f"{name}.html", scheme="dark")
    assert not serious_violations(page, runOnly=["color-contrast"])
    drawn = page.locator("figure.computed:visible, .text_html:visible, .stream:visible, .explorer")
    for each in drawn.all()[:6]:
        assert np.median(imread(BytesIO(each.screenshot()))[..., :3]) < 0.2


def test_no_internal_link_is_broken(site):
    pages = {path.name: soup(path) for path in site.glob("*.html")}
    ids = {name: {node["id"] for node in page.select("[id]")} | {""} for name, page in pages.items()}
    for name, page in pages.items():
        for link in page.select("a[href], img[src], script[src]"):
            url = urlsplit(link.get("href") or link["src"])
            if not url.scheme:
                assert (site / unquote(url.path or name)).exists(), (name, url)
                assert url.fragment in ids.get(url.path or name, {""}), (name, url)


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_a_chapter_is_complete(site, chapter):
    article = soup(site / f"{document(chapter.name)}.html").article
    assert article.select("figure img") and article.select("a[download$='.csv']")
    assert all(
        image["alt"] and image.find_next_sibling("figcaption").text for image in article.select("figure img")
    )
    referred = {link["href"] for link in article.select("a:has(.std-numref)")}
    for figure in article.select("figure"):
        assert re.match(r"(Figure|Table) \d+", figure.figcaption.text.strip())
        assert f"#{figure['id']}" in referred, figure["id"]
    assert article.select(".std-term") and not re.search(r"\{(numref|term|cite)", article.text)
    assert len(article.select("details.solution")) >= 4 and article.select("details.parameters")
    assert not any(
        text in article.text
        for text in ("cannot be made here", "not built", " nan", "NaN\n", str(ROOT), "<Axes")
    )


def test_the_front_page_has_its_answers_in_plain_words(site):
    article = soup(site / "index.html").article
    answers = [each.text for each in article.select("div.computed p")]
    assert len(answers) == 12 and all(answers) and article.select("figure img")
    assert not re.search(r"regret|m\^|significan|exponent|p [=<]|CFS", article.text)


def test_every_finding_on_the_front_page_links_to_its_evidence(site):
    page = soup(site / "index.html")
    for section in "#what-holds", "#what-to-do", "#if-prediction-is-not-the-aim":
        for finding in page.select(f"{section} div.computed"):
            next_text = finding.find_next_sibling("p")
            assert next_text.text.startswith("See ") and next_text.a, finding.text


def test_every_item_of_future_work_has_a_link_and_a_finding(site):
    section = soup(site / "scorecard.html").select_one("#their-future-work")
    items = [paragraph for paragraph in section.select("p") if re.match(r"\d\. ", paragraph.text)]
    assert len(items) == 8
    for item in items:
        finding = item.find_next_sibling()
        assert item.a and "computed" in finding.get("class", []) and re.search(r"\d", finding.text), item.text


def test_the_contents_drawer_closes(visit):
    page = visit("audit.html", 390)
    page.locator("button.secondary-toggle:visible").click()
    page.locator("dialog[open] a[href='#leakage']").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#leakage h2")).to_be_in_viewport()


def test_a_figure_enlarges_on_a_tap(visit):
    page = visit("statistics.html", 390)
    page.locator("#fig-change img").click()
    assert page.locator("dialog[open] img").bounding_box()["width"] > 1000
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.locator("dialog[open]")).to_have_count(0)


def test_the_menu_on_a_phone(visit):
    page = visit("index.html", 390)
    page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary a[href='glossary.html']").click()
    expect(page.locator("article h1")).to_contain_text("Glossary")


def test_downloads_are_named_and_tidy(visit, site):
    links = [link for name in PAGES for link in soup(site / f"{name}.html").select("a[download$='.csv']")]
    files = {link["download"]: site / link["href"] for link in links}
    assert len(files) == len(links) and "table.csv" not in files
    assert {f"scores-{name.replace('/', '-')}.csv" for name in recorded_runs()} <= files.keys()
    for name in files.keys() - {"claims-evidence.csv"}:  # which is sentences
        cells = pd.read_csv(files[name], dtype=str, nrows=200).stack()
        assert not cells.str.match(r"[\d.]+ (\(|of |to |\| )\d").any(), name
    page = visit("explorer.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="scores-corrected.csv").click()
    assert download.value.suggested_filename == "scores-corrected.csv"
    assert "wilt" in set(pd.read_csv(download.value.path())["name"])


def test_the_api_reference_is_complete(visit):
    page = BeautifulSoup(visit("api.html").content(), "html.parser")
    assert page.select_one("[id='fslib.Selector'] + dd").find("strong", string="order_")
    assert [name for name in book.__all__ if not page.find(string=name)] == []
    assert all(page.select_one(f"[id='fslib.book.plots.{name}']") for name in plots.__all__)
    for name in fslib.__all__:
        entry, public = page.select_one(f"[id='fslib.{name}'] + dd"), getattr(fslib, name)
        described = {
            item.strong.text: item.text.partition(" -- ")[2]
            for item in entry.select(".field-list p:has(> strong)")
        }
        assert all(described.values()) and len(set(described.values())) == len(described), name
        assert not any(text.startswith("As in") for text in described.values()), name
        is_made_by_users = inspect.isclass(public) and name not in ("Advice", "Run", "Scores")
        if is_made_by_users or (described and inspect.isfunction(public)):
            assert set(inspect.signature(public).parameters) <= described.keys(), name


def test_the_notebooks_come_as_one_download(site):
    link = soup(site / "teaching.html").select_one("a[download]")
    names = [Path(name).name for name in zipfile.ZipFile(site / link["href"]).namelist()]
    assert names == sorted(names) and [name[3:] for name in names] == [f"{c.name}.ipynb" for c in CHAPTERS]


@pytest.mark.parametrize("exercise", KEYS)
def test_an_answer_is_not_printed_outside_its_solution(site, exercise):
    expected = KEYS[exercise].expected()
    article = soup(site / f"{document(exercise.split()[0])}.html").article
    for solution in article.select("details.solution"):
        solution.decompose()
    if isinstance(expected, float) and round(expected, 1) != expected:  # a round number may be anywhere
        assert not re.search(rf"(?<![\d.])({expected:.3f}|{expected:.1%})", article.get_text(" "))
