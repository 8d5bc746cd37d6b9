"""What the project knows about particular public datasets: suites, families, and leaking columns."""

import csv
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fslib.data.table import Table
from fslib.task_names import CLASSIFICATION, REGRESSION

if TYPE_CHECKING:
    import pandas as pd

#: scikit-learn's own tables, with their tasks.
EMBEDDED = dict.fromkeys(["wine", "breast-cancer", "digits", "iris"], CLASSIFICATION) | {
    "diabetes": REGRESSION
}

#: Identifiers, and columns that give the target away.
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
    "505": ("moisture", "protein"),
}
#: AutoSelector was designed on these and on the study's datasets, so its scores there flatter it.
_DEVELOPMENT = {
    *("allaml", "lymphoma", "madelon", "basehock", "pcmac", "isolet-1560"),
    *("2", "3", "9", "31", "38", "1053"),
    *("197", "200", "216", "296", "505", "588"),
}
_FRESH_REGRESSIONS = "558", "566"
#: Readings of physical sensors: force and torque, radar, sonar, two spectral imagers, a pen tablet and a
#: heart monitor. These were listed before any unsupervised method was scored on the test tables.
SENSORS = "1518", "59", "40", "182", "41972", "32", "1560"


def _rows() -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name("known.csv").read_text("utf-8").splitlines()))


@cache
def known() -> "pd.DataFrame":
    """Each suite member's name, role, family, stands_in_for, and numbers of features and of categories."""
    import pandas as pd  # checking a name needs only the suites, and should be quick

    return pd.DataFrame(_rows()).set_index("dataset")


@cache
def suites() -> dict[str, list[str]]:
    rows = {row["dataset"]: row for row in _rows()}
    stand_in = {row["stands_in_for"]: key for key, row in rows.items()}
    roles = "published", "validation", "wide", "mixed", "regression", "fresh"
    found = {name: [key for key, row in rows.items() if row["role"] == name] for name in roles}
    study = [stand_in.get(key, key) for key in found["published"]]
    widths = {key: int(rows[key]["features"]) for key in [*study, *found["validation"]]}
    broad = [key for key, width in widths.items() if width >= 20]
    classes = [*found["wide"], *found["mixed"], *broad, *found["fresh"]]
    return found | {
        "unsupervised": [key for key in classes if key not in _FRESH_REGRESSIONS],
        "embedded": [name for name, task in EMBEDDED.items() if task == CLASSIFICATION],
        "study": study,
        "clustering": ["colon", "multiple-features", "59", "28", "40"],
        "searchable": [key for key, width in widths.items() if width <= 14],
        "modern": [*found["wide"], *found["mixed"], *found["regression"], *broad],
    }


def in_suite(key: str, *names: str) -> bool:
    return any(key in suites()[name] for name in names)


def shaped_auto(key: str) -> bool:
    return key in _DEVELOPMENT or in_suite(key, "study")


def split_of(key: str) -> str:
    return "development" if shaped_auto(key) else "test"


def sources() -> "pd.DataFrame":
    """Where each dataset of a suite comes from, and whom it credits as far as we could check."""
    import pandas as pd

    wide, others = (
        pd.read_csv(Path(__file__).with_name(name), dtype=str, index_col="dataset")
        for name in ("wide.csv", "credits.csv")
    )
    origin = (
        ("scikit-feature, " + wide["file"])
        .reindex(known().index)
        .fillna("OpenML " + known().index.to_series())
    )
    credit = pd.concat([wide["credit"], others["credit"]]).reindex(known().index)
    return pd.DataFrame({"origin": origin, "credit": credit.fillna("see its OpenML page")})


def known_task(key: str) -> str | None:
    if in_suite(key, "regression") or key in _FRESH_REGRESSIONS:
        return REGRESSION
    return CLASSIFICATION if in_suite(key, *suites()) else None


def with_groups(table: Table) -> Table:
    """Mark the rows that come from one molecule or one recording."""
    if table.key == "40666":
        return replace(table, groups=table.X[:, table.columns.index("molecule_name")])
    if table.key == "375":
        return replace(table, groups=np.cumsum(table.X[:, table.columns.index("frame")] == 1))
    return table


def is_public(dataset: str) -> bool:
    """Whether a mirror may hold it."""
    return dataset.isdecimal() or in_suite(dataset, "clustering", "wide")
