import numpy as np
import polars as pl
import pytest
from mlxtend.feature_selection import SequentialFeatureSelector as Mlxtend
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, load_wine, make_regression
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from fslib import SequentialSearch
from fslib.selectors.strategies import STRATEGIES, Search

X, y = load_wine(return_X_y=True)
every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


def walk(strategy, score, width, k, forced=()):
    asked = []
    search = Search(lambda subsets: asked.extend(subsets) or list(map(score, subsets)), width, forced)
    STRATEGIES[strategy](search, k)
    return search, asked


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks():
    check_estimator(SequentialSearch(GaussianNB(), cv=2))


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_agrees_with_scikit_learn(direction):
    theirs = SequentialFeatureSelector(GaussianNB(), n_features_to_select=3, direction=direction, cv=3).fit(
        X[:, :8], y
    )
    ours = SequentialSearch(GaussianNB(), 3, strategy=direction, cv=3).fit(X[:, :8], y)
    assert list(ours.get_support()) == list(theirs.get_support())


@pytest.mark.parametrize("forward", [True, False])
def test_floating_agrees_with_mlxtend(forward):
    floated = 0
    for seed in range(6):
        values, target = make_regression(
            24, 8, effective_rank=2, tail_strength=0.05, noise=2, random_state=seed
        )
        k, strategy = (6, "floating-forward") if forward else (2, "floating-backward")
        theirs = Mlxtend(LinearRegression(), k, forward=forward, floating=True, scoring="r2", cv=2).fit(
            values, target
        )
        ours = SequentialSearch(LinearRegression(), k, strategy=strategy, cv=2).fit(values, target)
        assert {size: step["subset"] for size, step in ours.best_by_size_.items()} == {
            size: tuple(sorted(step["feature_idx"])) for size, step in theirs.subsets_.items()
        }
        floated += any(step["action"] == ("remove" if forward else "add") for step in ours.history_)
    assert floated


@every_strategy
@pytest.mark.parametrize("seed", range(15))
def test_any_landscape(strategy, seed):
    rng = np.random.default_rng(seed)
    heights, forced = rng.random(2**8).round(1 + seed % 2), (0, 5)[: seed % 3]
    k = int(rng.integers(2, 9))
    search, asked = walk(strategy, lambda subset: heights[sum(2**at for at in subset)], 8, k, forced)
    assert len(asked) == len(set(asked))
    assert k in [len(step["subset"]) for step in search.history[-2:]]
    assert all(set(forced) <= set(step["subset"]) for step in search.history)
    for size, best in search.best_by_size.items():
        assert best["score"] == max(step["score"] for step in search.history if len(step["subset"]) == size)


def test_removing_twice_in_a_row_is_all_in_the_history():
    scores = {(0,): 1, (0, 1): 2, (0, 1, 2): 3, (0, 1, 2, 3): 4, (1, 2, 3): 5, (2, 3): 6}
    search, _ = walk("floating-forward", lambda subset: scores.get(subset, 0), 6, 5)
    assert [step["subset"] for step in search.history[:6]] == list(scores)
    assert search.best_by_size[2]["subset"] == (2, 3)


@every_strategy
def test_a_flat_landscape_ends(strategy):
    search, _ = walk(strategy, lambda subset: 0.5, 7, 4)
    assert len(search.best_by_size[4]["subset"]) == 4


def test_groups_forced_names_and_jobs():
    frame, labels = load_iris(return_X_y=True, as_frame=True)
    groups = np.arange(150) % 6
    search = SequentialSearch(
        GaussianNB(), 2, cv=GroupKFold(3), scoring="neg_log_loss", forced=[frame.columns[1]]
    )
    search.fit(frame, labels, groups)
    expected = cross_val_score(
        GaussianNB(), search.transform(frame), labels, groups=groups, cv=GroupKFold(3), scoring="neg_log_loss"
    )
    assert search.order_[0] == 1
    assert search.score_ == pytest.approx(expected.mean())
    assert clone(search).set_params(n_jobs=2).fit(frame, labels, groups).history_ == search.history_


def test_a_polars_frame_with_a_forced_name():
    frame = pl.DataFrame(X[:, :4], schema=list("abcd"))
    search = SequentialSearch(GaussianNB(), 2, forced=["c"]).set_output(transform="polars")
    kept = search.fit_transform(frame, pl.Series(y).cast(pl.String))
    assert list(search.order_) == list(SequentialSearch(GaussianNB(), 2, forced=[2]).fit(X[:, :4], y).order_)
    assert kept.equals(frame.select(list(search.get_feature_names_out()))) and "c" in kept.columns


@every_strategy
def test_a_fraction(strategy):
    assert len(SequentialSearch(GaussianNB(), 0.5, strategy=strategy, cv=2).fit(X[:, :5], y).order_) == 2


def test_missing_values_reach_an_estimator_that_imputes():
    gappy = X[:, :4].copy()
    gappy[0] = np.nan
    kept = SequentialSearch(make_pipeline(SimpleImputer(), GaussianNB()), 2).fit_transform(gappy, y)
    assert kept.shape == (178, 2) and np.isnan(kept[0]).all()


@pytest.mark.parametrize("task", [None, "regression"])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_regressor_agrees_with_scikit_learn(direction, task):
    values, target = make_regression(60, 6, n_informative=4, noise=30, random_state=0)
    theirs = SequentialFeatureSelector(LinearRegression(), n_features_to_select=3, direction=direction, cv=3)
    ours = SequentialSearch(LinearRegression(), 3, strategy=direction, cv=3, task=task).fit(values, target)
    assert list(ours.get_support()) == list(theirs.fit(values, target).get_support())
    expected = cross_val_score(LinearRegression(), ours.transform(values), target, cv=3)
    assert ours.score_ == pytest.approx(expected.mean())


@pytest.mark.parametrize(("value", "message"), [(0.5, "constant"), (np.nan, "NaN"), ("a", "numbers")])
def test_a_regressor_with_a_bad_target(value, message):
    with pytest.raises(ValueError, match=message):
        SequentialSearch(LinearRegression(), 1).fit(X, np.full(len(X), value))


def test_without_labels():
    assert len(SequentialSearch(KMeans(2, random_state=0), 1, cv=2).fit(X[:, :3]).order_) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "up"}, "strategy"),
        ({"forced": [99]}, "99"),
        ({"forced": [0, 1, 2]}, "forced"),
        ({"task": "ranking"}, "task"),
        ({"task": "regression"}, "classifier"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        SequentialSearch(GaussianNB(), 2, **options).fit(X, y)
