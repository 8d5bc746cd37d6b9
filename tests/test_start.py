"""Help and mistakes are answered without the imports that take seconds."""

import subprocess
import sys

import pytest

import fslib

SLOW = "pandas", "sklearn", "scipy", "numba", "matplotlib", "papermill"
COMMAND = f"""
import sys
from fslib.cli import main
try:
    main()
finally:
    print("loaded:", [name for name in {SLOW} if name in sys.modules])
"""


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("--help", 0),
        ("run --help", 0),
        ("params statistics", 0),
        ("run", 2),
        ("run --out x --protocol theses", 2),
        ("run --out x --set bins=1", 2),
        ("run --out x --methods jim", 2),
        ("run --out x --models nlp", 2),
        ("run --out x --datasets wien", 2),
        ("select absent.csv --target y", 2),
        ("select t.csv --target y --method jim", 2),
        ("report t.csv --target y --out x --model nlp", 2),
        ("report t.csv --target y --out x --metric auc", 2),
        ("verify nowhere", 2),
        ("build thoery", 2),
        ("build -p alpha 2", 2),
    ],
)
def test_no_slow_import(tmp_path, arguments, code):
    (tmp_path / "t.csv").write_text("x,y\n")
    command = [sys.executable, "-c", COMMAND, *arguments.split()]
    answer = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (answer.returncode, answer.stdout.splitlines()[-1]) == (code, "loaded: []")


def test_the_package_still_lists_its_names():
    code = "import fslib; print(fslib.JMI.__name__, 'CFS' in dir(fslib))\n"
    code += "from fslib import *\nprint(MLP, Gini)"
    listed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert listed.startswith("JMI True\n")
    with pytest.raises(AttributeError, match="Jmi"):
        fslib.Jmi  # noqa: B018


def test_the_default_selection_needs_no_scikit_learn(tmp_path):
    rows = [f"{number % 7},{'ab'[number % 2]},{number % 2}" for number in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["x,kind,y", *rows]))
    command = [sys.executable, "-c", COMMAND, "select", "t.csv", "--target", "y", "-k", "1"]
    lines = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert lines[1].startswith("1,kind,")
    assert "sklearn" not in lines[-1]
