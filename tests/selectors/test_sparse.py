"""Sparse input: the picks of the dense copy, at a cost that follows the stored values."""

import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import fslib
from fslib.data import sparse as limits
from fslib.selectors import forward_selection
from fslib.selectors.core import directions, terms
from fslib.sources import ROOT

COUNTING = [fslib.JMI, fslib.CMIM, fslib.MRMR, fslib.CFS, fslib.FeatureClustering]
every_able = pytest.mark.parametrize("kind", [fslib.AutoSelector, *COUNTING])
seeds = st.integers(0, 2**32 - 1)


def messy(seed):
    """Negative values, explicit zeros, duplicate entries, and empty, full, constant and copied columns."""
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([12, 70, 400])
    usual_share = rng.choice([0.03, 0.15, 0.6])
    draws = [
        lambda size: np.ones(size),
        lambda size: rng.integers(-3, 4, size),
        lambda size: rng.geometric(0.4, size),
        lambda size: rng.normal(size=size),
        lambda size: -rng.lognormal(0, 3, size),
        lambda size: np.where(rng.random(size) < 0.05, 9999, rng.integers(1, rng.choice([4, 30]), size)),
    ]
    if rng.random() < 0.3:
        draws.append(lambda size: np.where(rng.random(size) < 0.3, np.nan, rng.normal(size=size)))
    parts = []
    for column in range(28):
        size = rng.poisson(n_rows * usual_share * rng.choice([0, 0.3, 1, 2]))
        rows = rng.integers(0, n_rows, size) if column else np.arange(n_rows)
        parts.append((draws[rng.integers(len(draws))](len(rows)), rows, np.full(len(rows), column)))
    parts.append((parts[1][0], parts[1][1], np.full(len(parts[1][0]), 28)))
    parts.append((np.full(n_rows, 2), np.arange(n_rows), np.full(n_rows, 29)))
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    X = sparse.coo_array((values.astype(rng.choice(["f4", "f8"])), (rows, columns)), (n_rows, 31))
    X.data[:] = np.round(X.data * 64) / 64  # so that duplicates add up alike in any order
    cells = np.sign(np.nan_to_num(X.toarray(), nan=1))
    signal = cells[:, 1:6].sum(axis=1) + 2 * cells[:, 1] * cells[:, 7] + rng.normal(size=n_rows) / 2
    cuts = [(), (0.6,), (0.3, 0.5, 0.8)][rng.integers(3)]
    return X, np.digitize(signal, np.quantile(signal, cuts)) if cuts else signal


def assert_same_picks(selector, X, y):
    on_dense = selector.fit(X.toarray(), y)
    order = on_dense.order_
    scores = on_dense.scores_
    on_sparse = selector.fit(X, y)
    assert_array_equal(on_sparse.order_, order)
    assert_allclose(on_sparse.scores_, scores, atol=1e-9)


@every_able
@given(seeds, st.sampled_from([4, 31, None]))
def test_the_picks_are_those_of_the_dense_copy(kind, seed, size):
    assert_same_picks(kind(size), *messy(seed))


@pytest.mark.parametrize(
    "settings", [{"robust": True}, {"clip_outliers": False}, {"n_bins": 2}, {"n_bins": 255}, {"n_jobs": 2}]
)
@given(seeds, st.sampled_from(COUNTING))
def test_under_every_setting_too(settings, seed, kind):
    assert_same_picks(kind(8, **settings), *messy(seed))


@given(seeds)
def test_codes_may_be_sparse(seed):
    X, y = messy(seed)
    assert_same_picks(fslib.JMI(8, n_bins=None), np.abs(X.tocsr()).ceil().minimum(9), y)


