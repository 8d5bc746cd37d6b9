"""Parameters and building, on a book of two tiny chapters."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill
import pytest
from bs4 import BeautifulSoup

from fslib.errors import InputError, WorkError
from fslib.publish.chapters import assign, find_chapters, read_values
from fslib.publish.site import build
from fslib.sources import ROOT

CHAPTER = """# %% [markdown]
# # Tiny
# See [the other](other.ipynb).

# %% tags=["parameters"]
cell: str = "1111"  # A cell

# %%
print("got", repr(cell), 1 / len(cell))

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


def test_a_failed_chapter_leaves_the_last_site_whole(tmp_path):
    root, out = tmp_path / "root", tmp_path / "out {x}"
    shutil.copytree(ROOT / "book/static", root / "book/static")
    shutil.copy(ROOT / "_config.yml", root)
    (root / "notebooks").mkdir()
    for name in "1_tiny", "2_other":
        (root / f"notebooks/{name}.py").write_text(CHAPTER)
    (root / "book/index.md").write_text("# Front\n")
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: book/index\nparts:\n- chapters: [file: notebooks/1_tiny, file: "
        "notebooks/2_other]"
    )
    page = build(root, out, ["tiny"], {"cell": "0011"}, solutions=False).with_name("tiny.html")
    text = BeautifulSoup(page.read_text(), "html.parser").get_text()
    assert "got '0011'" in text and "cell = 0011" in text and "See the other." in text
    site = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert not any(b"The secret" in content or str(tmp_path).encode() in content for content in site.values())
    with pytest.raises(WorkError, match="Chapter tiny failed.*ZeroDivisionError"):
        build(root, out, ["tiny"], {"cell": ""})
    assert site == {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_a_folder_that_is_not_a_site_is_not_replaced(tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html/mine.txt").touch()
    with pytest.raises(InputError, match="not a built book"):
        build(ROOT, tmp_path, ["theory"], {})


def test_notebooks_never_overwrite_a_students_work(cli, tmp_path):
    assert [cli("notebooks", "--out", tmp_path).returncode for _ in range(2)] == [0, 0]
    (tmp_path / "theory.ipynb").write_text("my answers")
    assert "theory.ipynb" in cli("notebooks", "--out", tmp_path).stderr
    assert (tmp_path / "theory.ipynb").read_text() == "my answers"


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
    (tmp_path / "mine.py").write_text(blocks[0][1])
    monkeypatch.setenv("FSLIB_DATA_DIR", str(mirror))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    subprocess.run(["bash", "-ec", "".join(source for _, source in blocks[1:])], cwd=tmp_path, check=True)
    for name in "statistics", "audit":
        page = BeautifulSoup((tmp_path / f"my-book/html/{name}.html").read_text(), "html.parser")
        assert {"mine:Fisher", "JMI"} <= {cell.get_text() for cell in page.select("td")}


@pytest.mark.parametrize("chapter", find_chapters(ROOT), ids=lambda chapter: chapter.name)
def test_papermill_sees_the_same_parameters(chapter, tmp_path):
    nbformat.write(chapter.notebook(), tmp_path / "chapter.ipynb")
    assert list(papermill.inspect_notebook(tmp_path / "chapter.ipynb")) == list(chapter.parameters)
