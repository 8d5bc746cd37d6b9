"""What students get: the visible cells, the notebooks, the marking and the assignment."""

import ast
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import fslib
from fslib import book
from fslib.book import marking
from fslib.book.site.chapters import find_chapters, tags
from fslib.book.site.course import write_notebooks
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
        assert len(source.splitlines()) <= 15, source
        assert set(re.findall(r"\bfslib\.(\w+)", source)) <= {*fslib.__all__, "book"}


@every_chapter
def test_a_chapter_imports_only_what_the_reference_documents(chapter):
    reference = (BOOK / "api.md").read_text("utf-8")
    documented = {*book.__all__, *re.findall(r"automodule:: fslib\.book\.(\w+)", reference)}
    for node in ast.walk(ast.parse(chapter.path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("fslib.") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("fslib"):
            assert node.module == "fslib.book" and {alias.name for alias in node.names} <= documented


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


# The usual ways to write each right answer, and the slips that each exercise invites.
ANSWERS = {
    "theory 1": (
        [0.4, "0.396", "0,40", "0.4 bits", np.float32(0.3958), pd.Series([0.4])],
        [0.27, 0.88, 0.49, 4],
    ),
    "theory 2": ([0.85, 85, "85%", "85 %"], [0.5, 50, 0.63]),
    "theory 3": ([0.46, "1/2", "63%"], [0.69, 0.85, "small", np.nan]),
    "datasets 1": ([0.63, "0,626"], [0.99, 0.69, 0.43]),
    "datasets 2": ([1111, "1111"], [111, "1110"]),
    "runtime 1": ([1.73, "1,73"], [2.75, 11, 2, 0.58]),
    "runtime 2": ([0.84, "84%", 84], [0.16, "35%", 0.47]),
    "statistics 1": ([3.34, "3,345"], [-2.01, 2.01, 11.6]),
    "statistics 2": ([2, "2"], [1, 3, 4]),
    "guidelines 1": ([2.67, "2,67", "8/3"], [2, 0.67, 8]),
    "guidelines 2": ([3.45, "3.45 points"], [-3.45, 1.5]),
    "audit 1": ([0.33, 1 / 3, "1/3"], [0.11, 0.4, "2/3"]),
    "audit 2": ([0.392, "39.2%"], [0.88, 0.61]),
    "scorecard 1": ([0.435, "43.5%"], [0.58, 0.218, 0.5]),
    "scorecard 2": ([8, "8.0", "7,99", "8%"], [-8, 7]),
    "search 1": ([27, "27"], [120, 30, 720]),
    "search 2": ([0.922, "92.2%"], [0.96, 0.5]),
    "clustering 1": ([0.64, "64.2%"], [0.44, 0.84, 0.75, 0.76]),
    "clustering 2": ([1.79, "1,788"], [1.38, 0.89]),
    "selection-today 1": ([8, "8.0"], [4, 16, 2]),
    "selection-today 2": (["linear", "linear model", "The linear model."], ["knn", "boosting", "model", 3]),
    "multiclass-loss 1": ([0.2, "1/5", "20%"], ["1/15", "3/64", "2/15"]),
    "multiclass-loss 2": ([34, "34 columns"], [-34, 0]),
    "false-discoveries 1": ([4, "4 columns"], [0, 2, 5]),
    "false-discoveries 2": (["m21", "M21"], ["age", "m2"]),
    "no-labels 1": ([0.4, "2/5"], [0.8, 0.2, 8]),
    "no-labels 2": ([0.67, "67%"], [0.92, 0.34]),
    "your-data 1": ([8, "8 columns"], [4, 16]),
    "your-data 2": ([0.57, "57%"], [0.79, 1]),
}


@pytest.mark.parametrize("exercise", marking.KEYS)
def test_right_answers_pass_in_any_form_and_wrong_ones_get_a_hint(marked, monkeypatch, exercise):
    key, (right, wrong) = marking.KEYS[exercise], ANSWERS[exercise]
    monkeypatch.setitem(marking.KEYS, exercise, key._replace(expected=cache(key.expected)))
    assert {marked(exercise, answer) for answer in right} == {"Correct."}
    assert {marked(exercise, answer) for answer in wrong} == {f"Not right yet. {key.hint}"}
    assert "one number" in marked(exercise, [0.5, 0.5])


def test_the_best_point_of_a_curve_does_not_pass_for_the_nested_score(marked):
    noise, coin = np.random.default_rng(7).normal(size=(100, 20)), np.arange(100) % 2
    with pytest.warns(UserWarning):
        advice = fslib.recommend(noise, coin, "nb", methods="jmi,gini")
    assert marked("your-data 2", advice.score) == "Correct."
    assert marked("your-data 2", advice.curves["score"].max()) != "Correct."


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
