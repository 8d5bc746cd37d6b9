"""The plug-ins that recorded runs compare against."""

from itertools import combinations

import mrmr
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_digits, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFECV
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_predict

from fslib import AutoSelector, run_study
from fslib.evaluation.resolve import resolve_methods
from fslib.evaluation.splits import assign_folds
from fslib.models import Setup
from fslib.selectors.auto import ForwardSelector
from fslib.yardsticks import LABELS, contest, parts
from fslib.yardsticks.exhaustive import BestForLDA, balanced_accuracies
from fslib.yardsticks.packages import Boruta, MRMRSelection


def test_every_label_names_a_plugin():
    assert list(resolve_methods(list(LABELS))) == list(LABELS)


@pytest.mark.filterwarnings("ignore")  # digits has constant columns
@pytest.mark.parametrize(
    ("load", "default"), [(load_digits, mrmr.mrmr_classif), (load_diabetes, mrmr.mrmr_regression)]
)
def test_the_quicker_sums_give_the_packages_own_picks(load, default):
    X, y = load(return_X_y=True)
    expected = default(pd.DataFrame(X), pd.Series(y), 9, n_jobs=1, show_progress=False)
    assert list(MRMRSelection(9).fit(X, y).order_) == expected


@pytest.mark.parametrize("classes", [True, False])
def test_boruta_keeps_the_causes_and_their_copies(classes):
    X = np.random.default_rng(0).normal(size=(200, 40))
    X[:, 7] = X[:, 1]
    y = X[:, 1] + X[:, 4]
    found = Boruta(10, random_state=0).fit(X, 1 * (y > 0) if classes else y)
    assert found.get_support()[[1, 4, 7]].all() and found.get_support().sum() < 8


@pytest.mark.parametrize("k", [1, 3])
def test_exhaustive_search_is_scikit_learns_lda_on_every_subset(k):
    X, y = load_wine(return_X_y=True)
    X, y = X[40:, 1:8], y[40:]  # unequal classes, so that priors and weights matter
    fold, subsets = assign_folds(y, 5, 0), list(combinations(range(7), k))
    expected = [
        balanced_accuracy_score(
            y, cross_val_predict(LinearDiscriminantAnalysis("lsqr"), X[:, each], y, cv=PredefinedSplit(fold))
        )
        for each in subsets
    ]
    assert balanced_accuracies(X, y, fold, k) == pytest.approx(expected)
    assert tuple(BestForLDA(k).fit(X, y).order_) == subsets[np.argmax(expected)]


def test_exhaustive_search_is_blind_where_scikit_learns_lda_is():
    y = np.arange(150) % 3
    x, fold = y + np.random.default_rng(0).normal(size=150), assign_folds(y, 5, 0)
    X = np.column_stack([x, x + y / 10])  # their difference is the class
    expected = cross_val_predict(LinearDiscriminantAnalysis(), X, y, cv=PredefinedSplit(fold))
    assert balanced_accuracies(X, y, fold, 2) == pytest.approx([balanced_accuracy_score(y, expected)])
    assert balanced_accuracy_score(y, expected) < 0.9


def test_exhaustive_search_refuses_what_would_never_end():
    with pytest.raises(ValueError, match="too many to try"):
        BestForLDA(10).fit(*load_digits(return_X_y=True))


@pytest.mark.parametrize(
    ("reduced", "signal"),
    [
        (parts.no_bends, lambda X: X[:, 0] + X[:, 1] ** 2),
        (parts.no_products, lambda X: X[:, 0] + X[:, 0] * X[:, 1]),
    ],
)
def test_without_a_part_auto_misses_what_that_part_finds(reduced, signal):
    half = np.random.default_rng(0).normal(size=(200, 60))
    X = np.vstack([half, half * np.where(np.arange(60) == 1, -1, 1)])  # column 1 has no slope at all
    assert set(AutoSelector(2).fit(X, signal(X)).order_) == {0, 1}
    assert 1 not in parts.Without(reduced.part, 2).fit(X, signal(X)).order_


def test_without_its_bar_auto_keeps_noise_and_without_memory_it_prefers_noise_to_a_copy():
    X = np.random.default_rng(0).normal(size=(300, 600))
    X[:, 1], y = X[:, 0] + X[:, 1] / 2, X[:, 0] + 2 * X[:, 2] + np.random.default_rng(1).normal(size=300)
    assert len(ForwardSelector().fit(X, y).order_) < 6 < len(parts.Without("bar").fit(X, y).order_)
    assert 1 in AutoSelector(3).fit(X, y).order_
    assert 1 not in parts.Without("memory", 3).fit(X, y).order_


def test_auto_as_a_plugin_is_run_as_the_built_in_is():
    asked = {"protocol": "modern", "settings": {"folds": 2, "repeats": 1}, "datasets": "wine", "models": "nb"}
    run = run_study(**asked, methods=["auto", "fslib:AutoSelector"], jobs=1, progress=False)
    picks = run.selections.pivot(index=["fold", "size"], columns="method", values="columns").map(list)
    sized = picks.drop("own", level="size")
    assert sized["auto"].equals(sized["fslib:AutoSelector"]) and len(sized) < len(picks)


@pytest.mark.parametrize("has_classes", [True, False])
@pytest.mark.parametrize("name", ["rfecv_for_linear", "Lasso", "Boruta"])
def test_a_rival_in_the_contest_finds_a_number_and_a_category(name, has_classes):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"noise": rng.random(150), "size": rng.normal(size=150), "kind": rng.choice([*"abc"], 150)}
    )
    y = X["size"] + 2 * (X["kind"] == "b")
    [method] = resolve_methods([f"fslib.yardsticks.contest:{name}"]).values()
    rival = method.build["regression"](Setup(0)).fit(X, y > 0.7 if has_classes else y)
    assert method.takes_raw and {"size", "kind"} <= set(rival.get_feature_names_out())
    assert name != "Boruta" or len(rival.order_) == 2


def test_the_contests_rfecv_is_scikit_learns():
    X, y = load_diabetes(return_X_y=True)
    folds = KFold(5, shuffle=True, random_state=0)
    expected = RFECV(Ridge(), step=0.1, cv=folds).fit(X / X.std(axis=0), y).get_support(indices=True)
    assert list(contest.Elimination("linear", 0).fit(X, y).order_) == list(expected) and len(expected) < 10
