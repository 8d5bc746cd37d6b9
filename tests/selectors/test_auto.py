"""The order of auto, against its equation worked by brute force, and on tables whose causes are known."""

import gc
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import Ridge

from fslib import AutoSelector
from fslib.selectors import forward_selection
from fslib.selectors.auto import ForwardSelector
from fslib.selectors.core import directions, forward
from fslib.selectors.core.forward import GrowingRidge


def orthonormal(columns):
    """What each column adds to a constant and to those before it, with variance 1."""
    kept = [np.ones(len(columns[0]))]
    for column in columns:
        basis = np.column_stack(kept)
        rest = column - basis @ np.linalg.lstsq(basis, column)[0]
        if rest.std() > 1e-6:
            kept.append(rest / rest.std())
    return kept[1:]


def blocks_of(cells):
    if cells.dtype.kind != "f":
        levels = cells.fillna("gap").value_counts(sort=False).sort_values(ascending=False, kind="stable")
        return [orthonormal([1.0 * (cells.fillna("gap") == level).to_numpy() for level in levels.index])]
    shares = ((cells.rank() - 0.5) / cells.count()).fillna(0.5).to_numpy()
    gaps = orthonormal([1.0 * cells.isna().to_numpy()])
    return [[term] for term in orthonormal([shares**power for power in (1, 2, 3, 4)]) + gaps]


def by_brute_force(frame, y, weights, keep):
    """Every gain comes from a new fit of scikit-learn's ridge regression."""
    n, penalty = len(y), 10 + len(y) / 20
    if y.dtype.kind == "f":
        Y, w, freedom = y[:, None], weights, 1
    else:
        sizes = np.bincount(y, weights)
        Y, w, freedom = np.eye(len(sizes))[y], weights * n / len(sizes) / sizes[y], len(sizes) - 1
    total = w @ ((Y - np.average(Y, axis=0, weights=w)) ** 2).sum(axis=1)

    def loss(terms):
        A = np.column_stack([np.zeros(n), *terms])
        fit = Ridge(penalty).fit(A, Y, w)
        errors = Y - fit.predict(A).reshape(Y.shape)
        return (w @ (errors**2).sum(axis=1) + penalty * (fit.coef_**2).sum()) / total

    def judged(block, tries):
        gain = sum(now - loss([*model, term]) for term in block)
        chance = sum(now / n * (w**2 @ term**2) / (w @ term**2 + penalty) for term in block)
        df = freedom * len(block)
        return gain - chance, max(gain - chance * stats.chi2.isf(0.1 / tries, df) / df, 0)

    blocks = [blocks_of(cells) for _, cells in frame.items()]
    model, order, scores, record = [], [], [], np.zeros(len(blocks))
    while len(order) < len(blocks):
        now, options = loss(model), {}
        for at, own in enumerate(blocks):
            if at not in order:
                products = [[own[0][0] * blocks[pick][0][0]] for pick in order[:10]]
                found = [judged(each, sum(map(len, blocks))) for each in own]
                found += [judged(each, 10 * len(blocks)) for each in products]
                credit = sum(excess for _, excess in found)
                record[at] = max(record[at], credit)
                earned = [each for each, (_, excess) in zip(own + products, found, strict=True) if excess]
                terms = own[0] + [term for each in earned if each is not own[0] for term in each]
                options[at] = credit + (record[at] + found[0][0]) / 20, terms
        best = max(options, key=lambda at: options[at][0])
        order.append(keep[len(order)] if len(order) < len(keep) else best)
        scores.append(options[order[-1]][0])
        model += options[order[-1]][1]
    return order, scores


def mixed(seed, n=400, noise=2):
    """A line, a bend, a product, a category and gaps each add to the signal."""
    rng = np.random.default_rng(seed)
    names = ["line", "bend", "partner", "gappy", *(f"noise {at}" for at in range(noise))]
    frame = pd.DataFrame(rng.normal(size=(n, len(names))), columns=names)
    frame["kind"] = rng.choice(["a", "b", "c", "d", None], n)
    frame.loc[rng.random(n) < 0.3, "gappy"] = np.nan
    signal = 1.5 * frame.line + np.abs(2 * frame.bend) + 1.5 * frame.line.clip(-1, 1) * frame.partner
    signal += 2 * frame.gappy.isna() + 2 * frame.kind.isin(["b", "d"]) + rng.normal(size=n) / 2
    return frame, signal.to_numpy()


CAUSES = {"line", "bend", "partner", "gappy", "kind"}


def as_target(signal, cuts):
    return np.digitize(signal, np.quantile(signal, cuts)) if cuts else signal


@pytest.mark.parametrize("form", ["_ByRows", "_ByTerms", "_ByCoefficients"])
@pytest.mark.parametrize("cuts", [(), (0.7,), (0.2, 0.5, 0.9)])
@pytest.mark.parametrize("is_steered", [False, True])
def test_it_follows_its_equation(cuts, form, is_steered, monkeypatch):
    monkeypatch.setattr(forward, "directions_for", getattr(directions, form))
    frame, signal = mixed(len(cuts), 200)
    weights = np.random.default_rng(0).exponential(size=200) if is_steered else np.ones(200)
    keep = [4, 1] if is_steered else []
    order, scores = by_brute_force(frame, as_target(signal, cuts), weights / weights.mean(), keep)
    fitted = AutoSelector(1.0, keep=keep).fit(frame, as_target(signal, cuts), sample_weight=weights)
    assert fitted.order_.tolist() == order
    assert fitted.scores_[order] == pytest.approx(scores, abs=1e-9)


