"""``Preparation`` and ``EqualClasses`` are ordinary scikit-learn estimators."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks

from fslib import EqualClasses, Preparation
from fslib.models import MODELS, Setup

FRAME = pd.DataFrame({"size": [1.0, 2, 3, None], "kind": [*"abca"], "code": [7, 8, 7, 7]}, index=[5, 6, 7, 9])
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize(
    "estimator",
    [
        Preparation(),
        Preparation(task="regression"),
        EqualClasses(LogisticRegression()),
        EqualClasses(LinearSVC()),
        EqualClasses(DecisionTreeClassifier(random_state=0)),
    ],
    ids=repr,
)
def test_scikit_learn_checks(estimator):
    # LinearSVC itself fails these, as its solver stops a little short.
    is_inexact = isinstance(getattr(estimator, "estimator", None), LinearSVC)
    checks = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse") if is_inexact]
    estimator_checks.check_estimator(
        estimator, expected_failed_checks=dict.fromkeys(checks, "The model's own")
    )


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_scikit_learn_checks_of_output(check):
    check("Preparation", Preparation())


def test_the_output_is_named_by_hand():
    prepared = Preparation(categories=["code"]).set_output(transform="pandas").fit_transform(FRAME)
    assert list(prepared) == ["size", "size_missing", "kind_a", "kind_b", "kind_c", "code_8"]
    assert prepared.loc[6, ["kind_b", "code_8"]].tolist() == [1, 1] and prepared.loc[9, "size_missing"] == 1


@pytest.mark.parametrize("raw", [False, True])
def test_a_pipeline_with_pandas_output(raw):
    model = LGBMClassifier(min_child_samples=1, verbose=-1) if raw else LogisticRegression()
    pipeline = make_pipeline(Preparation(["kind", "size"], raw=raw), EqualClasses(model))
    expected = pipeline.fit(FRAME, [0, 1, 1, 0]).predict_proba(FRAME)
    pipeline.set_output(transform="pandas").fit(FRAME, [0, 1, 1, 0])
    np.testing.assert_allclose(pipeline.predict_proba(FRAME[["kind", "size"]]), expected)


@pytest.mark.parametrize(
    ("setting", "balances"),
    [({"is_unbalance": False}, True), ({"scale_pos_weight": 1}, True), ({"is_unbalance": True}, False)],
)
def test_only_a_setting_that_weighs_the_classes_turns_balancing_off(setting, balances):
    X = np.random.default_rng(0).random((100, 1))
    fitted = EqualClasses(LGBMClassifier(verbose=-1, **setting)).fit(X, np.arange(100) < 10)
    assert (fitted.divisors_ is not None) == balances


@pytest.mark.parametrize(
    ("sizes", "penalty"), [((50, 50, 45), 0), ((80, 20, 50), 3), ((460, 5, 40), 10), ((900, 30), 29)]
)
def test_the_penalty_of_boosting_follows_the_rarest_class(sizes, penalty):
    assert MODELS["boosting"].build["classification"](Setup(0, class_sizes=sizes)).reg_lambda == penalty
