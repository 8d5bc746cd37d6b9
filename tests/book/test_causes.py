"""The generated tables really have the causes that they claim."""

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from fslib.book import causes


@pytest.mark.parametrize("name", sorted(causes.DESIGNS.keys() - {causes.NO_CAUSE, "look-alikes"}))
def test_the_causes_predict_the_class_and_other_columns_do_not(name):
    X, is_cause, y = causes.generated(name, np.random.default_rng(0))
    with_causes, without = (cross_val_score(SVC(), X[:, kept], y).mean() for kept in (is_cause, ~is_cause))
    assert is_cause.sum() == causes.CAUSES and with_causes > 0.75 and without < 0.62


def test_each_cause_has_five_look_alikes():
    X, is_cause, _ = causes.generated("look-alikes", np.random.default_rng(0))
    assert list((np.corrcoef(X.T)[is_cause][:, ~is_cause] > 0.8).sum(axis=1)) == [5] * causes.CAUSES


def test_picks_are_counted_as_found_or_false():
    found = (
        causes.recovery(["anova", "cfs"], repeats=1, seed=0)
        .set_index(["method", "own", "table"])
        .sort_index()
    )
    given = found.loc["anova", False]
    assert given.loc["straight", "found"] == causes.CAUSES and (given.sum(axis=1) == causes.CAUSES).all()
    assert found.loc[("cfs", True, causes.NO_CAUSE), "found"] == 0