@given(seeds, st.sampled_from([0, 5_000]))
def test_the_dense_and_the_sparse_form_agree(seed, many_rows):
    """The share of zeros decides the form, so a dense copy alone would not compare them."""
    X, y = messy(seed)
    scores = []
    for limit in 0, 1:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(terms, "_SPARSE_UP_TO", limit)
            patch.setattr(directions, "_MANY_ROWS", many_rows)
            fitted = fslib.AutoSelector(14).fit(X, y)
        scores.append(fitted.scores_)
    assert_allclose(*scores, atol=1e-9)


@every_able
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
@pytest.mark.parametrize("family", ["array", "matrix"])
def test_any_format_goes_in_and_a_sparse_table_comes_out(kind, form, family):
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.3, (60, 9))
    y = counts[:, 2] + counts[:, 7] > 0
    chosen = kind(2).fit_transform(getattr(sparse, f"{form}_{family}")(counts), y)
    assert sparse.issparse(chosen)
    assert_array_equal(chosen.toarray(), counts[:, [2, 7]])


@every_able
def test_the_input_is_left_as_it_was(kind):
    X = sparse.csc_array(([1.0, 2.0, 0.0, 5.0, 1.0], [3, 3, 0, 2, 1], [0, 3, 5]), (4, 2))
    kind(1).fit(X, [0, 1, 0, 1])
    assert (X.data.tolist(), X.indices.tolist()) == ([1, 2, 0, 5, 1], [3, 3, 0, 2, 1])


@every_able
def test_a_table_of_zeros_gets_the_warning_of_constant_columns(kind):
    with pytest.warns(UserWarning, match="Every column is constant"):
        assert kind(2).fit(sparse.csr_array((10, 4)), np.arange(10) % 2).order_.tolist() == [0, 1]


def test_the_text_pipeline_of_the_docs_names_its_words():
    rng = np.random.default_rng(0)
    filler = [f"word{number}" for number in range(500)]
    y = np.arange(300) % 2
    telling = [["dull", "awful"], ["superb", "moving"]]
    texts = [" ".join([*rng.choice(filler, 12), rng.choice(telling[label])]) for label in y]
    names = {"texts": texts, "labels": y}
    exec(re.search("(?s)```python\n(.*?)```", (ROOT / "docs/methods.md").read_text())[1], names)
    pipeline = names["pipeline"]
    words = names["words"]
    assert len(words) == 100
    assert {"dull", "awful", "superb", "moving"} <= set(words)
    assert pipeline.predict(["simply superb", "how dull"]).tolist() == [1, 0]


@every_able
def test_memory_follows_the_stored_values(kind):
    X = sparse.random_array((20_000, 20_000), density=2e-4, format="csr", rng=0)
    y = np.arange(20_000) % 2
    kind(12).fit(X[:200, :500], y[:200])  # which compiles
    tracemalloc.start()
    kind(12).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 / 8  # one bit a cell


@pytest.mark.parametrize("name", ["Gini", "ReliefF", "SPEC", "RFS", "LaplacianScore", "RandomSelector"])
def test_the_others_refuse_and_name_those_that_can(name):
    with pytest.raises(
        TypeError, match=f"sparse, which {name} does not take.*AutoSelector, CFS, CMIM, FDRSelector, JMI"
    ):
        getattr(fslib, name)(1).fit(sparse.eye_array(6), np.arange(6) % 2)


def test_an_infinite_value_is_refused_by_its_place():
    X = sparse.coo_array(([1, np.inf], ([0, 4], [0, 2])), (6, 4))
    with pytest.raises(ValueError, match="Column 2 is infinite in row 5"):
        fslib.CMIM(1).fit(X, np.arange(6) % 2)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (limits, "MOST_COLUMNS", "6 columns, and the limit is 5"),
        (limits, "MOST_VALUES", "6 values, and the limit is 5"),
        (forward_selection, "MOST_COLUMNS_BY_CLASSES", "6 columns times 2 classes"),
    ],
)
def test_past_a_limit_it_refuses(monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(ValueError, match=message):
        fslib.AutoSelector(1).fit(sparse.eye_array(6), np.arange(6) % 2)
