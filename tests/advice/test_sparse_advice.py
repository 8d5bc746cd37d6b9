"""``recommend`` on a sparse table."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import fslib
from fslib.advice import sparse as sparse_advice
from fslib.advice.dependence import _equal_pairs

CAUSES = {3, 17, 40}


def counts(n_rows=300, n_columns=60, density=0.05):
    rng = np.random.default_rng(0)
    X = sparse.random_array((n_rows, n_columns), density=density, format="lil", rng=0)
    for column in CAUSES:
        X[:, [column]] = rng.poisson(0.4, (n_rows, 1))
    X = X.tocsr()
    return X, X[:, [3, 17]].sum(axis=1) - X[:, [40]].sum(axis=1) + rng.normal(size=n_rows) / 10


@pytest.fixture
def stays_sparse(monkeypatch):
    monkeypatch.setattr(sparse_advice, "DENSE_CELLS", 6_000)


def test_a_small_table_gets_the_advice_of_its_dense_copy_and_is_told_so():
    X, signal = counts(120, 45)
    labels = np.where(signal > 0.5, "yes", "no").astype(object)
    labels[5] = None
    on_sparse = fslib.recommend(sparse.coo_matrix(X), labels, "lda", n_jobs=1)
    on_dense = fslib.recommend(X.toarray(), labels, "lda", n_jobs=1)
    assert (on_sparse.columns, on_sparse.score) == (on_dense.columns, on_dense.score)
    assert "from a dense copy" in " ".join(on_sparse.notices)


@pytest.mark.usefixtures("stays_sparse")
@pytest.mark.parametrize(("method", "model"), [("auto", "linear"), ("cmim", "tree"), ("anova", "boosting")])
@pytest.mark.parametrize("has_classes", [True, False])
def test_a_large_table_stays_sparse_and_its_causes_are_found(method, model, has_classes):
    X, signal = counts()
    y = signal > 0.5 if has_classes else signal
    advice = fslib.recommend(X, y, model, methods=method, max_features=4, n_jobs=1)
    assert set(advice.columns) == CAUSES
    assert advice.score > 0.9
    assert set(advice.p_values.index[advice.p_values < 0.01]) == CAUSES
    assert not advice.warnings
    assert "The table stayed sparse" in " ".join(advice.notices)


@pytest.mark.usefixtures("stays_sparse")
def test_copies_leaks_and_methods_left_out_are_reported():
    X, signal = counts(density=0.15)
    X = sparse.hstack([X, sparse.csr_array((signal[:, None] > 0.5) * 1.0)], format="csr")
    rows = np.r_[np.arange(300), np.arange(200)]
    with pytest.warns(UserWarning, match="'60' gives the class away"):
        advice = fslib.recommend(
            X[rows], signal[rows] > 0.5, methods="auto,relieff", max_features=2, n_jobs=1
        )
    assert "row(s) are copies of others" in " ".join(advice.notices)
    assert "Not tried, since the table is sparse: relieff." in advice.notices


@pytest.mark.usefixtures("stays_sparse")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "lda"}, "lda does not take. Use linear"),
        ({"methods": "gini"}, "gini cannot take.*cmim.*auto"),
    ],
)
def test_what_needs_a_dense_table_is_refused(options, message):
    X, signal = counts()
    with pytest.raises(ValueError, match=message):
        fslib.recommend(X, signal > 0.5, **options)


@pytest.mark.usefixtures("stays_sparse")
def test_memory_follows_the_stored_values():
    X, signal = counts(4_000, 5_000, density=0.001)
    fslib.recommend(X[:200, :60], signal[:200] > 0.5, max_features=3, n_jobs=1)  # which compiles
    tracemalloc.start()
    fslib.recommend(X, signal > 0.5, max_features=3, n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 4_000 * 5_000  # a quarter of the dense copy


def test_equal_pairs_are_counted_as_in_the_dense_copy():
    cells = np.random.default_rng(0).choice([0, 0, 0, 1, -2, np.nan], (40, 7))
    cells[:, 6] = 0
    np.testing.assert_allclose(_equal_pairs(sparse.csr_array(cells)), _equal_pairs(cells))
