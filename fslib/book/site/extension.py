"""The Sphinx extension that ``_config.yml`` names. Through it, ``jupyter-book build`` runs the chapters.

Sphinx names a page after its file, and cannot quote one page's results on another. So the extension writes
the pages into a workspace, has Sphinx read and write there, and moves the site into place if all went well.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_book.cli.main import main as jupyter_book
from sphinx.application import Sphinx
from sphinx.config import Config

from fslib.book.site import markup
from fslib.book.site.build import Build, Request
from fslib.book.site.search_index import write_search_index
from fslib.errors import InputError, WorkError, exiting_with_a_message

_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
#: What ``fslib build`` was asked for. Without it, every chapter is built with its defaults.
_REQUEST: ContextVar[Request | None] = ContextVar("request", default=None)


def run_jupyter_book(root: Path, request: Request) -> None:
    """``jupyter-book build ROOT -W``, with chapters, parameters and a folder of one's choice."""
    token = _REQUEST.set(request)
    # Jupyter Book makes an output folder of its own and reports on it, though the site goes elsewhere.
    with TemporaryDirectory() as unused, redirect_stdout(io.StringIO()):
        arguments = ["build", str(root), "-W", "--quiet", "--path-output", unused]
        try:
            jupyter_book(arguments, standalone_mode=False)
        except RuntimeError as error:  # Sphinx has printed the cause
            raise WorkError("Jupyter Book failed, and the site is unchanged.") from error
        finally:
            _REQUEST.reset(token)


def setup(app: Sphinx) -> dict[str, bool]:
    markup.add_to(app)
    app.connect("config-inited", _begin)
    return {"parallel_read_safe": True}


def _begin(app: Any, config: Config) -> None:
    request = _REQUEST.get() or Request(out=Path(app.outdir).parent)
    with exiting_with_a_message():
        build = Build(Path(app.srcdir), request, strict=app.warningiserror)
    app.srcdir = build.workspace.pages
    app.outdir = build.workspace.html
    app.doctreedir = build.workspace.doctrees
    config.external_toc_path = build.contents.as_posix()
    # MathJax comes from a package, so that the site makes no outside request.
    config.html_static_path.append(str(distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)))
    if build.repository:
        config.html_theme_options["extra_footer"] = f'<a href="{build.repository}">The repository</a>'
    app.connect("builder-inited", partial(_write_pages, build))
    app.connect("build-finished", partial(_finish, build), priority=900)  # after those that write files


def _write_pages(build: Build, app: Sphinx) -> None:
    with _giving_up_on_failure(build):
        if app.builder.name != "html":
            raise InputError("This book builds only as a website. Leave out --builder.")
        build.write_pages()


def _finish(build: Build, app: Sphinx, failure: Exception | None) -> None:
    with _giving_up_on_failure(build):
        if failure is None:
            write_search_index(build.workspace.html, app.env.found_docs)
            build.install()
    build.workspace.close()


@contextmanager
def _giving_up_on_failure(build: Build) -> Iterator[None]:
    """Sphinx would bury our message in a traceback, so the build ends here."""
    try:
        with exiting_with_a_message():
            yield
    except BaseException:
        build.workspace.close()
        raise
