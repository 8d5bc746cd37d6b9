"""Parameters and building, on a book of two tiny chapters."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import nbformat
import papermill
import psutil
import pytest
from bs4 import BeautifulSoup
from sklearn.datasets import load_digits

from fslib.book.site import repository
from fslib.book.site.chapters import assign, find_chapters, read_values
from fslib.sources import ROOT

CHAPTER = """# %% [markdown]
# # Tiny
# See [the other](other.ipynb).

# %% tags=["parameters"]
cell: str = "1111"  # A cell

# %%
from IPython.display import display

print("got", repr(cell), 1 / len(cell))
link = f'<a href="data:text/csv;base64,{cell * 4}">{cell}</a>'
display({"text/html": link}, raw=True, metadata={"export": "KEY"})

# %% [markdown] tags=["solution"]
# The secret.
"""


@pytest.mark.parametrize(
    ("arguments", "valid"),
    [
        (["-p", "alhpa", "0.1"], "alpha"),
        (["-p", "alpha", "high"], "a number > 0 and < 1"),
        (["-p", "alpha", "2"], "a number > 0 and < 1"),
        (["-p", "alpha", "nan"], "a number > 0 and < 1"),
        (["-p", "strategy", "median"], "quantile, uniform, kmeans"),
        (["-p", "log", "maybe"], "true or false"),
        (["-p", "methods", "jmi,nope"], "mrmr"),
        (["-p", "settings", "bins=1"], "greater than or equal to 2"),
        (["-p", "run", "nowhere"], "thesis"),
        (["theory", "-p", "alpha", "0.1"], "seed"),
        (["thoery"], "theory"),
        (["-f", "absent.yml"], "absent.yml"),
    ],
)
def test_a_bad_parameter_exits_2_before_anything_runs(cli, tmp_path, arguments, valid):
    result = cli("build", "--out", tmp_path / "site", *arguments)
    assert result.returncode == 2 and valid in result.stderr
    assert not (tmp_path / "site").exists()


def test_values_keep_their_types(tmp_path):
    (tmp_path / "p.yml").write_text(
        "cell: 0011\nlog: false\ndatasets: [wine, 61]\nstatistics.alpha: 0.01\nalpha: 0.1\n"
    )
    values = assign(
        find_chapters(ROOT, ["datasets", "statistics", "runtime"]), read_values(tmp_path / "p.yml")
    )
    assert values["datasets"] == {"cell": "0011", "log": False}
    assert (values["statistics"], values["runtime"]["alpha"]) == (
        {"datasets": ["wine", "61"], "alpha": 0.01},
        0.1,
    )


def test_params_lists_every_parameter_with_a_meaning(cli):
    assert (
        "alpha = 0.05\n      The significance level.\n      Takes a number > 0 and < 1."
        in cli("params").stdout
    )
    assert all(each.meaning for chapter in find_chapters(ROOT) for each in chapter.parameters.values())


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / "root"
    monkeypatch.setattr("fslib.cli.book.ROOT", root)
    shutil.copytree(ROOT / "book/static", root / "book/static")
    shutil.copy(ROOT / "_config.yml", root)
    shutil.copy(ROOT / "book/references.bib", root / "book")
    (root / "notebooks").mkdir()
    for name in "1_tiny", "2_other":
        (root / f"notebooks/{name}.py").write_text(CHAPTER.replace("KEY", name[2:]))
    (root / "book/index.md").write_text("# Front\n\n<!-- export: tiny -->\n\n<!-- export: other -->\n")
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: book/index\nparts:\n- chapters: [file: notebooks/1_tiny, file: "
        "notebooks/2_other]"
    )
    return root


def article(path):
    return BeautifulSoup(path.read_text(), "html.parser").article


def test_one_chapter_changes_and_the_rest_stays(root, tmp_path, cli):
    site = tmp_path / "out/html"
    cli("build", "--out", site.parent, "-p", "other.cell", "22", "--no-solutions")
    other, stale = (
        article(site / "other.html"),
        article(site / "tiny.html").select(".cell_output a")[0]["href"],
    )
    (site / "CNAME").write_text("mine")
    built = cli("build", "tiny", "-p", "cell", "0011", "--out", site.parent)
    assert built.stdout == f"{site / 'tiny.html'}\n" and "Running other" not in built.stderr
    assert (
        article(site / "other.html") == other and (site / other.select(".cell_output a")[0]["href"]).exists()
    )
    assert (
        "got '0011'" in article(site / "tiny.html").text and "secret" not in article(site / "tiny.html").text
    )
    assert (site / "CNAME").exists() and not (site / stale).exists()
    front = article(site / "index.html").text
    assert "tiny, built with cell = 0011" in front and "other, built with cell = 22" in front

    (site / "files/other.ipynb").write_text("my answers")
    refused = cli("build", "tiny", "--out", site.parent)
    assert refused.returncode == 2 and "other.ipynb" in refused.stderr


def jupyter_book(root, *options):
    command = [Path(sys.executable).with_name("jupyter-book"), "build", ".", *options]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


def test_plain_jupyter_book_builds_the_same_site_and_shares_it(root, tmp_path, cli, contents):
    assert jupyter_book(root, "-W").returncode == 0
    site = root / "_build/html"
    assert "got '1111'" in article(site / "tiny.html").text and "1111" in article(site / "index.html").text
    cli("build", "--out", tmp_path / "ours")
    assert contents(site).keys() == contents(tmp_path / "ours/html").keys()
    for page in site.glob("*.html"):
        assert page.read_bytes() == (tmp_path / "ours/html" / page.name).read_bytes(), page.name

    assert cli("build", "tiny", "-p", "cell", "22", "--out", root / "_build").returncode == 0
    (site / "tiny.html").write_text("edited")
    refused = jupyter_book(root)
    assert refused.returncode == 2 and "tiny.html would be replaced" in refused.stderr
    assert "Traceback" not in refused.stderr and (site / "tiny.html").read_text() == "edited"


def test_a_warning_that_one_build_let_pass_fails_a_strict_one(root):
    (root / "book/index.md").write_text("# Front\n\n{term}`absent`\n")
    assert jupyter_book(root).returncode == 0
    assert jupyter_book(root, "-W").returncode != 0


def test_another_builder_is_refused_before_any_chapter_runs(root):
    refused = jupyter_book(root, "--builder", "linkcheck")
    assert (
        refused.returncode == 2 and "only as a website" in refused.stderr and "Running" not in refused.stderr
    )


def test_a_failed_chapter_leaves_the_last_site_whole(root, tmp_path, cli, contents):
    out = tmp_path / "out {x}"
    cli("build", "tiny", "-p", "cell", "0011", "--no-solutions", "--out", out)
    text = article(out / "html/tiny.html").text
    assert "got '0011'" in text and "cell = 0011" in text and "See the other." in text
    assert not any(b"The secret" in content for content in filter(None, contents(out).values()))
    site = contents(out / "html")
    assert not any(str(tmp_path).encode() in content for content in filter(None, site.values()))
    failed = cli("build", "tiny", "-p", "cell", "", "--out", out)
    assert failed.returncode == 1 and re.search("Chapter tiny failed.*ZeroDivisionError", failed.stderr)
    assert contents(out / "html") == site


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("build", ["html/mine.txt"]),
        ("build", ["html/.buildinfo", "html/index.html"]),
        ("report", ["html/.buildinfo", "html/index.html"]),
        ("report", ["advice.json"]),
    ],
)
def test_somebody_elses_site_is_refused(cli, tmp_path, contents, command, names):
    (tmp_path / "html").mkdir()
    for name in *names, "t.csv":
        (tmp_path / name).write_text('{"method": "mine"}')
    before = contents(tmp_path)
    options = [tmp_path / "t.csv", "--target", "y"] if command == "report" else []
    refused = cli(command, *options, "--out", tmp_path)
    assert refused.returncode == 2 and "would be replaced" in refused.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_workers_end_with_a_report(tmp_path, how):
    load_digits(as_frame=True).frame.to_csv(tmp_path / "t.csv", index=False)
    asked = ["t.csv", "--target", "target", "--classifier", "mlp", "--out", "out"]
    asked += ["--methods", "auto,cmim,jmi", "--tolerance", "1"]  # slow enough to need workers
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": "2"}
    driver = psutil.Popen([sys.executable, "-m", "fslib", "report", *asked], cwd=tmp_path, env=environment)

    def is_working(process):
        with suppress(psutil.Error):
            return "LokyProcess" in " ".join(process.cmdline()) and process.cpu_times().user > 1

    while not any(map(is_working, family := driver.children(recursive=True))):
        assert driver.poll() is None
        time.sleep(0.2)
    getattr(driver, how)()
    left = psutil.wait_procs([driver, *family], timeout=30)[1]
    running = [each for each in left if each.status() != psutil.STATUS_ZOMBIE]
    for each in running:
        each.kill()
    assert not running
    assert how == "kill" or not list(tmp_path.glob("out/.staging*"))


def test_notebooks_never_overwrite_a_students_work(cli, tmp_path):
    assert [cli("notebooks", "--out", tmp_path).returncode for _ in range(2)] == [0, 0]
    (tmp_path / "01-theory.ipynb").write_text("my answers")
    assert "01-theory.ipynb" in cli("notebooks", "--out", tmp_path).stderr
    assert (tmp_path / "01-theory.ipynb").read_text() == "my answers"


def test_a_report_keeps_users_text_as_text(cli, tmp_path):
    names = ["<script>alert(1)</script>", "cost_$_per_$ ```{raw}", "_a <!-- export: advice --> [x](y.md)"]
    rows = [f"{n % 2 + n / 50};{n % 7};{n % 5};{'<b>&'[n % 2 :]}" for n in range(40)]
    file = tmp_path / "{my} <i>data.csv"
    file.write_text("\n".join([";".join([*names, "y"]), *rows]))
    assert (
        cli("report", file, "--target", "y", "--classifier", "nb", "--out", tmp_path / "out").returncode == 0
    )
    article = BeautifulSoup((tmp_path / "out/html/your-data.html").read_text(), "html.parser").article
    assert names[0] in article.get_text() and file.name in article.get_text()
    assert not article.select("script, b, .computed i, .parameters i")
    assert json.loads((tmp_path / "out/advice.json").read_text())["columns"] == names[:1]


def test_the_how_to_page_works(mirror, tmp_path, monkeypatch):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "book/your-selector.md").read_text(), re.S)
    program = "".join(source for language, source in blocks if language == "python")
    commands = "".join(source for language, source in blocks if language == "bash")
    (tmp_path / "mine.py").write_text(program)
    monkeypatch.setenv("FSLIB_DATA_DIR", str(mirror))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    subprocess.run(["bash", "-ec", commands], cwd=tmp_path, check=True)
    for name in "my-book/html/statistics", "my-book/html/audit", "my-board/leaderboard":
        page = BeautifulSoup((tmp_path / f"{name}.html").read_text(), "html.parser")
        assert {"mine:Fisher", "JMI"} <= {cell.get_text() for cell in page.select("td")}
    assert "mine:LightTails" in article(tmp_path / "my-book/html/no-labels.html").text


@pytest.mark.parametrize("chapter", find_chapters(ROOT), ids=lambda chapter: chapter.name)
def test_papermill_sees_the_same_parameters(chapter, tmp_path):
    nbformat.write(chapter.notebook(), tmp_path / "chapter.ipynb")
    assert list(papermill.inspect_notebook(tmp_path / "chapter.ipynb")) == list(chapter.parameters)


def test_a_chapter_runs_again_only_if_it_or_its_inputs_changed(root, tmp_path, cli, monkeypatch):
    def ran(fingerprint, cell):
        prepared = []
        inputs = SimpleNamespace(environment={}, fingerprint=lambda _: fingerprint, prepare=prepared.append)
        monkeypatch.setattr("fslib.book.site.build.ChapterInputs", lambda out: inputs)
        built = cli("build", "tiny", "-p", "cell", cell, "--out", tmp_path)
        assert f"got '{cell}'" in article(tmp_path / "html/tiny.html").text
        assert prepared == [{"cell": cell}] * built.stderr.count("Running tiny")
        return bool(prepared)

    builds = [("a", "0011"), ("a", "0011"), ("b", "0011"), ("b", "0101"), (None, "0101"), (None, "0101")]
    assert [ran(*build) for build in builds] == [True, False, True, True, True, True]
    assert ran("c", "0101")
    [download] = tmp_path.glob("html/files/*.csv")
    download.unlink()
    assert ran("c", "0101") and download.exists()


def test_a_rebuilt_site_is_the_same_as_a_fresh_one(root, tmp_path, cli):
    again = tmp_path / "again"
    untouched = again / ".fslib-build/sphinx/doctrees/other.doctree"

    def pages(out):
        return {path.name: re.sub(rb"\?v=\w+", b"", path.read_bytes()) for path in out.glob("html/*.html")}

    cli("build", "--out", again)
    read_at = untouched.stat().st_mtime_ns
    cli("build", "tiny", "-p", "cell", "22", "--out", again)
    assert untouched.stat().st_mtime_ns == read_at
    cli("build", "-p", "tiny.cell", "22", "--out", tmp_path / "fresh")
    assert pages(again) == pages(tmp_path / "fresh") and len(pages(again)) > 3

    chapter = root / "notebooks/1_tiny.py"
    chapter.write_text(chapter.read_text().replace("# Tiny", "# Renamed"))
    cli("build", "tiny", "--out", again)
    before = pages(again)
    assert b"Renamed" in before["other.html"]  # in its sidebar

    chapter.write_text(chapter.read_text().replace("# See", "# {term}`absent` See"))
    for _ in range(2):  # Sphinx would not warn again of a page that it has read
        failed = cli("build", "tiny", "--out", again)
        assert failed.returncode == 1 and "absent" in failed.stderr and pages(again) == before


FINDING = """
# %% [markdown]
# {numref}`table-names` lists them, and so would {numref}`fig-absent`.

