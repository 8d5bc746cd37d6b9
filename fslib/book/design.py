"""The thesis's design: the catalogue of datasets, its cells, and the datasets that stand in them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fslib.data import Table
from fslib.data.catalogue import summary_for
from fslib.data.meta import EDGES, class_balance
from fslib.data.published import load_published
from fslib.errors import unknown


def catalogue_summary(source: str, **settings: Any) -> dict[str, Any]:
    """Counts and histograms of OpenML's listing, with each scheme of bins under its name."""
    summary = summary_for(source, settings)
    schemes = {scheme_name(scheme["strategy"], scheme["log"]): scheme for scheme in summary["schemes"]}
    return summary | {"schemes": schemes}


def scheme_name(strategy: str, log: bool) -> str:
    """The name of a scheme of bins."""
    return f"{strategy}, log" if log else strategy


def cell_of(scheme: Mapping[str, Any], cell: str) -> dict[str, Any]:
    """One cell's count, its grid of datasets and our draw from it."""
    if cell not in scheme["cells"]:
        raise unknown("cell", cell, scheme["cells"])
    return scheme["cells"][cell]


def cell_counts(schemes: Mapping[str, Any]) -> pd.DataFrame:
    """Schemes by cells: how many datasets each has."""
    return pd.DataFrame(
        {name: pd.DataFrame(scheme["cells"]).loc["count"] for name, scheme in schemes.items()}
    ).T.astype(int)


def factor_bins(schemes: Mapping[str, Any]) -> pd.DataFrame:
    """Every scheme's bins. Where a factor has two, the thesis's counts stand beside ours."""
    printed = load_published("discretization").set_index(["strategy", "log", "factor"])[
        ["low_bin", "high_bin"]
    ]
    rows = []
    for name, scheme in schemes.items():
        for factor, bins in scheme["bins"].items():
            for place, found in enumerate(bins):
                row = {"scheme": name, "factor": factor, "smallest": found["min"], "largest": found["max"]}
                row["datasets"] = found["size"]
                if len(bins) == 2:
                    row["published"] = printed.loc[scheme["strategy"], scheme["log"], factor].iloc[place]
                rows.append(row)
    return pd.DataFrame(rows)


def draws(scheme: Mapping[str, Any]) -> pd.DataFrame:
    """The datasets that we drew from every cell."""
    rows = []
    for cell, found in scheme["cells"].items():
        rows += [(cell, pick["side"], pick["name"], str(pick["id"])) for pick in found["picks"]]
    return pd.DataFrame(rows, columns=["cell", "side", "dataset", "OpenML id"])


def cut_offs() -> pd.Series:
    """What makes each digit of a cell 1, by the thesis's cuts."""
    meanings = {
        "multiclass": "3 or more classes",
        "many columns": f"{EDGES['columns'] - 0.5:.0f} or more, without the target",
        "many rows": f"{EDGES['instances'] + 0.5:.0f} or more",
        "balanced": f"a class balance above {EDGES['class_balance']:.3f}",
    }
    return pd.Series(meanings).rename_axis("digit")


def similar_datasets(table: Table, datasets: pd.DataFrame) -> pd.DataFrame:
    """The nearest three of a run's datasets, by standardised log shape and class balance."""
    sizes = ["n_instances", "n_features", "n_classes"]
    theirs = np.column_stack([np.log(datasets[sizes]), datasets["class_balance"]])
    ours = [*np.log([*table.X.shape, len(table.classes)]), class_balance(table.y)]
    spread = theirs.std(axis=0)
    distance = np.linalg.norm((theirs - ours) / np.where(spread > 0, spread, 1), axis=1)
    return datasets.assign(distance=distance).nsmallest(3, "distance")