@pytest.mark.parametrize("cuts", [(), (0.5,), (0.33, 0.67)])
def test_it_finds_each_kind_of_cause_and_stops_soon_after(cuts):
    frame, signal = mixed(0, 1000, noise=200)
    picked = frame.columns[ForwardSelector().fit(frame, as_target(signal, cuts)).order_]
    assert set(picked[:5]) == CAUSES
    assert len(picked) <= 8


def test_noise_alone_gets_few_picks():
    rng = np.random.default_rng(0)
    sizes = [len(ForwardSelector().fit(rng.random((100, 400)), np.arange(100) % 2).order_) for _ in range(20)]
    assert np.mean(sizes) < 1.5


def test_small_classes_get_a_column_for_each_pair():
    X = np.random.default_rng(0).random((20, 100))
    assert len(ForwardSelector().fit(X, np.arange(20) % 5).order_) == 10


def test_a_stand_in_comes_after_a_new_cause_and_before_noise():
    frame, signal = mixed(0, 1000, noise=50)
    frame["copy"] = frame.line
    picked = frame.columns[AutoSelector(6).fit(frame, signal).order_]
    assert set(picked) == CAUSES | {"copy"}
    assert picked.get_loc("copy") > max(map(picked.get_loc, ["line", "bend", "gappy", "kind"]))


def test_columns_that_matter_only_together_are_missed():
    X = np.random.default_rng(0).normal(size=(500, 200))
    assert not {7, 8} <= set(ForwardSelector().fit(X, X[:, 7] * X[:, 8] > 0).order_)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 7))
def test_units_names_and_column_order_do_not_matter(seed, k):
    frame, signal = mixed(seed, 150)
    changed = frame.assign(line=np.exp(frame.line) * 1e300, bend=-frame.bend, kind=frame.kind.str.upper())
    changed = changed.iloc[:, ::-1]
    expected = frame.columns[AutoSelector(7).fit(frame, signal).order_[:k]]
    assert list(changed.columns[AutoSelector(k).fit(changed, 1e-200 * signal).order_]) == list(expected)


def test_one_wild_target_does_not_decide():
    frame, signal = mixed(0, 1000, noise=20)
    signal = np.r_[1e300, signal[1:]]
    assert set(frame.columns[AutoSelector(5).fit(frame, signal).order_]) == CAUSES


def test_every_kind_of_column_reads_as_its_plain_form():
    frame, signal = mixed(0)
    frame["flag"] = 1.0 * (signal > 3)
    dressed = frame.astype({"kind": "category", "gappy": "Float64", "bend": object, "flag": "boolean"})
    dressed["line"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.line, "D")
    plain = AutoSelector(6).fit(frame, signal)
    for other in dressed, pl.from_pandas(frame):
        assert AutoSelector(6).fit(other, signal).scores_ == pytest.approx(plain.scores_, nan_ok=True)
    pd.testing.assert_frame_equal(plain.transform(dressed), dressed.loc[:, plain.get_support()])


def test_identifiers_and_empty_columns_earn_nothing():
    frame, signal = mixed(0)
    frame = frame.assign(name=[f"row {at}" for at in range(400)], empty=np.nan, same="x")
    picked = frame.columns[AutoSelector(1.0).fit(frame, signal).order_]
    assert set(picked[:5]) == CAUSES
    assert set(picked[-2:]) == {"empty", "same"}


def test_a_sample_of_a_long_table_keeps_its_rare_class(monkeypatch):
    monkeypatch.setattr(forward_selection, "MOST_ROWS", 200)
    X = np.random.default_rng(0).random((20_000, 30))
    assert AutoSelector(1).fit(X, X[:, 17] > 0.999).order_.tolist() == [17]


def test_a_fit_frees_its_arrays_without_the_garbage_collector():
    """The command line seldom collects, so a cycle would hold every fit's terms."""
    X = np.random.default_rng(0).normal(size=(50, 5))
    gc.collect()
    gc.disable()
    try:
        AutoSelector(2).fit(X, X[:, 0])
        assert not [each for each in gc.get_objects() if isinstance(each, GrowingRidge)]
    finally:
        gc.enable()


def test_a_category_costs_memory_by_its_rows_and_not_by_its_levels():
    rng = np.random.default_rng(0)
    y = np.arange(20_000) % 2
    peaks = []
    for n_levels in 3, 3, 100:  # the first fit compiles
        frame = pd.DataFrame(rng.integers(n_levels, size=(20_000, 30))).astype(str).radd("level ")
        tracemalloc.start()
        AutoSelector(1).fit(frame, y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]  # one-hot encoding would take 33 times as much


@pytest.mark.parametrize("cuts", [(), (0.2, 0.5, 0.9)])
def test_threads_change_nothing(cuts):
    frame, signal = mixed(0, 600, noise=40)
    one, two = (AutoSelector(20, n_jobs=n_jobs).fit(frame, as_target(signal, cuts)) for n_jobs in (1, 2))
    np.testing.assert_array_equal(one.scores_, two.scores_)


@pytest.mark.parametrize("task", ["classification", "regression", "unsupervised"])
def test_the_class_picks_as_a_study_does(task):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 12))).add_prefix("x")
    signal = X["x1"] + X["x2"] ** 2 + rng.normal(size=150)
    y = signal if task == "regression" else signal > 1
    X = X.mask(rng.random(X.shape) < 0.05).assign(kind=pd.Categorical(rng.choice(list("abc"), 150)))
    ours, studys = (kind(6, task=task).fit(X, y) for kind in (AutoSelector, ForwardSelector))
    assert list(ours.order_) == list(studys.order_)
    np.testing.assert_allclose(ours.scores_, studys.scores_)