# %%
import pandas as pd

from fslib.book import say, table, when

table(pd.DataFrame({"name": ["<b>x</b>"]}), "Of ```{raw} <i>*a*</i> $b$ {term}`c`", name="names")
say(when(cell == "22", "Plain words.", "A bare fact."))
"""


def test_a_false_finding_fails_the_defaults_and_gives_way_elsewhere(root, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("FSLIB_REPOSITORY", "git@example.org:them/book.git")
    (root / "notebooks/1_tiny.py").write_text(CHAPTER + FINDING)
    failed = cli("build", "tiny", "--out", tmp_path)
    assert failed.returncode == 1 and re.search("(?s)do not bear out.*Plain words", failed.stderr)
    cli("build", "tiny", "-p", "cell", "33", "--out", tmp_path)
    file = tmp_path / "html/tiny.html"
    page = article(file)
    shown = " ".join(each.text for each in page.select("p"))
    assert "A bare fact." in shown and "Plain words." not in shown
    assert "Table 1 lists them, and so would the figure." in shown
    assert "Of ```{raw} <i>*a*</i> $b$ {term}`c`" in shown and not page.select("b, i, em")
    assert 'href="https://example.org/them/book"' in file.read_text()


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://me:secret@example.org/them/book.git", "https://example.org/them/book"),
        ("ssh://git@example.org/them/book", "https://example.org/them/book"),
        ("/home/me/book", None),
        ('https://example.org/"><script>', None),
    ],
)
def test_the_repository_is_the_origin_without_its_secrets(tmp_path, monkeypatch, remote, address):
    monkeypatch.delenv("FSLIB_REPOSITORY", raising=False)
    for command in ["init", "--quiet"], ["remote", "add", "origin", remote]:
        subprocess.run(["git", *command], cwd=tmp_path, check=True)
    assert repository.address(tmp_path) == address


def test_an_edit_that_only_the_site_shows_is_built(root, tmp_path, cli):
    [path] = root.glob("notebooks/*tiny.py")
    for word in "before", "after":
        path.write_text(path.read_text() + f'\n# %% tags=["site"]\nprint("{word} the edit")\n')
        cli("build", "tiny", "--out", tmp_path)
    assert "after the edit" in (tmp_path / "html/tiny.html").read_text()
