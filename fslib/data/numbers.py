"""Numbers as people write them: decimal commas, grouped thousands, a percent or currency sign."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_MISSING = pa.array(["", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".", "<na>"])
_OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_OTHER_MARK[mark]} ']\d{{3}})+)"
    return rf"(?i)^[+-]?(inf|infinity|{whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?$"


def plain(cells: pa.Array) -> np.ndarray | None:
    """The values, if every cell is a number as a program would write it."""
    try:
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def tidied(cells: pa.Array) -> pa.Array:
    """The cells with missing values as null, and without the signs that do not change a value."""
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), _MISSING), None, cells)
    if plain(cells) is not None:
        return cells
    for pattern, replacement in ("\u2212", "-"), ("[\u00a0\u202f]", " "), ("\u2019", "'"):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    for unit in "%$€£":
        if pc.all(pc.match_substring(cells, unit)).as_py():
            cells = pc.replace_substring_regex(cells, f" ?[{unit}] ?", "")
    return cells


def is_number(cells: pa.Array, mark: str) -> pa.Array:
    return pc.match_substring_regex(cells, _pattern(mark))


def possible_marks(cells: pa.Array) -> set[str]:
    """The decimal marks under which every cell is a number. Both fit 1,234 and 1.234."""
    # The first few cells settle most columns.
    marks = {mark for mark in ".," if pc.all(is_number(cells[:20], mark), min_count=0).as_py()}
    if marks == {"."} and plain(cells) is not None:
        return marks
    return {mark for mark in marks if pc.all(is_number(cells, mark), min_count=0).as_py()}


def parse(cells: pa.Array, mark: str) -> np.ndarray:
    values = plain(cells) if mark == "." else None
    if values is None:
        ungrouped = pc.replace_substring_regex(cells, f"[{_OTHER_MARK[mark]} ']", "")
        values = pc.replace_substring(ungrouped, mark, ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values
