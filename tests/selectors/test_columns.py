"""The classes read a table as ``recommend`` does, and an outlier costs no column its place."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

import fslib
from fslib.selectors.outliers import flattened_columns

COUNTING = [fslib.CFS, fslib.CMIM, fslib.JMI, fslib.MRMR, fslib.FeatureClustering]
FILTERS = [
    *(kind(1) for kind in [*COUNTING, fslib.Gini, fslib.ReliefF, fslib.RFS]),
    fslib.SPEC(1, graph="class"),
]
SUPERVISED = [*FILTERS, fslib.AutoSelector(1), fslib.SequentialSearch(LogisticRegression(), 1, cv=3)]
every_class = pytest.mark.parametrize("selector", SUPERVISED, ids=lambda selector: type(selector).__name__)


def table(seed=0, rows=300):
    """The column to find is the last. A weaker one is ready to take its place."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % 2
    frame = pd.DataFrame(rng.normal(size=(rows, 4))).add_prefix("n")
    return frame.assign(weak=rng.normal(y), signal=rng.normal(3 * y)), y, rng


DAMAGE = {
    "slip": lambda x, y: np.r_[60, x[1:]],
    "huge": lambda x, y: np.r_[1e308, -1e308, x[2:]],
    "several": lambda x, y: np.r_[-(10.0 ** np.arange(3, 9)), x[6:]],
    "code": lambda x, y: np.where(np.arange(len(x)) % 8 == 0, -999, x),
    "long tail": lambda x, y: np.exp(4 * x),
    "all huge": lambda x, y: 1e300 * x,
    "binary": lambda x, y: np.r_[998, 999, y[2:]],
    "rating": lambda x, y: np.r_[55, 1 + np.digitize(x[1:], [0, 1, 2, 3])],
}


@pytest.mark.filterwarnings("ignore:The search clipped")
@every_class
@pytest.mark.parametrize("damage", DAMAGE)
@settings(max_examples=3)
@given(seed=st.integers(0, 1000))
def test_an_outlier_costs_no_column_its_place(selector, damage, seed):
    frame, y, _ = table(seed)
    frame["signal"] = DAMAGE[damage](frame["signal"].to_numpy(), y)
    given_values = frame.copy()
    assert list(clone(selector).fit(frame, y).order_) == [5]
    assert frame.equals(given_values)


@pytest.mark.parametrize("selector", SUPERVISED[:-1], ids=lambda selector: type(selector).__name__)
def test_nor_does_one_in_a_regression_target(selector):
    frame, _, rng = table()
    y = np.r_[1e9, rng.normal(2 * frame["n2"])[1:]]
    assert list(clone(selector).fit(frame, y).order_) == [2]


@pytest.mark.parametrize("selector", FILTERS, ids=lambda selector: type(selector).__name__)
def test_other_tables_are_left_as_they_are(selector):
    frame, y, rng = table()
    frame = frame.assign(
        skewed=rng.exponential(size=300), counts=rng.poisson(0.3, 300), rare=np.arange(300) < 3
    )
    textbook = clone(selector).set_params(clip_outliers=False, n_features_to_select=9)
    assert_array_equal(
        clone(textbook).set_params(clip_outliers=True).fit(frame, y).scores_, textbook.fit(frame, y).scores_
    )


def test_the_fence_by_hand():
    column = np.arange(40.0)  # with one more value its quartiles are 10 and 30, and its fence 230
    assert list(flattened_columns(np.column_stack([np.r_[column, 229], np.r_[column, 231]]))) == [1]


def test_a_value_on_the_fence_is_inside_it_in_any_unit():
    units = np.random.default_rng(0).uniform(0.001, 1000, 200)
    assert not len(flattened_columns(np.outer(np.r_[np.arange(40), 230], units)))


def test_a_protocol_keeps_the_textbook_method(tmp_path):
    frame, y, _ = table()
    frame.assign(signal=DAMAGE["code"](frame["signal"], y) * 1e3, y=y).to_csv(tmp_path / "t.csv", index=False)
    methods = {"jmi": "jmi", "mine": fslib.JMI()}
    run = fslib.run_study(
        datasets=[tmp_path / "t.csv"],
        methods=methods,
        models="nb",
        settings={"folds": 2, "sizes": [1]},
        jobs=1,
    )
    assert run.selections["columns"].map(tuple).tolist() == [("weak",)] * 4


@every_class
@pytest.mark.parametrize("held", [object, str, "string"])
def test_numbers_held_as_objects_or_text_are_numbers(selector, held):
    frame, y, _ = table()
    expected = clone(selector).fit(frame, y).scores_
    for other in frame.astype(held), frame.astype(held).to_numpy(object):
        assert_allclose(clone(selector).fit(other, y).scores_, expected)


@every_class
@pytest.mark.parametrize(
    ("cell", "message"), [(np.inf, "'weak' is infinite in row 8"), ("failed", "'weak'.*row 8 has 'failed'")]
)
def test_a_bad_cell_is_reported_with_its_column(selector, cell, message):
    frame, y, _ = table()
    frame["weak"] = [cell if row == 7 else value for row, value in enumerate(frame["weak"])]
    with pytest.raises(ValueError, match=message):
        clone(selector).fit(frame, y)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("kind", COUNTING)
@pytest.mark.parametrize("signal", ["levels", "missing"])
def test_the_counting_methods_take_categories_and_missing_values(kind, signal, robust):
    frame, y, rng = table()
    frame["many"] = rng.integers(0, 90, 300).astype(str) + "x"
    frame["signal"] = {
        "levels": (2 * rng.integers(0, 3, 300) + y).astype(str) + "x",
        "missing": np.where(y, np.nan, rng.normal(size=300)),
    }[signal]
    fitted = kind(2, robust=robust).fit(frame, y)
    assert fitted.order_[0] == 5 and list(
        kind(1, robust=robust).fit(frame.drop(columns="signal"), y).order_
    ) == [4]
    pd.testing.assert_frame_equal(fitted.transform(frame), frame.loc[:, fitted.get_support()])


def test_a_category_and_a_missing_value_count_as_their_codes_do():
    frame = pd.DataFrame({"kind": [*"abcabcab"], "size": [0, 0, 9, 9, None, None, 0, 9]})
    y = [0, 1, 1, 0, 1, 1, 0, 0]
    expected = [fslib.mutual_information(frame[name].astype(object).fillna("-"), y) for name in frame]
    assert [fslib.JMI(1).fit(frame[[name]], y).scores_[0] for name in frame] == pytest.approx(expected)


@pytest.mark.parametrize("kind", [fslib.Gini, fslib.ReliefF, fslib.RFS, fslib.SPEC])
def test_other_methods_name_the_column_and_who_would_take_it(kind):
    frame, y, _ = table()
    for column in ["a", "b"] * 150, np.where(y, np.nan, 1):
        with pytest.raises(ValueError, match="'odd'.*JMI"):
            kind().fit(frame.assign(odd=column), y)
