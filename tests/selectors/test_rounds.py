"""RFS's solver for large tables, against solving each round afresh."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification

import fslib
from fslib.selectors import rfs, skfeature
from fslib.selectors.core import rounds

X, y = make_classification(203, 40, n_informative=6, n_classes=3, random_state=0)  # 203 is no multiple of 4


def afresh(X, n_targets):
    return partial(rounds._solve_afresh, X)


def reusing(X, n_targets):
    return rounds.Rounds(X, n_targets).solve


@pytest.fixture
def fit_with(monkeypatch):
    def fit(solver, target, **options):
        for module in rfs, skfeature:
            monkeypatch.setattr(module, "ridge_solver", solver)
        return fslib.RFS(20, **options).fit(X, target)

    return fit


@pytest.mark.parametrize("variant", ["default", "skfeature"])
@pytest.mark.parametrize("target", [y, y > 0, X[:, 0] * X[:, 1] + X[:, 2]], ids=["three", "two", "numbers"])
def test_the_rounds_are_the_same(fit_with, monkeypatch, target, variant):
    expected = fit_with(afresh, target, variant=variant)
    monkeypatch.delattr(rounds, "weighted_ridge")  # so that it cannot fall back
    fitted = fit_with(reusing, target, variant=variant)
    assert fitted.n_iter_ == expected.n_iter_
    assert_array_equal(fitted.order_, expected.order_)
    assert_allclose(fitted.scores_, expected.scores_, atol=1e-6)


def test_it_solves_afresh_if_the_steps_do_not_converge(fit_with, monkeypatch):
    monkeypatch.setattr(rounds, "_MAX_STEPS", 0)
    assert_array_equal(fit_with(reusing, y).scores_, fit_with(afresh, y).scores_)


def test_two_classes_on_a_large_table_take_one_target_and_few_factors(monkeypatch):
    calls = []
    for kind, name in (rounds.Rounds, "_refine"), (rounds._Preconditioner, "_factorise"):
        method = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *args, run=method: calls.append(run.__name__) or run(*args))
    fitted = fslib.RFS().fit(*make_classification(800, 400, random_state=0))
    assert fitted.n_iter_ <= calls.count("_refine") < fitted.n_iter_ + 5
    assert calls.count("_factorise") < fitted.n_iter_ / 2


@pytest.mark.filterwarnings("error")
def test_values_beyond_single_precision_raise_no_warning():
    table = 1e45 * np.random.default_rng(0).random((410, 400))
    fitted = fslib.RFS(variant="skfeature", max_iter=2).fit(table, np.arange(410) % 2)
    assert np.isfinite(fitted.scores_).all()
