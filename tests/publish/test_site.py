"""The whole book in a browser, served under a sub-path."""

import inspect
import os
import re
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright

import fslib
from fslib.analysis.names import colour, label
from fslib.publish.chapters import find_chapters
from fslib.publish.references import document
from fslib.publish.site import build
from fslib.sources import BOOK, ROOT
from fslib.study.recorded import recorded_runs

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
    assert article.select("figure img")
    assert all(
        image["alt"] and image.find_next_sibling("figcaption").text for image in article.select("figure img")
    )
    referred = {link["href"] for link in article.select("a:has(.std-numref)")}
    for figure in article.select("figure"):
        assert re.match(r"(Figure|Table) \d+", figure.figcaption.text.strip())
        assert f"#{figure['id']}" in referred or figure.details, figure["id"]
    assert article.select(".std-term") and not re.search(r"\{(numref|term|cite)", article.text)
    assert len(article.select("details.solution")) >= 4 and article.select("details.parameters")
    assert not any(
        text in article.text
        for text in ("cannot be made here", "not built", " nan", "NaN\n", str(ROOT), "<Axes")
    )


def test_the_front_page_has_its_answers_in_plain_words(site):
    article = soup(site / "index.html").article
    answers = [each.text for each in article.select("div.computed p")]
    assert len(answers) == 10 and all(answers) and article.select("figure img")
    assert not re.search(r"regret|m\^|significan|exponent|p [=<]|CFS", article.text)


def test_search_leads_to_the_section_and_marks_the_word(visit):
    page = visit("search.html?q=straddle")
    page.locator("#search-results a[href*='audit.html'][href$='#leakage']").click()
    expect(page.locator("#leakage .highlighted")).to_be_in_viewport()


def test_search_shows_neither_tex_nor_code(visit):
    page = visit("search.html?q=entropy")
    expect(page.locator("#search-results a[href$='#measuring-information']")).to_be_visible()
    snippets = " ".join(
        page.locator("#search-results li:not(:has([href*='api.html'])) p.context").all_inner_texts()
    )
    assert "entropy" in snippets.lower() and not re.search(r"\\\w|print\(|import ", snippets)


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


def test_the_stepper(visit):
    stepper = visit("theory.html").locator(".stepper")
    stepper.get_by_label("Method").select_option("CMIM")
    for name in "A", "Next pick", "copy":
        stepper.get_by_role("button", name=name, exact=True).click()
    expect(stepper).to_contain_text("No. CMIM picks B.")
    expect(stepper).to_contain_text("I(Y;X|A)")


def choose(page, **choices):
    for menu, choice in choices.items():
        page.locator(f"select[name={menu}]").select_option(label=choice)


def test_the_explorer_keeps_its_choice_in_the_address(visit):
    page = visit("explorer.html")
    marks, ranking = page.locator(".mark-symbol.role-mark path"), page.locator(".explorer table")
    expect(marks).to_have_count(45)
    assert marks.and_(page.locator("[aria-label*=JMI]")).first.get_attribute("fill") == colour("jmi")
    choose(page, run="thesis", task="multiclass", classifier="KNN", dataset="texture")
    chosen = ranking.inner_text()
    rows = fslib.load_run("thesis").results.query("dataset == '40499' and classifier == 'knn'")
    means = 100 * rows.groupby("method")["accuracy"].mean()
    assert f"JMI\t{means['jmi'] - means['none']:+.2f}" in chosen
    page.get_by_role("link", name="the second paper").click()
    for again in page.go_back, page.reload:
        again()
        expect(marks).to_have_count(40)
        expect(page.locator("select[name=dataset] :checked")).to_have_text("texture")
        assert ranking.inner_text() == chosen


def test_the_explorer_shows_ties_and_offers_only_what_exists(visit):
    page = visit("explorer.html", 390)
    assert sorted(page.locator("select[name=run] option").all_inner_texts()) == recorded_runs()
    choose(page, run="thesis", classifier="NB", dataset="wilt")
    expect(page.locator(".explorer td:first-child")).to_have_text(["1 (tie)"] * 8)
    page.locator(".mark-symbol.role-mark path").last.click()
    expect(page.get_by_role("status")).to_have_text(re.compile(r"Gini, .*mRMR at m\^0.9: .*\d points"))
    choose(page, task="multiclass")
    assert "wilt" not in page.locator("select[name=dataset]").inner_text()
    choose(page, run="clustering")
    assert page.locator("select[name=classifier] option").all_inner_texts() == ["all", "NB", "tree"]


def test_the_explorer_has_regressions_and_keeps_own_sizes_out_of_the_mean(visit, site):
    page = visit("explorer.html")
    choose(page, run="modern", task="regression", classifier="KNN", dataset="tecator")
    rows = pd.read_csv(site / page.get_by_role("link", name="scores-modern.csv").get_attribute("href"))
    rows = rows.query("name == 'tecator' and classifier == 'knn' and method == 'cfs'")
    assert set(rows["metric"]) == {"r2"} and "own" in set(rows["size"])
    mean = rows["difference"][rows["size"] != "own"].mean()
    expect(page.locator(".explorer table")).to_contain_text(f"CFS{mean:+.2f}")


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


def test_the_form_agrees_with_guideline(visit):
    form = visit("guidelines.html").locator(".guide")
    form.locator("select").select_option("KNN")
    for shape in (891, 16, 2, 0.8), (892, 17, 2, 0.82), (891, 17, 3, 0.82), (892, 16, 5, 0.1):
        for field, value in zip(form.locator("input").all(), shape, strict=True):
            field.fill(str(value))
        answer = fslib.guideline(*shape, "knn")
        expect(form).to_contain_text(f"Use {label(answer.ours)}, and keep {answer.n_features_to_select} of")
        expect(form).to_contain_text(f"has {label(answer.published)} in this cell")
    form.locator("input").first.fill("-3")
    expect(form).not_to_contain_text("Use ")


def test_the_api_reference_is_complete(visit):
    page = BeautifulSoup(visit("api.html").content(), "html.parser")
    assert page.select_one("[id='fslib.Selector'] + dd").find("strong", string="order_")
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
