"""The simulation of false discoveries and the recorded gene list, as their chapter uses them."""

import numpy as np
import pandas as pd

from fslib.simulation.designs import DESIGNS
from fslib.simulation.halves import recorded_halves, tested_on_halves
from fslib.simulation.procedures import PROCEDURES
from fslib.simulation.record import load_outcomes

__all__ = [
    "LINEAR",
    "clinic",
    "designs",
    "load_outcomes",
    "recorded_halves",
    "side_by_side",
    "tested_on_halves",
]

#: The designs in which a linear test's assumptions hold.
LINEAR = [name for name, design in DESIGNS.items() if design.is_linear]


def designs() -> pd.DataFrame:
    """Each kind of simulated table, in words."""
    meanings = {name: design.meaning for name, design in DESIGNS.items()}
    return pd.Series(meanings, name="what it is").rename_axis("design").to_frame()


def side_by_side(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Designs by methods: the mean power, and in brackets the false discovery rate."""
    means = outcomes.groupby(["design", "method"])[["power", "false share"]].mean()
    power = means["power"].map("{:.0%}".format, na_action="ignore").fillna("–")
    cells = (power + means["false share"].map(" ({:.0%})".format)).unstack()
    labels = {name: procedure.label for name, procedure in PROCEDURES.items()}
    return cells.reindex([name for name in DESIGNS if name in cells.index]).rename(columns=labels)


def clinic() -> tuple[pd.DataFrame, np.ndarray]:
    """An exercise's table of markers and age, and the risk."""
    rng = np.random.default_rng(0)
    age = rng.normal(size=200)
    own = rng.normal(size=(200, 40))
    markers = pd.DataFrame(own + np.outer(age, np.arange(40) % 3)).add_prefix("m")
    return markers.assign(age=55 + 10 * age), 2 * age + own[:, 21] / 2 + rng.normal(size=200)
