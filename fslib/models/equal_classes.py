from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d

from fslib.models.weighted import fit_weighted

_BALANCING = ("class_weight", "priors", "class_prior", "scale_pos_weight", "is_unbalance")


def _balances(name: str, value: Any) -> bool:
    """Whether this setting weighs the classes. LightGBM and XGBoost also take values that switch it off."""
    if name.endswith("is_unbalance"):
        return bool(value)
    if name.endswith("scale_pos_weight"):
        return value not in (None, 1)
    return value is not None


class EqualClasses(ClassifierMixin, BaseEstimator):
    """A classifier whose decisions suit balanced accuracy, so that a rare class gets predicted too.

    It fits the model as it is, and predicts the class whose probability is largest against its share of the
    rows. A model without probabilities gets balanced class weights instead. One that has been given class
    weights or priors, or that decides by a rule of its own, is left alone.

    `Your data <your-data.html#code-to-paste>`__ shows it in a pipeline.

    Parameters
    ----------
    estimator : classifier
        The model to fit.
    prefer_weights : bool
        Use class weights wherever the model takes them.
    own_rule : bool or None
        Whether the model may predict another class than the likeliest, as one with a tuned threshold does.
        None finds out on the training rows.

    References
    ----------
    Elkan, C. (2001). The foundations of cost-sensitive learning. *IJCAI*.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from fslib import EqualClasses
    >>> X, y = [[0]] * 90 + [[1]] * 10, ["well"] * 97 + ["ill"] * 3
    >>> LogisticRegression().fit(X, y).predict([[1]]).tolist()
    ['well']
    >>> EqualClasses(LogisticRegression()).fit(X, y).predict([[1]]).tolist()
    ['ill']
    """

    def __init__(self, estimator: Any, *, prefer_weights: bool = False, own_rule: bool | None = None) -> None:
        self.estimator = estimator
        self.prefer_weights = prefer_weights
        self.own_rule = own_rule

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit a copy of the model. ``divisors_`` is what its probabilities are divided by, if they are."""
        y = column_or_1d(y, warn=True)
        sample_weight = None if sample_weight is None else np.asarray(sample_weight, float)
        model = clone(self.estimator)
        own = {name: value for name, value in model.get_params().items() if name.endswith(_BALANCING)}
        untouched = not any(_balances(name, value) for name, value in own.items())
        has_chances = hasattr(model, "predict_proba")
        weights = [name for name in own if name.endswith("class_weight")]
        weighs = untouched and bool(weights) and (self.prefer_weights or not has_chances)
        self.estimator_ = model.set_params(**dict.fromkeys(weights, "balanced")) if weighs else model
        fit_weighted(self.estimator_, X, y, sample_weight)
        for name in "n_features_in_", "feature_names_in_":
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        self.classes_, codes = np.unique(y, return_inverse=True)
        sizes = np.bincount(codes, sample_weight)
        divides = untouched and has_chances and not weighs and not self._has_own_rule(X)
        # A class without weight is never to be predicted.
        self.divisors_ = np.where(sizes, sizes / sizes.sum(), np.inf) if divides else None
        return self

    def _has_own_rule(self, X: Any) -> bool:
        if self.own_rule is not None:
            return self.own_rule
        return not np.array_equal(
            self.estimator_.predict(X), self.classes_[self.predict_proba(X).argmax(axis=1)]
        )

    def predict(self, X: Any) -> np.ndarray:
        """A class for each row."""
        check_is_fitted(self)
        if self.divisors_ is None:
            return self.estimator_.predict(X)
        return self.classes_[(self.predict_proba(X) / self.divisors_).argmax(axis=1)]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The model's own probabilities."""
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """The model's own margins."""
        check_is_fitted(self)
        return self.estimator_.decision_function(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):  # X reaches the model as it is
            inner = get_tags(self.estimator)
            tags.input_tags = inner.input_tags
            tags.classifier_tags.poor_score = getattr(inner.classifier_tags, "poor_score", False)
        return tags
