import sys

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.feature_selection import RFE, SelectFromModel, SelectKBest, VarianceThreshold
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fslib import load_run, run_study
from fslib.evaluation.selecting import Seen, subsets

SMALL = {"datasets": "wine", "settings": {"folds": 3, "exponents": [0.5, 0.8]}, "jobs": 1, "progress": False}
SOURCE = (
    "from fslib import Ranker\n\nclass Last(Ranker):\n    def score_features(self, X, y):\n        return "
    "range(X.shape[1])\n"
)


def test_classes_instances_and_names():
    methods = {
        "k": "sklearn.feature_selection:SelectKBest",
        "rfe": RFE,
        "model": SelectFromModel(DecisionTreeClassifier()),
        "all": VarianceThreshold,
    }
    results = run_study(methods=methods, classifiers=[SVC(C=2)], **SMALL).results
    assert results.groupby("method")["n_selected"].unique().map(list).to_dict() == {
        "k": [4, 8], "rfe": [4, 8], "model": [4, 8], "all": [13], "none": [13],
    }  # fmt: skip
    pipeline = make_pipeline(StandardScaler(), SelectKBest(k=4), SVC(C=2))
    expected = cross_val_score(
        pipeline, *load_wine(return_X_y=True), cv=StratifiedKFold(3, shuffle=True, random_state=1)
    )
    np.testing.assert_allclose(results.query("method == 'k' and exponent == 0.5")["accuracy"], expected)


def test_an_edited_plugin_is_refused(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    command = (
        "run",
        "--out",
        "run",
        "--datasets",
        "iris",
        "--methods",
        "edited:Last",
        "--classifiers",
        "nb",
        "--jobs",
        "1",
    )
    (tmp_path / "edited.py").write_text(SOURCE)
    assert cli(*command).returncode == 0
    assert list(load_run("run").selections["columns"][0]) == ["petal width (cm)", "petal length (cm)"]
    (tmp_path / "edited.py").write_text(SOURCE + "# changed\n")
    assert "has been edited" in cli(*command).stderr


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--methods", "cmin", "'cmim'"),
        ("--methods", "nowhere:Thing", "Could not import"),
        ("--methods", "sklearn.svm:SVC", "get_support"),
        ("--classifiers", "json:loads", "not usable"),
        ("--datasets", "wien", "no file or dataset"),
        ("--protocol", "thesys", "'thesis'"),
        ("--set", "bins", "FIELD=VALUE"),
        ("--set", "folds=5000", "too few"),
    ],
)
def test_mistakes_exit_2_before_any_work(cli, tmp_path, option, value, message):
    result = cli("run", "--out", tmp_path / "run", option, value)
    assert result.returncode == 2 and message in result.stderr
    assert not (tmp_path / "run").exists()


def test_runs_join_where_they_agree(tmp_path):
    for name, method, seed in ("a", "gini", 1), ("b", "jmi", 1), ("c", "cfs", 2):
        run_study(
            tmp_path / name,
            methods=method,
            classifiers="nb",
            **SMALL | {"settings": {"folds": 3, "seed": seed}},
        )
    with pytest.warns(UserWarning, match="differs in seed"):
        joined = load_run(*(tmp_path / name for name in "abc"))
    assert joined.results["method"].value_counts().to_dict() == {"gini": 15, "jmi": 15, "none": 3}


@pytest.mark.parametrize("first_is_plugin", [True, False])
def test_a_plugin_with_a_built_ins_name_is_never_mixed_with_it(tmp_path, first_is_plugin):
    first, second = [{"anova": SelectKBest()}, "anova"][:: 1 if first_is_plugin else -1]
    run_study(tmp_path / "a", methods=first, classifiers="nb", **SMALL)
    with pytest.raises(ValueError, match="name of another"):
        run_study(tmp_path / "a", methods=second, classifiers="lda", **SMALL)
    run_study(tmp_path / "b", methods=second, classifiers="lda", **SMALL)
    with pytest.warns(UserWarning, match="anova"):
        joined = load_run(tmp_path / "a", tmp_path / "b").results
    assert set(joined.query("method == 'anova'")["classifier"]) == {"nb"}


def test_a_selector_that_takes_no_size_is_fitted_once():
    fits = []

    class Counted(VarianceThreshold):
        def fit(self, X, y=None):
            fits.append(X.shape)
            return super().fit(X, y)

    X, y = load_wine(return_X_y=True)
    found = subsets(Counted(1), Seen(X, y, np.arange(13), "classification"), [None, 3, 5], timed=True)
    assert len(fits) == 1 and found[None].columns == found[3].columns == list(np.flatnonzero(X.var(0) > 1))
