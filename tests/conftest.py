import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
MIRROR = os.environ.get("FSLIB_DATA_DIR")


@pytest.fixture(autouse=True)
def no_mirror_unless_asked(monkeypatch):
    monkeypatch.delenv("FSLIB_DATA_DIR", raising=False)


@pytest.fixture
def mirror():
    if not MIRROR:
        pytest.skip("needs a mirror of the study's datasets: set FSLIB_DATA_DIR")
    return Path(MIRROR).resolve()


@pytest.fixture
def cli(monkeypatch, capsys, caplog):
    """Run the command line in this process, and give its exit code, output and messages."""
    from fslib import cli

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["fslib", *map(str, args)])
        monkeypatch.setattr(cli, "_report_to_stderr", lambda: None)
        caplog.clear()
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        out, err = capsys.readouterr()
        return subprocess.CompletedProcess(args, stopped.value.code, out, err + caplog.text)

    return run


@pytest.fixture
def contents():
    """Every file under a folder, to show that something touched none of them."""
    return lambda folder: {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@pytest.fixture
def run_notebook(monkeypatch, tmp_path):
    """Run a notebook's code in this process, and give the text that it shows."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *args, **options: None)

    def run(notebook):
        shown, names = [], {}
        monkeypatch.setattr(
            "fslib.book.display._emit",
            lambda html, export=None: shown.append(re.sub("(?s)<style.*?</style>|<[^>]*>", " ", html)),
        )
        for cell in notebook.cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
        return " ".join(shown)

    return run
