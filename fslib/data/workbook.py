"""An Excel or OpenDocument file -> a Sheet."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum

from fslib.data import grid
from fslib.data.sheet import Sheet


def _text(value: Any) -> str:
    """As the sheet shows it, where every number is a float."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _top(rows: list[list[str]]) -> list[grid.Row]:
    return list(islice((row for row in enumerate(rows, start=1) if grid.filled(row[1])), grid.TOP))


def read(path: Path, target: str | None, transposed: bool) -> Sheet:
    """The first page that names the target, or else the first."""
    with CalamineWorkbook.from_path(path) as book:
        titles = [page.name for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
        for title in [*titles, titles[0]] if target and len(titles) > 1 else titles[:1]:
            page = book.get_sheet_by_name(title)
            grid.check_size(page.total_height, page.total_width)
            rows = [list(map(_text, row)) for row in page.to_python(skip_empty_area=False)]
            if grid.row_naming(target, list(enumerate(rows)) if transposed else _top(rows)) is not None:
                break
    header = grid.find_header(_top(rows), target, transposed)
    cells = [pa.array(column[header.line :], pa.large_string()) for column in zip(*rows, strict=True)]
    sheet = grid.to_sheet(header, cells, np.arange(header.line, len(rows)) + 1)
    if len(titles) > 1:
        sheet.notices.append(f"Read the sheet {title!r}, of {len(titles)}.")
    return sheet
