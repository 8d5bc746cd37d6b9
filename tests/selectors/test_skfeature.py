"""The variants against skfeature-chappers, up to ties."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from skfeature.function.similarity_based.reliefF import reliefF
from skfeature.function.similarity_based.SPEC import spec
from sklearn.datasets import load_iris, load_wine, make_classification

import fslib
from fslib.study.protocol import PRESETS
from fslib.study.reference import skfeature_order


def binned(X, y):
    return fslib.discretize(X).astype(float), y


TABLES = {
    "wine": binned(*load_wine(return_X_y=True)),
    "iris": binned(*load_iris(return_X_y=True)),
    "tiny class": binned(load_wine().data[:132, :8], load_wine().target[:132]),
    "five classes": binned(*make_classification(90, 9, n_informative=5, n_classes=5, random_state=0)),
    "wide": binned(*make_classification(14, 18, random_state=0)),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("method", ["gini", "relieff", "spec", "rfs", "cfs", "cmim"])
def test_same_order(method, name):
    X, y = TABLES[name]
    k = 4 if method == "cmim" else X.shape[1]
    fitted = PRESETS["thesis"].selector(method, 100, 0).set_params(n_features_to_select=k).fit(X, y)
    theirs = skfeature_order(method, X, y, k)
    if method in ("cfs", "cmim") and name != "wide":
        assert list(fitted.order_) == list(theirs)
    elif method in ("cfs", "cmim"):  # so few rows that later picks tie
        assert fitted.order_[0] == theirs[0]
    else:
        assert_allclose(fitted.scores_[fitted.order_], fitted.scores_[theirs], atol=1e-9)


@pytest.mark.parametrize("name", TABLES)
def test_same_relieff_scores(name):
    assert_allclose(
        fslib.ReliefF(variant="skfeature").fit(*TABLES[name]).scores_, reliefF(*TABLES[name], "raw")
    )


@pytest.mark.parametrize(("criterion", "style"), [(1, -1), (2, 0), (3, 3)])
def test_same_spec_scores(criterion, style):
    X = np.column_stack([load_iris().data, np.zeros(150)])
    fitted = fslib.SPEC(criterion=criterion, n_clusters=3, variant="skfeature").fit(X)
    assert_allclose(fitted.scores_, spec(X, mode="raw", style=style), atol=1e-9)


def test_the_variant_counts_its_rounds():
    assert fslib.RFS(variant="skfeature", max_iter=3).fit(*TABLES["wine"]).n_iter_ == 3


def test_a_subclass_keeps_its_own_methods_and_the_variant():
    class Doubled(fslib.Gini):
        def score_features(self, X, y):
            return 2 * super().score_features(X, y)

    assert list(Doubled(variant="skfeature").fit(*TABLES["five classes"]).scores_) == [1.0] * 9
