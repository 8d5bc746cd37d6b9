"""The recorded times of fslib's selectors and of other libraries'."""

import json
from typing import Any

import pandas as pd

from fslib.sources import RUNS

TIMINGS = RUNS / "timings.json"


def recorded_timings() -> tuple[pd.DataFrame, dict[str, Any]]:
    """The rows that ``benchmarks/timings.py`` recorded, and its hardware and cap."""
    recorded = json.loads(TIMINGS.read_bytes())
    return pd.DataFrame(recorded.pop("rows"), columns=recorded.pop("columns")), recorded


def load_timings() -> pd.DataFrame:
    """The recorded times of fslib and other libraries, in CPU seconds for one selection.

    A row has ``library``, ``method``, ``series`` (rows, columns, datasets, forward or sparse), ``dataset``,
    the shape ``n``, ``m``, ``c`` and ``k``, the stored ``values``, ``seconds``, and ``finished``. An
    unfinished fit took the cap.
    """
    return recorded_timings()[0]
