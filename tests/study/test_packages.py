"""The plug-ins behind the run ``modern``."""

import runpy

import mrmr
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_digits

from fslib.sources import RUNS

PACKAGES = runpy.run_path(str(RUNS / "packages.py"))


@pytest.mark.filterwarnings("ignore")  # digits has constant columns
@pytest.mark.parametrize(
    ("load", "default"), [(load_digits, mrmr.mrmr_classif), (load_diabetes, mrmr.mrmr_regression)]
)
def test_the_quicker_sums_give_the_packages_own_picks(load, default):
    X, y = load(return_X_y=True)
    expected = default(pd.DataFrame(X), pd.Series(y), 9, n_jobs=1, show_progress=False)
    assert list(PACKAGES["MRMRSelection"](9).fit(X, y).order_) == expected


@pytest.mark.parametrize("classes", [True, False])
def test_boruta_keeps_the_causes_and_their_copies(classes):
    X = np.random.default_rng(0).normal(size=(200, 40))
    X[:, 7] = X[:, 1]
    y = X[:, 1] + X[:, 4]
    found = PACKAGES["Boruta"](10, random_state=0).fit(X, 1 * (y > 0) if classes else y)
    assert found.get_support()[[1, 4, 7]].all() and found.get_support().sum() < 8
