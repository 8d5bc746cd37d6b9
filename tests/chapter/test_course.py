"""What students get: the visible cells, the notebooks, the marking and the assignment."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import fslib
from fslib.chapter import marking
from fslib.publish.chapters import find_chapters, tags
from fslib.publish.course import write_notebooks
from fslib.sources import BOOK, ROOT

CHAPTERS = find_chapters(ROOT)
every_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory):
    folders = [tmp_path_factory.mktemp(name) for name in ("students", "teacher")]
    for folder, solutions in zip(folders, (False, True), strict=True):
        write_notebooks(CHAPTERS, folder, solutions)
    return folders


@every_chapter
def test_the_visible_cells_are_short_and_use_the_public_api(chapter):
    lessons = [cell.source for cell in chapter.notebook().cells if "lesson" in tags(cell)]
    assert len(lessons) >= 3
    for source in lessons:
        assert len(source.splitlines()) <= 15 and "from fslib" not in source, source
        assert set(re.findall(r"fslib\.(\w+)", source)) <= set(fslib.__all__)


@every_chapter
def test_students_get_no_answers_no_plumbing_and_no_raw_markup(chapter, handed_out):
    student, teacher = (
        nbformat.read(folder / f"{chapter.numbered_name}.ipynb", 4).cells for folder in handed_out
    )
    assert sum("exercise" in tags(cell) for cell in student) >= 3
    assert not any("solution" in tags(cell) for cell in student)
    assert all("Solution" in cell.source[:12] for cell in teacher if "solution" in tags(cell))
    for before, cell in zip(student, student[1:], strict=False):
        if "check" in tags(cell):
            name = re.fullmatch(rf'mark\("{chapter.name} \d", (\w+)\)', cell.source)[1]
            assert before.source == f"{name} = None  # your answer"
        if cell.cell_type == "code" and re.search(r"\b(say|show|table)\(", cell.source):
            assert cell.metadata.jupyter.source_hidden and "widget(" not in cell.source
    markdown = "\n".join(cell.source for cell in student if cell.cell_type == "markdown")
    assert not re.search(r":::|```\{|\{[a-z:]+\}`|<!--|\.md[#)]|Try it", markdown)
    assert all((handed_out[0] / name).exists() for name in re.findall(r"\]\((.*?)\)", markdown))
    assert all(word in markdown for word in ("*Aims:*", "*Prerequisites:*", "*Time:*", "Take-away", "Quiz"))


@every_chapter
def test_every_finding_has_a_condition_that_can_fail(chapter):
    calls = [
        node for node in ast.walk(ast.parse(chapter.path.read_text("utf-8"))) if isinstance(node, ast.Call)
    ]
    conditions = [call.args[0] for call in calls if ast.unparse(call.func) == "when"]
    assert conditions and not any(isinstance(each, ast.Constant) for each in conditions)


@pytest.fixture
def marked(monkeypatch):
    def mark(exercise, answer):
        said = []
        monkeypatch.setattr(marking, "say", said.append)
        marking.mark(exercise, answer)
        return said[0]

    return mark


@pytest.mark.parametrize(
    ("exercise", "right", "wrong"),
    [
        ("scorecard 2", ["CFS", "cfs", " Cfs "], ["CMIM", 3]),
        ("runtime 2", ["MLP", "mlp"], ["LDA"]),
        ("datasets 2", [1111, "1111"], [111, "1110"]),
        ("theory 1", [0.05, "0.049", np.float32(0.0488), pd.Series([0.05])], [0.034, 5, "small", np.nan]),
        ("theory 2", [0.9, 90, "90%"], [0.5, 50]),
        ("audit 1", [0.33, 1 / 3], [0.11, 0.4]),
    ],
)
def test_right_answers_pass_in_any_form_and_wrong_ones_get_a_hint(marked, exercise, right, wrong):
    assert {marked(exercise, answer) for answer in right} == {"Correct."}
    assert {marked(exercise, answer) for answer in wrong} == {f"Not right yet. {marking.KEYS[exercise].hint}"}
    assert "one number" in marked(exercise, [0.5, 0.5])


@pytest.mark.parametrize("folds", [3, 5, 10])
def test_the_leakage_exercises_take_any_folds_and_tell_the_two_apart(marked, folds):
    X, y = np.random.default_rng(0).normal(size=(100, 5000)), np.arange(100) % 2
    leaky = cross_val_score(GaussianNB(), fslib.Gini(20).fit_transform(X, y), y, cv=folds).mean()
    honest = cross_val_score(make_pipeline(fslib.Gini(20), GaussianNB()), X, y, cv=folds).mean()
    verdicts = [marked(f"theory {n}", score) == "Correct." for n in (2, 3) for score in (leaky, honest)]
    assert verdicts == [True, False, False, True]


def test_the_assignment_works_as_written(tmp_path, monkeypatch):
    selector = re.search(r"```python\n(.*?)```", (BOOK / "your-selector.md").read_text("utf-8"), re.S)[1]
    assignment = (BOOK / "teaching.md").read_text("utf-8").partition("## An assignment")[2]
    (tmp_path / "mine.py").write_text(selector)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    commands = "".join(re.findall(r"```bash\n(.*?)```", assignment, re.S))
    subprocess.run(["bash", "-ec", commands], cwd=tmp_path, check=True)
    page = (tmp_path / "report-4217/html/statistics.html").read_text("utf-8")
    assert "mine:Fisher" in page and ">random<" in page and "seed=4217" in page

    (tmp_path / "mine.py").unlink()
    checked = subprocess.run(["fslib", "verify", "run-4217"], cwd=tmp_path, capture_output=True, text=True)
    assert checked.returncode == 0
    assert (
        "Not recomputed: the results of mine:Fisher" in checked.stdout and "Recomputed 40" in checked.stdout
    )
