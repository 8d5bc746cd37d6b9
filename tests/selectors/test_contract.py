"""What every selector promises."""

import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.datasets import load_wine, make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import fslib
from fslib.evaluation.methods import METHODS
from fslib.models import Setup

BUILT = [method.build["classification"](Setup(0)) for method in METHODS.values()]
SELECTORS = [type(built) for built in BUILT if isinstance(built, fslib.Selector)]
every_selector = pytest.mark.parametrize("kind", SELECTORS)
X, y = load_wine(return_X_y=True)


@pytest.mark.filterwarnings("ignore")
@every_selector
def test_scikit_learn_checks(kind):
    check_estimator(kind())
    if "variant" in kind().get_params():
        check_estimator(kind(variant="skfeature"))


@every_selector
def test_grid_search_and_column_names(kind):
    frame, labels = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(kind(), GaussianNB())
    search = GridSearchCV(pipeline, {f"{pipeline.steps[0][0]}__n_features_to_select": [1, 6]}, cv=3)
    selector = search.fit(frame, labels.map("class {}".format)).best_estimator_[0]
    assert list(selector.get_feature_names_out()) == list(frame.columns[np.sort(selector.order_)])
    assert selector.scores_.shape == (13,)


@every_selector
@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float64, pl.String, pl.Categorical])
def test_polars_frames_keep_their_names(kind, dtype):
    frame = pl.DataFrame(X, schema=load_wine().feature_names)
    labels = pl.Series(y).cast(pl.String).cast(dtype)
    selector = kind(4).set_output(transform="polars").fit(frame, labels)
    kept = [frame.columns[at] for at in sorted(kind(4).fit(X, y).order_)]
    assert list(selector.feature_names_in_) == frame.columns
    assert list(selector.get_feature_names_out()) == kept
    assert selector.transform(frame).equals(frame.select(kept))


@every_selector
@pytest.mark.parametrize(("asked", "size"), [(0.29, 29), (0.119, 11), (0.001, 1), (1.0, 100), (1, 1)])
def test_a_fraction_picks_as_its_size_does(kind, asked, size):
    table = make_classification(30, 100, random_state=0)
    order = kind(asked).fit(*table).order_
    assert len(order) == size
    assert list(order) == list(kind(size).fit(*table).order_)


@example(58, 50)
@given(st.integers(1, 100), st.integers(1, 400))
def test_a_fraction_rounds_down_as_exact_arithmetic_does(percent, width):
    fitted = fslib.RandomSelector(percent / 100).fit(np.eye(2, width))
    assert len(fitted.order_) == max(percent * width // 100, 1)


@pytest.mark.parametrize("asked", [0.0, -0.5, 1.01, 3.0])
def test_a_float_that_is_no_fraction_is_refused(asked):
    with pytest.raises(ValueError, match="n_features_to_select.*fraction"):
        fslib.Gini(asked).fit(X, y)


@every_selector
def test_a_constant_column_comes_last(kind):
    fitted = kind(15).fit(np.column_stack([np.full(len(X), 0.1), X, X[:, 6]]), y)
    assert fitted.order_[-1] == 0
    assert np.isfinite(fitted.scores_).all()


@every_selector
def test_only_constant_columns(kind):
    with pytest.warns(UserWarning, match="constant"):
        fitted = kind(2).fit(np.ones((20, 3)), np.arange(20) % 2)
    assert list(fitted.order_) == [0, 1]


@every_selector
def test_duplicates_and_unrelated_labels_give_a_repeatable_pick(kind):
    doubled, labels = np.tile(X[:, :3], 2), np.arange(len(X)) % 2
    order = list(kind(6).fit(doubled, labels).order_)
    assert order == list(kind(6).fit(doubled, labels).order_)
    assert kind is fslib.RandomSelector or all(order.index(at) < order.index(at + 3) for at in range(3))


@every_selector
def test_many_classes_and_one_of_a_single_row(kind):
    labels = np.r_[np.arange(len(X) - 1) % 12, 99]
    assert np.isfinite(kind(13).fit(X, labels).scores_).all()


@pytest.mark.parametrize("labels", [y.astype(np.int8), y - 1, 2 * y, y * 10**15], ids=range(4))
def test_any_integers_name_the_same_classes(labels):
    selector = fslib.SPEC(graph="class")  # it divides by each class's size, so an empty one would show
    np.testing.assert_array_equal(selector.fit(X, labels).scores_, selector.fit(X, y).scores_)


@every_selector
def test_too_many_asked_is_a_warned_cap(kind):
    with pytest.warns(UserWarning, match="3 columns"):
        assert sorted(kind(5).fit(X[:, :3], y).order_) == [0, 1, 2]


@every_selector
def test_bad_input_is_refused_by_name(kind):
    with pytest.raises(ValueError, match="n_features_to_select"):
        kind(0).fit(X, y)
    with pytest.raises(ValueError, match="empty label"):
        kind().fit(X, ["", *map(str, y[1:])])


@pytest.mark.parametrize(
    "selector",
    [
        fslib.Gini(n_bins=1),
        fslib.JMI(n_bins=256),
        fslib.CFS(variant="x"),
        fslib.SPEC(criterion=4),
        fslib.RFS(gamma=0),
    ],
)
def test_a_bad_argument_is_named(selector):
    with pytest.raises(ValueError, match=repr(selector).split("(")[1].split("=")[0]):
        selector.fit(X, y)


@pytest.mark.parametrize("value", [True, np.True_, np.nan, np.inf, -1, "3"])
@pytest.mark.parametrize("kind", SELECTORS)
def test_what_is_not_a_usable_number_is_refused_by_name(kind, value):
    numeric = {"n_features_to_select", "n_bins", "n_neighbors", "gamma", "tol", "max_iter", "criterion"}
    for variant in [{}, {"variant": "skfeature"}][: 1 + hasattr(kind(), "variant")]:
        for name in numeric & kind().get_params().keys():
            with pytest.raises(ValueError, match=name):
                kind(**{name: value}, **variant).fit(X, y)


@pytest.mark.parametrize("kind", [fslib.JMI, fslib.CMIM, fslib.MRMR, fslib.CFS, fslib.ReliefF])
def test_threads_change_nothing(kind):
    table = make_classification(301, 200, random_state=0)
    np.testing.assert_array_equal(kind(20, n_jobs=3).fit(*table).scores_, kind(20).fit(*table).scores_)


@pytest.mark.parametrize(
    ("kind", "rows"), [(fslib.LaplacianScore, 30_000), (fslib.SPEC, 6_000), (fslib.ReliefF, 6_000)]
)
def test_no_matrix_of_all_pairs(kind, rows):
    table = np.random.default_rng(0).random((rows, 3)), np.arange(rows) % 2
    kind().fit(table[0][:20], table[1][:20])
    tracemalloc.start()
    kind().fit(*table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_importing_a_selector_loads_no_plotting_or_book_code():
    code = "import sys; from fslib import CMIM; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"matplotlib", "seaborn", "papermill", "sphinx", "skfeature", "fslib.study"}


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install_works(tmp_path, home_is_writable):
    package = tmp_path / "fslib"
    shutil.copytree(Path(fslib.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in a folder's place stops even root from writing there.
    (package / "selectors/core/__pycache__").touch()
    cache = tmp_path / "cache"
    cache.mkdir() if home_is_writable else cache.touch()
    code = "from fslib import Gini; print(Gini(1).fit([[0, 0], [0, 1]], [0, 1]).order_)"
    env = {**os.environ, "XDG_CACHE_HOME": str(cache)}
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env, text=True) == "[1]\n"
    assert any(cache.rglob("*.nbi")) == home_is_writable
