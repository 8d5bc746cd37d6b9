"""The entrants of the run ``contest``, each at its own size. Boruta needs ``pip install boruta``."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier

from fslib.advice.auto_selector import AutoSelector
from fslib.evaluation.model_input import ModelInput
from fslib.evaluation.model_rankers import FRanking, weights_of
from fslib.models import MODELS, Setup
from fslib.models.equal_classes import EqualClasses
from fslib.selectors import Selector
from fslib.task_names import CLASSIFICATION, REGRESSION


class _Rival(Selector):
    """It sees the columns as the models do, and keeps a category if it keeps any of its levels."""

    prepares_itself = True
    n_features_to_select = None
    _takes_any_column = True
    _form = "numbers"

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def support(self, X: np.ndarray, y: np.ndarray, folds: Any) -> np.ndarray:
        raise NotImplementedError

    def select(self, X: np.ndarray, y: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        is_regression = y.dtype.kind == "f"
        prepared = ModelInput(X, self._is_category, y if is_regression else None)
        encoded = prepared.raw(X) if self._form == "raw" else prepared.numbers(X)
        folds = (KFold if is_regression else StratifiedKFold)(5, shuffle=True, random_state=self.random_state)
        kept = encoded.source[self.support(encoded.X, y, folds)]
        if not len(kept):  # a model needs a column, so it gets the best by the F statistic
            kept = encoded.source[FRanking(not is_regression).fit(encoded.X, y).order_[:1]]
        return np.unique(kept), np.full(X.shape[1], np.nan)

    def _takes_numbers(self) -> bool:
        return True


class Elimination(_Rival):
    """scikit-learn's ``RFECV(step=0.1)``, with the model and the metric that will judge it.

    It hands its model an array, so boosting gets a category as codes, from the commonest level on.
    """

    def __init__(self, model: str, random_state: int | None = None) -> None:
        super().__init__(random_state)
        self.model = model

    @property
    def _form(self) -> str:  # type: ignore[override]
        return MODELS[self.model].form

    def support(self, X: np.ndarray, y: np.ndarray, folds: Any) -> np.ndarray:
        build = MODELS[self.model].build
        setup = Setup(self.random_state or 0)
        if y.dtype.kind == "f":
            return RFECV(build[REGRESSION](setup), step=0.1, cv=folds, scoring="r2").fit(X, y).support_
        search = RFECV(
            EqualClasses(build[CLASSIFICATION](setup), prefer_weights=True),
            step=0.1,
            cv=folds,
            scoring="balanced_accuracy",
            importance_getter=lambda fitted: weights_of(fitted.estimator_),
        )
        return search.fit(X, y).support_


class Lasso(_Rival):
    """The columns with any weight, at the penalty that five folds choose. Classes get logistic regression."""

    def support(self, X: np.ndarray, y: np.ndarray, folds: Any) -> np.ndarray:
        if y.dtype.kind == "f":
            return LassoCV(cv=folds).fit(X, y).coef_ != 0
        logistic = LogisticRegression(
            l1_ratio=1, solver="liblinear", class_weight="balanced", random_state=self.random_state
        )
        penalties = {"estimator__C": np.geomspace(0.01, 100, 9)}
        search = GridSearchCV(OneVsRestClassifier(logistic), penalties, cv=folds, scoring="balanced_accuracy")
        by_class = search.fit(X, y).best_estimator_.estimators_
        return np.any([model.coef_[0] for model in by_class], axis=0)


class Boruta(_Rival):
    """As the package's own example has it: depth 5, balanced classes, its choice of trees, and 100 rounds."""

    def support(self, X: np.ndarray, y: np.ndarray, folds: Any) -> np.ndarray:
        from boruta import BorutaPy  # the other entrants do without it

        if y.dtype.kind == "f":
            forest = RandomForestRegressor(max_depth=5)
        else:
            forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
        return BorutaPy(forest, n_estimators="auto", random_state=self.random_state).fit(X, y).support_


auto_for_linear = AutoSelector(model="linear")
auto_for_boosting = AutoSelector(model="boosting")
auto_for_knn = AutoSelector(model="knn")
rfecv_for_linear = Elimination("linear")
rfecv_for_boosting = Elimination("boosting")
