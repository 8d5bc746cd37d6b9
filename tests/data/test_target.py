"""Classes or a quantity."""

import warnings

import numpy as np
import pandas as pd
import pytest

from fslib import AutoSelector, load_table
from fslib.advice.frames import table_of
from fslib.data import expand
from fslib.errors import InputError

rng = np.random.default_rng(0)


def read(tmp_path, y, **options):
    pd.DataFrame({"x": np.arange(len(y)) / 8, "y": y}).to_csv(tmp_path / "t.csv", index=False)
    return load_table(tmp_path / "t.csv", **options)


@pytest.mark.parametrize(
    ("y", "task", "said"),
    [
        (rng.normal(size=300), "regression", False),
        (rng.normal(size=15), "regression", True),
        (rng.normal(50, 15, 500).round(), "regression", True),
        (rng.normal(50, 15, 50_000).round().clip(15, 85).astype(int), "regression", True),
        (np.arange(19) * 1500, "regression", True),
        (np.arange(900) % 300, "regression", False),
        (rng.integers(1, 27, 1000), "classification", True),
        (np.arange(400) % 40, "classification", True),
        (rng.integers(1, 6, 100), "classification", True),
        (rng.choice([1.5, 2.5, 3.5], 100), "regression", True),
        (np.r_[np.zeros(190), rng.uniform(5, 900, 10).round(2)], "regression", True),
        (rng.integers(0, 2, 100), "classification", False),
        (rng.choice([*"abcdefghijklmnopqrstuvwxyz"], 300), "classification", False),
    ],
)
def test_the_task_is_told_from_the_values_and_said_where_it_is_open(tmp_path, y, task, said):
    table = read(tmp_path, y)
    assert table.task == task
    assert table_of(table.X, y, None, None)[0].task == task
    with warnings.catch_warnings(action="ignore"):
        inferred, told = (AutoSelector(3, task=given).fit(table.X, y).scores_ for given in (None, task))
    assert inferred == told
    assert any(f"taken for a {task}" in notice and "task=" in notice for notice in table.notices) == said


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("y", [np.arange(60) % 3, np.arange(60) % 45])
def test_the_task_can_be_given(tmp_path, y, task):
    table = read(tmp_path, y, task=task)
    assert (table.task, list(table.y)) == (task, list(y)) and "task=" not in str(table.notices)


def test_a_quantity_as_people_write_it(tmp_path):
    rows = [f"{n},5;{n + 1}.250 €" for n in range(30)]
    (tmp_path / "t.csv").write_text("\n".join(["x;y", "0,5;NA", *rows, "0,5;"]), "utf-8")
    table = load_table(tmp_path / "t.csv")
    assert list(table.y) == [1000 * n + 1250 for n in range(30)] and "Dropped 2 row(s)" in str(table.notices)


@pytest.mark.parametrize(
    ("y", "task", "message"),
    [
        ([*range(40), "unknown"], None, "'unknown' in line 42"),
        ([*range(40), "inf"], None, "infinite in line 42"),
        ([*"abab"], "regression", "'a' in line 2.*task='classification'"),
        ([2.5] * 9, "regression", "constant"),
        (range(300), "classification", "task='regression'"),
        ([0, 1], "ranking", "Unknown task"),
    ],
)
def test_a_target_that_does_not_fit_is_named(tmp_path, y, task, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, y, task=task)


def test_declared_categories_are_classes(tmp_path):
    y = pd.Categorical([*map(str, np.arange(90) % 30), "99"])
    pd.DataFrame({"x": range(91), "y": y}).to_parquet(tmp_path / "t.parquet")
    assert load_table(tmp_path / "t.parquet").task == "classification"


def test_the_suites(mirror):
    index = pd.read_csv(mirror / "index-modern.csv")
    for suite, files in index.groupby("suite")["file"]:
        assert expand(suite) == [file.partition(".")[0] for file in files]
    older = pd.read_csv(mirror / "index.csv").query("features >= 20")["file"].str.partition(".")[0]
    broad = set(older) & set(expand("study,validation"))
    assert set(expand("modern")) == {*expand("wide,mixed,regression"), *broad}
    assert load_table(201, mirror).task == "regression"  # although it has only 11 values
    assert len(load_table(31, mirror).categories) == 13
