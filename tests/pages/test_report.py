"""The page, and the script beside it."""

import errno
import io
import json
import os
import runpy
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from forms import FORMS, FRAME

from fslib.advice.script import script
from fslib.data import load_table
from fslib.evaluation.methods import METHODS
from fslib.evaluation.metrics import METRICS
from fslib.models import MODELS
from fslib.ownership import staging_folder
from fslib.pages.report import meanings

NAMES = ["血圧 " + "a long name " * 6 + end for end in ("one", "two")]
QUICK = "--model", "nb", "--methods", "anova", "--tolerance", 0.05, "--jobs", 1


@pytest.fixture
def file(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 4)), columns=[*NAMES, "noise, cm", "other"])
    frame.assign(y=np.where(frame[NAMES].sum(axis=1) > 0, "ill", "well")).to_csv(
        tmp_path / "clinic.csv", index=False
    )
    return tmp_path / "clinic.csv"


def test_one_page_that_can_be_sent_alone(cli, file, tmp_path, capsys, monkeypatch):
    out = tmp_path / "out"
    assert cli("report", file, "--target", "y", "--out", out, "--drop", "noise, cm", *QUICK).returncode == 0
    text = (out / "html/your-data.html").read_text("utf-8")
    page = BeautifulSoup(text, "html.parser")
    assert page.title.string.startswith("clinic") and "keeping every column" in page.p.string
    assert page.select("p")[1].string.startswith("Keep 2 of the 3 columns")
    assert set(NAMES) <= {cell.get_text() for cell in page.select("tbody th")}
    assert {(each.get("src") or each["href"])[:5] for each in page.select("[src], [href]")} == {"data:"}
    assert str(tmp_path.parent) not in text and not page.script
    assert sorted(json.loads((out / "advice.json").read_text())["columns"]) == NAMES

    monkeypatch.setattr("sys.argv", ["pipeline.py"])
    fitted = runpy.run_path(out / "pipeline.py", run_name="__main__")
    rows = pd.read_csv(file)
    assert np.mean(capsys.readouterr().out.split() == rows["y"]) > 0.9
    pd.DataFrame({NAMES[1]: [3], NAMES[0]: [None]}).to_csv(tmp_path / "new.csv", index=False, sep=";")
    assert list(fitted["predict"](tmp_path / "new.csv")) == ["ill"]


@pytest.mark.parametrize("name", ["pipeline.py", "advice.json", "html/your-data.html"])
def test_only_an_unedited_report_is_replaced(cli, file, tmp_path, contents, name):
    command = "report", file, "--target", "y", "--out", tmp_path, *QUICK, "--max-features", 1
    assert [cli(*command).returncode for _ in range(2)] == [0, 0]
    (tmp_path / name).write_text("# mine\n" + (tmp_path / name).read_text("utf-8"), "utf-8")
    before = contents(tmp_path)
    assert "would be replaced" in cli(*command).stderr and contents(tmp_path) == before


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", ["tree", "boosting"])
@pytest.mark.parametrize("name", FORMS)
def test_the_script_runs_on_every_form(tmp_path, name, model):
    (tmp_path / name).write_bytes(FORMS[name])
    table = load_table(tmp_path / name, target="class")
    advice = SimpleNamespace(columns=table.columns, metric="balanced_accuracy")
    (tmp_path / "pipeline.py").write_text(
        script(table, advice, model, 0, (tmp_path / name).relative_to(tmp_path)), "utf-8"
    )
    names = runpy.run_path(tmp_path / "pipeline.py")
    names["fit"]()
    predicted = list(names["predict"]())
    if name in ("totals.csv", "gaps.csv"):  # rows that training leaves out get a prediction too
        predicted = predicted[:-1] if name == "totals.csv" else predicted[1::2]
    assert len(predicted) == len(FRAME) and (model == "boosting" or predicted == list(FRAME["Class"]))


def test_a_script_from_standard_input_asks_for_the_file(cli, file, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(file.read_bytes())))
    assert cli("report", "-", "--target", "y", "--out", tmp_path, *QUICK).returncode == 0
    program = runpy.run_path(tmp_path / "pipeline.py")
    with pytest.raises(SystemExit, match="NEW TRAINING"):
        program["fit"]()
    program["fit"](file)
    assert len(program["predict"](file)) == 80


@pytest.mark.parametrize("command", ["report", "compare"])
def test_a_full_disk_gets_one_line(cli, file, tmp_path, monkeypatch, command):
    def fail(*args, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("pathlib.Path.write_text", fail)
    monkeypatch.setattr("pathlib.Path.write_bytes", fail)
    given = [file, "--target", "y", *QUICK] if command == "report" else ["clustering"]
    done = cli(command, *given, "--out", tmp_path / "out")
    assert done.returncode == 1 and "Error: No space left on device." in done.stderr
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


def test_a_killed_commands_staging_folder_is_cleared_by_the_next(tmp_path):
    killed = "import os, pathlib, sys\nfrom fslib.ownership import staging_folder\n"
    killed += "with staging_folder(pathlib.Path(sys.argv[1])): os._exit(9)"
    subprocess.run([sys.executable, "-c", killed, tmp_path], check=False)
    [abandoned] = tmp_path.iterdir()
    (tmp_path / ".staging-mine").mkdir()
    with staging_folder(tmp_path) as running, staging_folder(tmp_path):
        assert running.exists() and not abandoned.exists()
    assert [path.name for path in tmp_path.iterdir()] == [".staging-mine"]


def test_a_colleague_needs_only_the_page(cli, file, tmp_path):
    target = 'dose="hi"\\lo'
    pd.read_csv(file).rename(columns={"y": target}).to_csv(file, index=False)
    assert cli("report", file, "--target", target, "--out", tmp_path / "out", *QUICK).returncode == 0
    page = BeautifulSoup((tmp_path / "out/html/your-data.html").read_text("utf-8"), "html.parser")
    for code in page.select("pre"):
        code.decompose()
    assert target in page.text and repr(target)[1:-1] not in page.text
    assert "cannot be told apart" in page.text
    assert all(
        text in page.text for text in (meanings.METHODS["anova"], meanings.MODELS["nb"], "fslib-selectors")
    )


def test_every_name_that_a_report_can_show_is_explained():
    assert set(METHODS) <= set(meanings.METHODS)
    assert {name for name, model in MODELS.items() if "unsupervised" not in model.build} <= set(
        meanings.MODELS
    )
    assert {name for name, metric in METRICS.items() if metric.task != "unsupervised"} <= set(
        meanings.METRICS
    )
