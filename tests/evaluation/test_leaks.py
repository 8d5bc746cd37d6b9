"""The contract of a fold: the test rows' values and labels change nothing that was fitted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from fslib.advice.frames import table_of
from fslib.evaluation import views
from fslib.evaluation.fold import Fold, quietly_on_one_thread
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.methods import METHODS
from fslib.models import MODELS

ROWS = np.arange(210)
CHANGED = ROWS % 7 < 2  # test rows, the first of the table among them
WATCHED = ROWS % 7 == 2  # test rows that stay, so that their predictions show what was fitted
TRAIN = ~CHANGED & ~WATCHED
SETTINGS = {
    "plain": FoldSettings(),
    "codes": FoldSettings(selector_input="codes", classifier_input="codes"),
    "balanced": FoldSettings(preparation="robust", class_weights="balanced"),
    "decisions": FoldSettings(preparation="robust", class_weights="decisions"),
}
SPARSE_VIEWS = "stored", "scaled"
LEARNING_VIEWS = [name for name, view in views.VIEWS.items() if not view.by_rank and name != "stored"]
TARGETS = {"binary": "classification", "multiclass": "classification", "regression": "regression"}


def tables(target):
    """Two that differ only in some test rows: in every kind of column, and in the classes' shares."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=210)
    frame = pd.DataFrame({"signal": signal, "noise": rng.normal(size=210), "tail": np.exp(2 * signal)})
    frame["incomplete"] = np.where(rng.random(210) < 0.2, np.nan, rng.normal(signal))
    frame["kind"] = np.where(rng.random(210) < 0.1, None, rng.choice([*"abc"], 210))
    frame["tied"] = np.array([*"abcdefghijkl"])[TRAIN.cumsum() % 12]  # equally common among the training rows
    y = rng.normal(signal, 0.5)
    y = {"binary": y > 1.7, "multiclass": np.digitize(y, [0, 1.2]), "regression": y}[target]
    first = table_of(frame, y, None, TARGETS[target])[0]

    X = first.X.copy()
    X[CHANGED, :4] = rng.normal(50, 100, (CHANGED.sum(), 4))
    X[CHANGED & (ROWS % 2 == 1), 1] = np.nan
    X[CHANGED, 4:] = 2, 7
    return first, replace(first, X=X, y=np.where(CHANGED, first.y.max(), first.y))


def folds(target, settings):
    return [Fold(table, settings, TRAIN, ~TRAIN, 0) for table in tables(target)]


def check_view(name, target):
    rows = slice(None) if views.VIEWS[name].by_rank else ~CHANGED
    seen = []
    for fold in folds(target, FoldSettings()):
        if name in SPARSE_VIEWS:
            table = replace(fold.table, X=csr_array(fold.table.X))
            seen.append(replace(fold, table=table).view(name, TRAIN).X[rows].toarray())
        else:
            seen.append(fold.view(name, TRAIN).X[rows])
    np.testing.assert_array_equal(*seen)


def check_method(method, target, settings):
    sizes = [1, 3, 5, *[None] * method.own_size]
    with quietly_on_one_thread():
        first, second = (fold.select(method, sizes) for fold in folds(target, settings))
    for size in sizes:
        np.testing.assert_array_equal(first[size].columns, second[size].columns)
        np.testing.assert_array_equal(first[size].scores, second[size].scores)


def check_model(model, target, settings):
    with quietly_on_one_thread():
        first, second = (
            fold.predict(model, range(6)).only_rows(WATCHED[~TRAIN]) for fold in folds(target, settings)
        )
    np.testing.assert_array_equal(first.predicted, second.predicted)
    np.testing.assert_array_equal(first.scores, second.scores)


def cases(registry):
    return [
        pytest.param(maker, target, id=f"{name}-{target}")
        for name, maker in registry.items()
        for target, task in TARGETS.items()
        if task in maker.build
    ]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", views.VIEWS)
def test_every_view(name, target):
    check_view(name, target)


@pytest.mark.parametrize("settings", ["plain", "codes", "balanced"])
@pytest.mark.parametrize(("method", "target"), cases(METHODS))
def test_every_method(method, target, settings):
    check_method(method, target, SETTINGS[settings])


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize(("model", "target"), cases(MODELS))
def test_every_model(model, target, settings):
    check_model(model, target, SETTINGS[settings])


@pytest.mark.parametrize("name", LEARNING_VIEWS)
def test_a_view_that_learns_from_every_row_is_caught(name, monkeypatch):
    honest = views.VIEWS[name]
    leaky = honest._replace(make=lambda table, rows, bins: honest.make(table, ROWS >= 0, bins))
    monkeypatch.setitem(views.VIEWS, name, leaky)
    with pytest.raises(AssertionError):
        check_view(name, "regression")


def test_the_leaks_of_the_thesis_are_caught():
    with pytest.raises(AssertionError):
        check_method(METHODS["spec"], "binary", FoldSettings(spec_variant="skfeature"))
    with pytest.raises(AssertionError):
        check_model(MODELS["knn"], "binary", FoldSettings(classifier_input="codes", bins_from="all"))


def test_class_sizes_that_count_the_test_rows_are_caught(monkeypatch):
    honest = Fold._estimator
    monkeypatch.setattr(
        Fold, "_estimator", lambda fold, *given: honest(replace(fold, train=ROWS >= 0), *given)
    )
    with pytest.raises(AssertionError):
        check_model(MODELS["boosting"], "binary", SETTINGS["decisions"])
