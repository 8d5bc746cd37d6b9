"""What a reader can type into or click: the search, the stepper, the explorer and the form."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import fslib
from fslib.analysis.names import colour, label
from fslib.study.recorded import recorded_runs

pytestmark = pytest.mark.xdist_group("site")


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


@pytest.mark.parametrize(
    ("query", "word"),
    [("Holm's", "holm('s|’s)?"), ("p-value", "p-values?"), ("mean rank", "(mean|rank)(s|ed|ing)?")],
)
def test_search_puts_an_explanation_first_and_marks_whole_words(visit, query, word):
    page = visit(f"search.html?q={query}")
    hits = page.locator("#search-results li > a")
    expect(hits.first).to_have_attribute("href", re.compile(r"^(glossary|statistics|selection-today)\.html"))
    addresses = hits.evaluate_all("links => links.map(link => link.href)")
    assert len(addresses) == len(set(addresses))
    hits.first.click()
    expect(page.locator(".highlighted").first).to_be_attached()
    marked = set(page.locator(".highlighted").all_text_contents())
    assert all(re.fullmatch(word, text, re.I) for text in marked), marked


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
    marks, ranking = page.locator(".mark-symbol.role-mark path"), page.locator(".equal-sizes table")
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
    expect(page.locator(".equal-sizes td:first-child")).to_have_text(["1 (tie)"] * 8)
    page.locator(".mark-symbol.role-mark path").last.click()
    expect(page.get_by_role("status")).to_have_text(re.compile(r"Gini, .*mRMR at m\^0.9: .*\d points"))
    choose(page, task="multiclass")
    assert "wilt" not in page.locator("select[name=dataset]").inner_text()
    choose(page, run="clustering")
    assert page.locator("select[name=classifier] option").all_inner_texts() == ["all", "NB", "tree"]


def test_the_explorer_ranks_equal_sizes_and_own_sizes_apart(visit, site):
    page = visit("explorer.html")
    choose(page, run="modern", task="regression", classifier="KNN")
    rows = pd.read_csv(site / page.get_by_role("link", name="scores-modern.csv").get_attribute("href"))
    rows = rows.query("task == 'regression' and classifier == 'knn' and method == 'cfs'")
    rows = rows.assign(is_own=rows["size"] == "own", kept=100 * rows["n_selected"] / rows["n_features"])
    by_dataset = rows.groupby(["is_own", "family", "dataset"])[["difference", "kept"]].mean()
    by_family = by_dataset.groupby(["is_own", "family"]).mean()
    equal, own = by_family.loc[False], by_family.loc[True]
    expect(page.locator(".equal-sizes")).to_contain_text(f"CFS{equal['difference'].mean():+.2f}")
    mean, median = own["difference"].agg(["mean", "median"])
    expect(page.locator(".own-sizes")).to_contain_text(
        f"CFS{mean:+.2f}{median:+.2f}{own['kept'].median():.0f}%"
    )
    expect(page.locator(".own-sizes")).to_contain_text("Boruta")
    expect(page.locator(".equal-sizes")).not_to_contain_text("Boruta")


def test_the_explorer_shows_an_unsupervised_run(visit):
    page = visit("explorer.html")
    choose(page, run="unsupervised", classifier="Ward", dataset="satimage")
    rows = fslib.load_run("unsupervised").results.query("dataset == '182' and classifier == 'ward'")
    means = 100 * rows.groupby("method")["nmi"].mean()
    expect(page.locator(".equal-sizes")).to_contain_text(f"auto{means['auto'] - means['none']:+.2f}")
    expect(page.get_by_role("status")).to_contain_text("Score: NMI")


def test_the_reader_picks_the_explorers_lines(visit):
    page = visit("explorer.html?run=modern")
    lines = page.locator(".mark-line.role-mark path")
    expect(lines).to_have_count(5)
    page.get_by_label("random", exact=True).check()
    expect(lines).to_have_count(6)
    page.reload()
    expect(lines).to_have_count(6)


def test_the_form_agrees_with_guideline(visit):
    form = visit("guidelines.html").locator(".guide")
    form.locator("select").select_option("KNN")
    for shape in (891, 16, 2, 0.8), (892, 17, 2, 0.82), (891, 17, 3, 0.82), (892, 16, 5, 0.1):
        for field, value in zip(form.locator("input").all(), shape, strict=True):
            field.fill(str(value))
        answer = fslib.guideline(*shape, "knn")
        expect(form).to_contain_text(f"use {label(answer.ours)}, and keep {answer.n_features_to_select} of")
        expect(form).to_contain_text(f"has {label(answer.published)} in this cell")
    form.locator("input").first.fill("-3")
    expect(form).not_to_contain_text(", and keep")


def test_the_form_says_when_a_table_is_untested_and_survives_the_back_button(visit):
    page = visit("guidelines.html")
    page.get_by_label("Columns", exact=True).fill("100")
    page.locator(".bd-sidebar-primary a[href='glossary.html']").click()
    page.go_back()
    expect(page.get_by_label("Columns", exact=True)).to_have_value("100")
    expect(page.locator(".guide")).to_contain_text("keep 63 of the 100 columns")

    page.get_by_label("Rows", exact=True).fill("80")
    page.get_by_label("Columns", exact=True).fill("6000")
    expect(page.locator(".guide")).to_contain_text("No table in our evidence is like this")
    expect(page.locator(".guide")).not_to_contain_text(", and keep")
    expect(page.locator(".guide a")).to_have_attribute("href", "selection-today.html")
    with pytest.warns(UserWarning, match="untested"):
        fslib.guideline(80, 6000)
