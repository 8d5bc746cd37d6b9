"""What the project knows about particular OpenML datasets: suites, families, and leaking columns."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from fslib.data.table import Table

EMBEDDED = ("wine", "breast-cancer", "digits", "iris")

#: Identifiers, and columns that give the class away.
LEAKS = {
    "40666": ("molecule_name", "conformation_name"),
    "1560": tuple(f"V{number}" for number in range(26, 36)),
    "375": ("utterance", "frame"),
    "277": ("openml_task_id",),
    "275": ("openml_task_id",),
    "1467": ("V1", "V2"),
    "311": ("attr1",),
    "458": ("BookID",),
    "1117": ("Project",),
}
#: Datasets with the same rows as another, which count once where tasks are pooled.
SAME_ROWS = {"1004": "377"}


@cache
def known() -> pd.DataFrame:
    """The name, role, family and stands_in_for of each dataset in a suite, indexed by OpenML id."""
    path = Path(__file__).with_name("known.csv")
    return pd.read_csv(path, dtype=str, keep_default_na=False).set_index("dataset")


def suites() -> dict[str, list[str]]:
    role, replaces = known()["role"], known()["stands_in_for"]
    published = list(role.index[role == "published"])
    stand_in = {original: key for key, original in replaces.items()}
    return {
        "embedded": list(EMBEDDED),
        "published": published,
        "study": [stand_in.get(key, key) for key in published],
        "validation": list(role.index[role == "validation"]),
        "clustering": ["colon", "multiple-features", "59", "28", "40"],
    }


def with_groups(table: Table) -> Table:
    """Mark the rows that come from one molecule or one recording."""
    if table.key == "40666":
        return replace(table, groups=table.X[:, table.columns.index("molecule_name")])
    if table.key == "375":
        return replace(table, groups=np.cumsum(table.X[:, table.columns.index("frame")] == 1))
    return table
