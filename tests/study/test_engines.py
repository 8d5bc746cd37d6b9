"""The engine is provenance: recorded, kept on resuming, and named when two are joined."""

import json

import pytest
from sklearn.neural_network import MLPClassifier

from fslib import MLP, load_run, run_study
from fslib.analysis.scores import scores_of
from fslib.book.runs import describe
from fslib.errors import InputError
from fslib.study.verify import verify


def study(out, methods="gini", **more):
    settings = {"folds": 2, "exponents": [0.5]}
    asked = {"datasets": "iris", "methods": methods, "models": "nb,mlp", "settings": settings} | more
    return run_study(out, **asked, jobs=1, progress=False)


@pytest.fixture
def fitted(monkeypatch):
    """The names of the MLP classes that are fitted."""
    names = set()
    for kind in MLP, MLPClassifier:
        monkeypatch.setattr(
            kind, "fit", lambda self, X, y, fit=kind.fit: names.add(type(self).__name__) or fit(self, X, y)
        )
    return names


@pytest.mark.parametrize(
    ("asked", "engine", "kind"), [(None, "compiled", "MLP"), ("sklearn", "sklearn", "MLPClassifier")]
)
def test_a_folder_resumes_and_verifies_on_its_engine(tmp_path, fitted, asked, engine, kind):
    study(tmp_path, engine=asked)
    run = study(tmp_path, "gini,jmi")
    assert not verify(run).problems and fitted == {kind}
    assert run.results.groupby("classifier")["engine"].count().to_dict() == {"mlp": 6, "nb": 0}
    assert set(run.results["engine"].dropna()) == {engine}
    with pytest.raises(InputError, match=f"began on the engine {engine}"):
        study(tmp_path, engine="sklearn" if engine == "compiled" else "compiled")


def test_mlp_rows_with_no_engine_on_record_are_scikit_learns(tmp_path, fitted):
    study(tmp_path, engine="sklearn")
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del manifest["engine"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert study(tmp_path, "jmi").manifest.engine == "sklearn" and fitted == {"MLPClassifier"}
    assert scores_of(load_run("thesis")).engines == ["sklearn"]


def test_a_join_of_two_says_so_and_compares_no_times(tmp_path):
    alone = scores_of(study(tmp_path / "old", engine="sklearn"))
    study(tmp_path / "new", "jmi")
    joined = scores_of(load_run(tmp_path / "old", tmp_path / "new"))
    assert "two engines" in describe(joined) and "engine" not in describe(alone)
    untimed = joined.table[joined.table["fit_saving"].isna()]
    assert untimed[["classifier", "method"]].to_numpy().tolist() == [["mlp", "jmi"]]
