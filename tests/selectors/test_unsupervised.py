"""Selection without labels: auto's embedding and picks, variance, and the rivals from skfeature."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse, stats
from skfeature.function.sparse_learning_based.MCFS import mcfs
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine, make_blobs
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

import fslib
from fslib import AutoSelector
from fslib.errors import InputError
from fslib.selectors import embedding, unsupervised
from fslib.selectors.variance import Variance
from fslib.yardsticks import unsupervised as yardsticks
from fslib.yardsticks.unsupervised import MCFS, NDFS, graph_that_gives

WINE = load_wine().data
NUMBERS = np.zeros(13, bool)


def blobs(n_rows=300, n_noise=30, seed=0):
    """Four clusters in the first six columns."""
    signal, labels = make_blobs(n_rows, 6, centers=4, random_state=1)
    return np.hstack([signal, np.random.default_rng(seed).normal(size=(n_rows, n_noise))]), labels


def picks(X, k=6, **options):
    return AutoSelector(k, task="unsupervised", **options).fit(X).order_.tolist()


def test_the_components_are_those_of_pca():
    ours = embedding.principal_components(WINE, NUMBERS)[:, :13]
    assert np.abs(ours) == pytest.approx(np.abs(PCA().fit_transform(scale(WINE))), abs=1e-6)


def test_the_embedding_is_that_of_a_dense_eigensolver():
    graph = kneighbors_graph(scale(WINE), embedding.NEIGHBOURS)
    graph = graph.maximum(graph.T).toarray()
    values, vectors = linalg.eigh(graph, np.diag(graph.sum(axis=1)))
    expected = (vectors * ((1 + values) / 2) ** embedding.STEPS)[:, -2:-7:-1].T
    assert np.abs(embedding.diffusion_map(WINE, NUMBERS)[:5]) == pytest.approx(np.abs(expected), abs=1e-5)


def test_the_picks_are_those_of_refitting_every_ridge_regression():
    targets = embedding.diffusion_map(WINE, NUMBERS).T
    targets = targets - targets.mean(axis=0)
    ranks = scale(stats.rankdata(WINE, axis=0))

    def explained(columns):
        A = ranks[:, columns]
        penalty = unsupervised.PENALTY * len(A) * np.eye(len(columns))
        return np.trace(targets.T @ A @ np.linalg.solve(A.T @ A + penalty, A.T @ targets))

    chosen = []
    for _ in range(6):
        chosen.append(max(set(range(13)) - set(chosen), key=lambda column: explained([*chosen, column])))
    assert picks(WINE) == chosen


@pytest.mark.parametrize("n_rows", [60, 300, 20_000])
def test_it_finds_the_columns_that_hold_the_clusters(n_rows):
    assert set(picks(blobs(n_rows)[0], 5)) < set(range(6))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("slip", [1e6, -9999, 0])
def test_a_mistyped_cell_does_not_hide_its_column(form, slip):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 12))
    X[:, 10:] += 5000 + 6 * (np.arange(300) % 3)[:, None]
    X[::7, 11] = np.nan
    X[1, 11] = slip
    assert set(picks(form(X), 2)) == {10, 11}


def test_a_small_far_cluster_and_a_rare_word_are_not_taken_for_slips():
    X = np.random.default_rng(0).normal(size=(600, 12))
    X[:15, 10:] += 1000
    X[:, 0] = np.r_[0.5, 0.501, np.zeros(598)]
    assert np.array_equal(unsupervised._without_slips(X, np.zeros(12, bool)), X)


def test_in_a_pipeline_that_clusters():
    X, labels = blobs(n_noise=200)
    pipeline = make_pipeline(
        AutoSelector(6, task="unsupervised"), StandardScaler(), KMeans(4, random_state=0)
    )
    assert adjusted_rand_score(labels, pipeline.fit_predict(X)) > 0.95


# All but the first have many rows at equal distances. The last three also have equal eigenvalues.
TABLES = {
    "blobs": lambda rng: blobs(60, 2, rng)[0],
    "counts": lambda rng: rng.poisson(1, (60, 8)),
    "nearly empty": lambda rng: sparse.random_array((80, 40), density=0.01, rng=rng).toarray(),
    "factorial": lambda rng: rng.permutation(np.indices([3] * 4).reshape(4, -1).T),
    "one-hot": lambda rng: np.eye(36)[rng.permutation(144) % 36],
}


@pytest.mark.parametrize("kind", TABLES)
@given(seed=st.integers(0, 1000))
def test_units_do_not_matter(kind, seed):
    rng = np.random.default_rng(seed)
    X = TABLES[kind](rng)
    width = X.shape[1]
    units = 10.0 ** rng.integers(-6, 7, width) * rng.choice([-1, 1], width)
    assert picks((X + rng.integers(-50, 50, width)) * units, 3) == picks(X, 3)


@given(st.integers(0, 1000), st.sampled_from([0.01, 0.05, 0.3]), st.sampled_from(["csr", "csc", "coo"]))
def test_a_sparse_table_picks_as_its_dense_copy(seed, density, form):
    X = sparse.random_array((80, 40), density=density, rng=seed).toarray()
    X[:, 3] = 0
    X[::9, 5] = np.nan
    assert picks(sparse.csr_array(X).asformat(form)) == picks(X)


def test_a_large_sparse_table_is_never_dense():
    rng = np.random.default_rng(0)
    topic = np.arange(4000) % 2
    words = np.column_stack(
        [rng.integers(10, 200_000, (4000, 5)), 5 * topic[:, None] + rng.integers(5, size=(4000, 8))]
    )
    words[:, :5] = 10 + words[:, :5] % 300 * 600  # most columns are empty
    X = sparse.coo_array(
        (np.ones(words.size), (np.repeat(np.arange(4000), 13), words.ravel())), (4000, 200_000)
    )
    assert set(picks(X, 10)) == set(range(10))


def test_a_sparse_table_that_is_too_wide_is_refused():
    with pytest.raises(InputError, match="2,000,001 columns, and the limit is 2,000,000"):
        picks(sparse.eye_array(10, 2_000_001, format="csr"))


def test_categories_missing_values_constants_and_kept_columns():
    X, labels = blobs()
    frame = pd.DataFrame(X[:, 3:]).add_prefix("x").assign(kind=np.array(list("abcd"))[labels], same=1.0)
    frame.iloc[::7, 0] = np.nan
    assert frame.columns[picks(frame, 1)[0]] == "kind"
    assert frame.columns[picks(frame, 35)[-1]] == "same"
    assert frame.columns[picks(frame, 3, keep=["x20"])[0]] == "x20"


def test_labels_that_are_passed_along_are_not_read():
    selector = AutoSelector(4, task="unsupervised")
    assert selector.fit(WINE, [None] * 3).order_.tolist() == picks(WINE, 4)


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (AutoSelector(task="unsupervised"), "give the number of columns"),
        (AutoSelector(3, task="unsupervised", model="knn"), "takes no model"),
        (fslib.JMI(3, task="unsupervised"), "JMI needs labels"),
        (fslib.FDRSelector(task="unsupervised"), "FDRSelector needs labels"),
    ],
)
def test_refusals(selector, message):
    with pytest.raises(InputError, match=message):
        selector.fit(WINE)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    weights = "it takes no weights"
    names = "pandas_series", "not_an_array", "list", "shape", "not_overwritten"
    expected = {f"check_sample_weights_{name}": weights for name in names}
    expected |= {f"check_sample_weight_equivalence_on_{form}_data": weights for form in ("dense", "sparse")}
    expected["check_all_zero_sample_weights_error"] = weights
    check_estimator(AutoSelector(1, task="unsupervised"), expected_failed_checks=expected)


def test_variance_is_in_the_columns_own_units():
    frame = pd.DataFrame({"a": [0, 2, np.nan, 4], "b": list("xxyz"), "c": 7.0})
    assert Variance(3).fit(frame).scores_ == pytest.approx([8 / 3, 1 - 1 / 4 - 2 / 16, 0])
    assert Variance(3).fit(sparse.csr_array(WINE)).scores_ == pytest.approx(WINE.var(axis=0))


def test_mcfs_is_the_packages_where_that_is_sound_whatever_a_columns_sign():
    X = scale(WINE)
    graph = kneighbors_graph(X, 5)
    weights = mcfs(X, None, 4, "raw", W=graph.maximum(graph.T), n_clusters=3)
    expected = np.abs(weights).max(axis=1) * np.sqrt(len(X))
    assert MCFS(4, 3).fit(X).scores_ == pytest.approx(expected, rel=0.01)
    assert MCFS(4, 3).fit(-X).scores_ == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_mcfs_weights_solve_the_lasso_with_as_many_columns_as_asked(seed):
    rng = np.random.default_rng(seed)
    X = scale(rng.normal(size=(60, 5)) @ rng.normal(size=(5, 30)) + 0.2 * rng.normal(size=(60, 30)))
    target = scale(rng.normal(size=60))
    weights = yardsticks._lasso_weights(X, target, 20)
    penalty = np.abs(X.T @ (target - X @ weights)).max() / len(X)
    by_coordinate_descent = Lasso(penalty, tol=1e-12, max_iter=100_000).fit(X, target).coef_
    assert weights == pytest.approx(by_coordinate_descent, abs=1e-6)
    assert np.sum(np.abs(weights) > 1e-9) == 20


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("size", [5, 20])
def test_rounding_chooses_none_of_mcfss_picks(seed, size):
    """The graph is in three parts, rows tie, and the columns have copies and add up to a constant."""
    rng = np.random.default_rng(seed)
    levels = np.eye(4)[rng.integers(4, size=(150, 5))].reshape(150, -1)
    parts = 3 * np.eye(3)[rng.choice(3, 150, p=[0.2, 0.3, 0.5])]
    X = np.hstack([levels, parts, levels[:, :3]])
    scores = MCFS(size, 3).fit(X).scores_
    rounded_otherwise = X + 1e-15 * rng.normal(size=X.shape)
    assert MCFS(size, 3).fit(rounded_otherwise).scores_ == pytest.approx(scores, abs=1e-6)
    assert 0 < scores.max() < 10


def test_ndfs_gets_a_true_laplacian_and_finds_the_clusters():
    X = scale(blobs(n_noise=10)[0])
    graph = kneighbors_graph(X, 5)
    laplacian = sparse.csgraph.laplacian(graph.maximum(graph.T).toarray(), normed=True)
    given_to_it = graph_that_gives(laplacian)
    assert np.asarray(np.ravel(given_to_it.sum(axis=1)) - given_to_it) == pytest.approx(laplacian, abs=1e-9)
    first, again = (NDFS(4, 4, random_state=0).fit(X) for _ in range(2))
    assert set(first.order_) < set(range(6)) and (first.scores_ == again.scores_).all()
