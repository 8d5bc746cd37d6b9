"""The whole book in a browser, served under a sub-path."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from fslib.publish.chapters import find_chapters
from fslib.publish.pages import document
from fslib.publish.site import build
from fslib.sources import BOOK, ROOT

pytestmark = pytest.mark.xdist_group("site")
CHAPTERS = find_chapters(ROOT)
PAGES = [*(document(chapter.name) for chapter in CHAPTERS), *sorted(path.stem for path in BOOK.glob("*.md"))]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """FSLIB_SITE names a site that is built already."""
    built = os.environ.get("FSLIB_SITE")
    return Path(built).resolve() if built else build(ROOT, tmp_path_factory.mktemp("book"), [], {}).parent


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, site):
    """Open a page. Afterwards, there must have been no script error, failed request or outside request."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site.parent))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    base, problems, context = f"http://127.0.0.1:{server.server_port}/{site.name}/", [], browser.new_context()
    context.route(
        lambda url: not url.startswith(base),
        lambda route: (problems.append(route.request.url), route.abort()),
    )
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("response", lambda response: response.status < 400 or problems.append(response.url))

    def open_page(name, width=1280, scheme="light"):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        page.goto(base + name)
        page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield open_page
    context.close()
    server.shutdown()
    server.server_close()
    assert not problems


def soup(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_on_a_phone(visit, name):
    page = visit(f"{name}.html", 390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".math").count() == page.locator(".math:has(svg)").count()
    assert page.locator("[data-mjx-error]").count() == 0
    violations = (
        Axe().run(page, options={"preload": False, "resultTypes": ["violations"]}).response["violations"]
    )
    serious = {
        each["id"]: each["nodes"][0]["html"]
        for each in violations
        if each["impact"] in ("serious", "critical")
    }
    assert not serious


def test_no_internal_link_is_broken(site):
    pages = {path.name: soup(path) for path in site.glob("*.html")}
    ids = {name: {node["id"] for node in page.select("[id]")} | {""} for name, page in pages.items()}
    for name, page in pages.items():
        for link in page.select("a[href], img[src], iframe[src]"):
            url = urlsplit(link.get("href") or link["src"])
            if not url.scheme:
                assert (site / unquote(url.path or name)).exists(), (name, url)
                assert url.fragment in ids.get(url.path or name, {""}), (name, url)


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_a_chapter_is_complete(site, chapter):
    article = soup(site / f"{document(chapter.name)}.html").article
    assert article.select("figure img")
    assert all(
        image["alt"] and image.find_next_sibling("figcaption").text for image in article.select("figure img")
    )
    assert len(article.select("details.solution")) >= 4 and article.select("details.parameters")
    assert not any(
        text in article.text for text in ("cannot be made here", "not built", " nan", str(ROOT), "<Axes")
    )


def test_the_front_page_has_its_answers(site):
    article = soup(site / "index.html").article
    assert len(article.select(".computed p")) == 9 and article.select("figure img")


def test_search(visit):
    expect(
        visit("search.html?q=Nogueira").locator("#search-results a[href^='audit.html']").first
    ).to_be_visible()


def test_the_menu_on_a_phone(visit):
    page = visit("index.html", 390)
    page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary a[href='glossary.html']").click()
    expect(page.locator("article h1")).to_contain_text("Glossary")


def test_the_stepper(visit):
    stepper = visit("theory.html").locator(".stepper")
    stepper.get_by_label("Method").select_option("CMIM")
    for name in "A", "Next pick", "copy":
        stepper.get_by_role("button", name=name, exact=True).click()
    expect(stepper).to_contain_text("No. CMIM picks B.")
    expect(stepper).to_contain_text("I(Y;X|A)")


def test_the_explorer(visit):
    frame = visit("explorer.html").frame_locator("iframe")
    marks = frame.locator(".mark-symbol.role-mark path")
    expect(marks).to_have_count(45)
    for menu, choice in {
        "task": "multiclass",
        "classifier": "KNN",
        "dataset": "texture",
        "protocol": "thesis",
    }.items():
        before = marks.first.get_attribute("aria-label")
        frame.locator(f"select[name={menu}]").select_option(label=choice)
        expect(marks.first).not_to_have_attribute("aria-label", before)
    expect(marks).to_have_count(40)


def test_figures_keep_their_colours_in_the_dark(visit):
    page = visit("statistics.html", scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("figure img").first).to_have_css("filter", "none")
    expect(page.locator(".text_html").first).to_have_css("background-color", "rgba(0, 0, 0, 0)")
