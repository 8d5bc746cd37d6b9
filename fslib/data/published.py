"""The two papers' printed results."""

import pandas as pd

from fslib.errors import unknown
from fslib.sources import BOOK


def load_published(name: str) -> pd.DataFrame:
    """Figures that the two papers print, as a table.

    ``name`` is "accuracy-change", "anova", "datasets", "discretization", "guidelines", "runtime" or "z-test"
    for the thesis, and "clustering" for the second paper.
    """
    names = sorted(path.stem for path in BOOK.glob("published/*.csv"))
    if name not in names:
        raise unknown("published table", name, names)
    return pd.read_csv(
        BOOK / "published" / f"{name}.csv",
        dtype=dict.fromkeys(["cell", "dataset", "openml_id", "table"], str),
    )
