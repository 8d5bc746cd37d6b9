"""Jupyter Book, in a process that does its slow imports while the chapters run."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from fslib.errors import WorkError

# The API reference imports all of fslib. The build starts at a line on stdin, and without one it ends.
_PROGRAM = """
import gc
gc.disable()  # it is short-lived, and collecting only slows it
import sys
import jupyter_book.sphinx, myst_nb.sphinx_ext, sphinx.builders.html, sphinx_book_theme, sphinxcontrib.bibtex
from jupyter_book.cli.main import main
from fslib import *
if sys.stdin.readline():
    main(["build", ".", "--warningiserror", "--keep-going", "--quiet"])
"""


@contextmanager
def jupyter_book(stage: Path) -> Iterator[Callable[[], None]]:
    """Gives a function that builds what is in the folder by then."""
    command = [sys.executable, "-c", _PROGRAM]
    with Popen(command, cwd=stage, text=True, stdin=PIPE, stdout=DEVNULL, stderr=PIPE) as process:

        def build() -> None:
            errors = process.communicate("\n")[1]
            if process.returncode:
                cause = errors.partition("Traceback")[0] or errors
                raise WorkError(f"Jupyter Book failed, and the site is unchanged.\n{cause}")

        try:
            yield build
        finally:
            process.kill()
