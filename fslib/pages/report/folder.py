"""Write a report's three files, replacing only an earlier report's."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from fslib.errors import InputError
from fslib.ownership import Output, site_in

log = logging.getLogger("fslib")
PAGE = "your-data.html"
_INDEX = (
    f'<!doctype html><meta http-equiv="refresh" content="0; url={PAGE}"><a href="{PAGE}">The report</a>\n'
)


def _checked_outputs(out: Path) -> tuple[Output, Output]:
    """The page's folder, and the files beside it. It refuses if either could not be written."""
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())
    if nearest.is_file() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write in {out}. Use another --out.")
    beside = Output(out, "report")
    beside.check(["advice.json", "pipeline.py"])
    site = site_in(out)
    site.check([PAGE, "index.html"])
    return site, beside


def write(file: Path, out: Path, reading: dict[str, Any], model: str, seed: int, **options: Any) -> Path:
    """Advise on the file, and return the page."""
    _checked_outputs(out)
    # Only now, so that a refusal comes at once.
    from fslib.advice.recommend import advise
    from fslib.advice.script import script
    from fslib.data.reader import STANDARD_INPUT, read_table
    from fslib.pages.report.page import render
    from fslib.pages.report.words import Wording

    table = replace(read_table(file, **reading), reading=reading)
    advice = advise(table, model, seed=seed, progress=True, **options)
    for notice in advice.notices:
        log.warning(notice)

    words = Wording(table, advice, model)

    def script_for(path: str) -> str:
        return script(table, advice, model, seed, None if file == STANDARD_INPUT else Path(path))

    # The page may be sent to others, so its copy of the script does not say where the file is.
    page = render(words, script_for(file.name))
    program = script_for(os.path.relpath(file.resolve(), out.resolve()))

    site, beside = _checked_outputs(out)  # again, since the advice may have taken minutes
    if _holds_a_book(site.folder):
        site.write({PAGE: page}, keep_others=True)
    else:
        site.write({PAGE: page, "index.html": _INDEX.encode()})
    beside.write({"advice.json": words.as_json().encode(), "pipeline.py": program.encode()})
    return site.folder / PAGE


def _holds_a_book(site: Path) -> bool:
    """Whether the site has another chapter, which must stay. A book of this chapter alone is replaced."""
    return any(path.stem != Path(PAGE).stem for path in site.glob("files/*.ipynb"))
