"""The two papers' printed results."""

import pandas as pd

from fslib.sources import BOOK


def published(name: str) -> pd.DataFrame:
    """A table from ``book/published``."""
    return pd.read_csv(
        BOOK / "published" / f"{name}.csv",
        dtype=dict.fromkeys(["cell", "dataset", "openml_id", "table"], str),
    )
