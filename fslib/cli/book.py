"""Commands that build the book and its course."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
from click import argument, option

from fslib.cli.options import PATH
from fslib.cli.termination import exiting_in_order
from fslib.errors import InputError
from fslib.sources import ROOT


def _check_book_is_installed() -> None:
    if not all(map(find_spec, ("jupyter_book", "jupytext", "papermill", "pingouin", "altair"))):
        raise InputError(
            'This needs the extra "book". In a copy of the repository, run: pip install ".[book]"'
        )


@click.command()
@argument("chapters", nargs=-1)
@option(
    "-p", "--parameter", "pairs", nargs=2, multiple=True, metavar="NAME VALUE", help="See `fslib params`."
)
@option("-f", "--file", type=PATH, help="A YAML file of parameters. -p overrides it.")
@option("--out", type=PATH, default="_build", help="The site goes in its html folder.")
@option(
    "--solutions/--no-solutions",
    default=None,
    help="Show the exercises' solutions, unless the chapters join a site without them.",
)
def build(
    chapters: tuple[str, ...], pairs: Any, file: Path | None, out: Path, solutions: bool | None
) -> None:
    """Run the named chapters, or all, and build the site. Its other chapters stay."""
    _check_book_is_installed()
    from fslib.book.site.chapters import assign, find_chapters, read_values

    values = (read_values(file) if file else {}) | dict(pairs)
    assign(find_chapters(ROOT, chapters), values)  # a mistake is refused before the slow imports
    from fslib.book.site.build import Request
    from fslib.book.site.extension import run_jupyter_book
    from fslib.book.site.references import document

    with exiting_in_order():
        run_jupyter_book(ROOT, Request(out, chapters, values, solutions))
    for page in chapters or ["index"]:
        print(out / "html" / f"{document(page)}.html")


@click.command()
@argument("chapter", required=False)
def params(chapter: str | None) -> None:
    """List the parameters of a chapter, or of all."""
    _check_book_is_installed()
    from fslib.book.site.chapters import find_chapters

    for found in find_chapters(ROOT, [chapter] if chapter else []):
        print(found.name)
        for name, parameter in found.parameters.items():
            print(
                f"  {name} = {parameter.default!r}\n      {parameter.meaning}.\n      Takes "
                f"{parameter.allowed}."
            )


@click.command()
@option("--out", type=PATH, required=True, help="The folder to write them in.")
@option("--solutions", is_flag=True, help="Write the teacher's copy.")
def notebooks(out: Path, solutions: bool) -> None:
    """Write the chapters as .ipynb files for a class."""
    _check_book_is_installed()
    from fslib.book.site.chapters import find_chapters
    from fslib.book.site.course import write_notebooks

    write_notebooks(find_chapters(ROOT), out, solutions)
    print(out)
