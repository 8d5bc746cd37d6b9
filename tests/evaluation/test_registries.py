"""What every method and model promises, for each task that it serves."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.preprocessing import scale

import fslib
from fslib.data.columns import to_table
from fslib.data.frames import sheet_of
from fslib.evaluation.fold import Fold
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.methods import CHANCE, METHODS
from fslib.evaluation.model_rankers import Elimination, ModelRanking
from fslib.evaluation.splits import sample_rows
from fslib.evaluation.tasks import task_of
from fslib.models import MODELS, Setup
from fslib.sources import BOOK, ROOT

pytestmark = pytest.mark.filterwarnings("ignore")
TRAIN = np.arange(300) < 200


def every(registry):
    return [
        pytest.param(each, task, id=f"{name}-{task}")
        for name, each in registry.items()
        for task in each.build
        if task != "unsupervised"  # which has tests of its own
    ]


def awkward(task):
    """Noise, a constant, gaps and a category, and a last column that tells most."""
    rng = np.random.default_rng(0)
    signal, kind = rng.normal(size=300), rng.choice([*"abcd"], 300)
    frame = pd.DataFrame(rng.normal(size=(300, 4))).add_prefix("n").mask(rng.random((300, 4)) < 0.1)
    frame = frame.assign(constant=1.0, kind=np.where(rng.random(300) < 0.1, None, kind), signal=signal)
    y = signal + 0.5 * (kind == "c") + 0.1 * rng.normal(size=300)
    return frame, y if task == "regression" else y > 0


def fold_of(frame, y, settings=None):
    return Fold(to_table(sheet_of(frame.assign(y=y))), settings or FoldSettings(), TRAIN, ~TRAIN, 0)


@pytest.mark.parametrize(("method", "task"), every(METHODS))
def test_a_method_picks_well_repeatably_and_from_training_rows_alone(method, task):
    frame, y = awkward(task)
    sizes = [1, 3, 6, *[None] * method.own_size]
    picks = {k: each.columns for k, each in fold_of(frame, y).select(method, sizes).items()}
    assert all(len(set(columns)) == len(columns) == (k or len(columns)) for k, columns in picks.items())
    if method.name != CHANCE and getattr(method.build[task](Setup(0)), "needs_labels", True):
        assert all(columns[0] == 6 for columns in picks.values())
    frame.loc[~TRAIN, ["n0", "signal"]], y[~TRAIN] = 99, y[~TRAIN][::-1]
    assert {k: each.columns for k, each in fold_of(frame, y).select(method, sizes).items()} == picks


@pytest.mark.parametrize("name", [name for name in METHODS if "regression" in METHODS[name].build])
def test_a_targets_unit_changes_no_pick(name):
    frame, y = awkward("regression")
    picks = [
        fold_of(frame, each).select(METHODS[name], [2])[2].columns for each in (y, y * 1e-7, 1e6 * y + 5e6)
    ]
    assert picks[0] == picks[1] == picks[2]


@pytest.mark.parametrize(("model", "task"), every(MODELS))
def test_a_model_learns_from_the_columns_that_it_is_given(model, task):
    fold = fold_of(*awkward(task))
    metric = task_of(fold.table).metric(None)
    assert metric.score(fold.predict(model, [0, 1])) < 0.65 < 0.8 < metric.score(fold.predict(model, [5, 6]))


@pytest.mark.parametrize("name", ["linear", "knn", "nb", "lda"])
def test_balanced_weights_bring_out_a_rare_class(name):
    rng = np.random.default_rng(0)
    y = np.arange(300) % 10 == 0
    frame = pd.DataFrame({"x": rng.normal(size=300) + y})
    plain, balanced = (
        fold_of(frame, y, FoldSettings(class_weights=weights)).predict(MODELS[name], [0]).confusion[1, 1]
        for weights in ("none", "balanced")
    )
    assert plain <= 2 and balanced >= 5


def test_boosting_gets_gaps_and_categories_as_they_are():
    frame, y = awkward("classification")
    frame["n0"], y = (
        np.where(np.arange(300) % 3, frame["signal"].round(), np.nan),
        y ^ (np.arange(300) % 3 == 0),
    )
    ours = fold_of(frame, y).predict(MODELS["boosting"], [0, 5, 6])
    given = frame[["n0", "kind", "signal"]].astype({"kind": "category"})
    theirs = LGBMClassifier(min_child_samples=5, min_data_per_group=5, verbose=-1, n_jobs=1).fit(
        given[TRAIN], y[TRAIN]
    )
    np.testing.assert_allclose(ours.scores, theirs.predict_proba(given[~TRAIN]), atol=1e-4)


def test_lightgbm_is_imported_only_when_asked_for():
    code = (
        "import sys, fslib; fslib.run_study(datasets='iris', methods='anova', models='linear', jobs=1)\n"
        "assert 'lightgbm' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_a_missing_lightgbm_is_named_before_any_work(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    refused = cli("run", "--out", tmp_path / "run", "--datasets", "iris", "--models", "boosting")
    assert refused.returncode == 2 and "LightGBM" in refused.stderr and not (tmp_path / "run").exists()


@pytest.mark.parametrize(("load", "model"), [(load_wine, LogisticRegression()), (load_diabetes, Ridge())])
def test_elimination_against_scikit_learn(load, model):
    X, y = load(return_X_y=True)
    expected = RFE(model, n_features_to_select=1).fit(scale(X), y).ranking_.argsort()
    assert list(Elimination(model).fit(scale(X), y).order_) == list(expected)


def test_a_models_ranking_against_scikit_learn():
    X, y = load_diabetes(return_X_y=True)
    forest = RandomForestRegressor(20, random_state=0)
    expected = SelectFromModel(forest, max_features=4, threshold=-np.inf).fit(X, scale(y)).get_support(True)
    assert sorted(ModelRanking(forest, 4).fit(X, y).order_) == list(expected)
    sparse = ModelRanking(Lasso(0.3)).fit(scale(X), y).order_
    assert sorted(sparse) == list(np.flatnonzero(Lasso(0.3).fit(scale(X), scale(y)).coef_))
    unused = [at for at in np.argsort(-np.abs(np.corrcoef(X.T, y)[-1, :-1])) if at not in sparse]
    assert list(ModelRanking(Lasso(0.3), 10).fit(scale(X), y).order_) == [*sparse, *unused]


def test_a_sample_keeps_its_limit_and_the_rare_classes():
    y = np.r_[np.zeros(990, int), np.ones(7, int), 2, 2, 2]
    assert list(np.bincount(y[sample_rows(y, np.arange(1000), 100, 0)])) == [90, 7, 3]


def test_a_registry_entry_is_all_that_a_method_needs(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "again", replace(METHODS["gini"], name="again"))
    monkeypatch.setitem(MODELS, "anew", replace(MODELS["nb"], name="anew"))
    asked = "--datasets", "iris", "--methods", "gini,again", "--models", "nb,anew", "--jobs", "1"
    assert cli("run", "--out", tmp_path, *asked).returncode == cli("verify", tmp_path).returncode == 0
    assert fslib.load_run(tmp_path).results.groupby(["fold", "size"])["accuracy"].nunique().max() == 1


def test_the_reference_and_the_manual_name_everything():
    assert set(re.findall(r"auto(?:class|function):: fslib\.(\w+)", (BOOK / "api.md").read_text())) == set(
        fslib.__all__
    )
    manual = set(re.findall(r"\w+", (ROOT / "docs/studies.md").read_text()))
    assert set(fslib.Protocol().fields()) <= manual


def test_boosting_splits_a_category_of_many_levels_on_a_small_table():
    level = np.random.default_rng(0).integers(0, 8, 300)
    frame = pd.DataFrame({"kind": np.array([*"abcdefgh"])[level]})
    table = to_table(sheet_of(frame.assign(y=level % 2)))
    train = np.arange(300) < 150
    answer = Fold(table, FoldSettings(), train, ~train, 0).predict(MODELS["boosting"], [0])
    assert (answer.predicted == answer.truth).mean() > 0.95


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_robust_preparation_leaves_some_methods_alone(task):
    frame, y = awkward(task)
    frame.loc[0, "signal"] = 1e9
    fold = fold_of(frame, y, FoldSettings(preparation="robust"))
    picks = {name: fold.select(METHODS[name], [4])[4] for name in ("jmi", "plain-jmi", "auto")}
    assert picks["plain-jmi"].columns == fold_of(frame, y).select(METHODS["jmi"], [4])[4].columns
    assert picks["jmi"].columns[0] == 6 != picks["plain-jmi"].columns[0]
    direct = fslib.AutoSelector(4).fit(frame[TRAIN], y[TRAIN])
    assert picks["auto"].scores == pytest.approx(direct.scores_[direct.order_])
