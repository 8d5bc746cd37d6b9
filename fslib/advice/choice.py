"""Choose columns for a model by cross-validation. The class, ``recommend`` and ``select`` all do it here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fslib.advice import METHODS as USUAL_METHODS
from fslib.advice import OWN_ORDER, TOLERANCE
from fslib.advice.auto_order import Ranking, auto_order
from fslib.advice.keep import check_can_honour, check_room
from fslib.advice.orders import resolve_orders
from fslib.advice.size_rule import Point, SizeRule, size_rule_for
from fslib.advice.splitting import Splitting
from fslib.advice.trial import ModelFailure, Trial, ladder
from fslib.data import Table
from fslib.errors import InputError
from fslib.evaluation.fold import quietly_on_one_thread
from fslib.evaluation.fold_settings import FoldSettings
from fslib.evaluation.methods import BASELINE, Method
from fslib.evaluation.resolve import Choices, check_serves, resolve_model
from fslib.evaluation.splits import Split
from fslib.models import Model
from fslib.models.weighted import takes_weights
from fslib.selectors.target import without_lone_outliers

WITHOUT_A_MODEL = "linear", "boosting"
PATIENCE = 2  # an order is given up when so many sizes in a row fall short


class Choice(NamedTuple):
    method: str
    size: int  # as it was asked of the method
    ranking: Ranking
    curve: pd.DataFrame
    picks: list[list[int]]  # of that method and size, in each fold
    failures: list[str]  # why the model could not be fitted on some subsets


@dataclass(frozen=True, eq=False)
class Chooser:
    models: list[Model]  # all must be satisfied
    orders: dict[str, Method | Model]  # a model stands for its own order
    rule: SizeRule
    splitting: Splitting
    settings: FoldSettings
    keep: Sequence[int] = ()
    size: int | None = None  # then only the order is chosen
    max_features: int | None = None
    n_jobs: int | None = None  # auto's threads

    def choose(self, table: Table) -> Choice:
        table = _without_outlying_targets(table)
        trials = [self.trial(table, split) for split in self.splitting.of(table, self.settings.seed + 1)]
        failures: list[str] = []
        with quietly_on_one_thread():
            everything = self._with_all_columns(trials)
            points = [everything]
            for name in self.orders:
                points += self._follow(name, trials, everything, failures)
        limit = self.size or self.max_features or len(table.columns)
        allowed = [point for point in points if point.size <= limit]
        if not allowed:
            raise InputError(
                f"No subset of up to {limit} columns could be scored. {''.join(failures[:1])}".strip()
            )
        best = self.rule.choose(allowed, everything)
        ranking = self.ranking(table, best.method, best.asked)
        curve = self.rule.curve(points, everything, best)
        return Choice(best.method, best.asked, ranking, curve, best.picks, failures)

    def ranking(self, table: Table, method: str, size: int) -> Ranking:
        """The picks from all rows."""
        if method == BASELINE:
            return dict.fromkeys(range(len(table.columns)), np.nan)
        table = _without_outlying_targets(table)
        rows = np.ones(len(table.y), bool)
        trial = self.trial(table, Split(rows, np.arange(len(rows)) == 0))  # only the fits matter, and no test
        with quietly_on_one_thread():
            picks = next(trial.subsets(self.orders[method], [size]), None)
        # A model may say on the folds what it relies on, and yet not on all rows.
        return picks or auto_order(table, size, self.keep)

    def trial(self, table: Table, split: Split) -> Trial:
        return Trial(table, self.settings, split, self.keep, self.n_jobs)

    def _with_all_columns(self, trials: list[Trial]) -> Point:
        """A subset may fail, but this must work."""
        picks = [trial.everything for trial in trials]
        answers = {
            model.name: [trial.answer(model, trial.everything) for trial in trials] for model in self.models
        }
        point = Point(BASELINE, len(picks[0]), picks, answers)
        self.rule.check_defined(point)
        return point

    def _follow(
        self, name: str, trials: list[Trial], everything: Point, failures: list[str]
    ) -> Iterator[Point]:
        """One order's subsets, from large to small, until they stop being good enough."""
        order = self.orders[name]
        sizes = self._sizes(order, trials[0].table)
        if not sizes:
            return
        by_fold = [trial.subsets(order, sizes) for trial in trials]
        n_short = 0
        try:
            # A model that does not say what it relies on proposes no subset.
            for size, *subsets in zip(sizes, *by_fold, strict=False):
                if not all(subsets):  # a selector with a size of its own may find nothing
                    return
                point = Point(name, size, [list(subset) for subset in subsets], {})
                n_short = 0 if self._measure(point, trials, everything) else n_short + 1
                yield point
                if n_short == PATIENCE:
                    return
        except ModelFailure as error:
            failures.append(str(error))

    def _measure(self, point: Point, trials: list[Trial], everything: Point) -> bool:
        """Whether it is within the tolerance. A subset that fails one model is not tried with the next."""
        for model in self.models:
            answers = [trial.answer(model, picks) for trial, picks in zip(trials, point.picks, strict=True)]
            point.answers[model.name] = answers
            if not self.rule.is_within_tolerance(answers, everything.answers[model.name]):
                return False
        return True

    def _sizes(self, order: Method | Model, table: Table) -> list[int]:
        """From the largest down."""
        width = len(table.columns)
        if self.size:
            return [self.size] if self.size < width else []
        largest = min(self.max_features or width, width)
        if isinstance(order, Method):
            largest = min(largest, len(self.keep) + most_picks(order, table))
        n_free = largest - len(self.keep)
        sizes = [len(self.keep) + more for more in (0, *(ladder(n_free) if n_free else ()))]
        return [size for size in reversed(sizes) if 0 < size < width]


def most_picks(method: Method, table: Table) -> int:
    """Up to 50 columns or half the rows, whichever is more. Past that, there is little to learn from."""
    length, width = table.X.shape
    return int(min(max(length // 2, 50), method.max_picks(table.X.size, width)))


def _without_outlying_targets(table: Table) -> Table:
    """One mistyped value would hold most of the variance, and then no column would seem to matter."""
    return table if table.classes or not np.ptp(table.y) else replace(table, y=without_lone_outliers(table.y))


def chooser_for(
    table: Table,
    model: Any,
    *,
    metric: str | None = None,
    tolerance: float = TOLERANCE,
    methods: Choices | None = None,
    splitting: Splitting | None = None,
    seed: int = 0,
    **limits: Any,
) -> Chooser:
    """From a user's arguments, which it checks. ``limits`` are the later fields of ``Chooser``."""
    models = [resolve_model(one, table.task) for one in (WITHOUT_A_MODEL if model is None else [model])]
    rule = size_rule_for(table, metric, tolerance)
    weights: Any = "decisions" if rule.metric.equal_classes else "none"
    settings = FoldSettings(seed=seed % 2**31, preparation="robust", class_weights=weights)
    orders = _orders(USUAL_METHODS if methods is None else methods, models[0], table.task)
    splitting = splitting or Splitting(None, len(table.y))
    chooser = Chooser(models, orders, rule, splitting, settings, **limits)
    _check(chooser, table)
    return chooser


def _orders(methods: Choices, model: Model, task: str) -> dict[str, Method | Model]:
    selectors, wants_own_order = resolve_orders(methods)
    check_serves(selectors.values(), task)
    return {**selectors, **({OWN_ORDER: model} if wants_own_order else {})}


def _check(chooser: Chooser, table: Table) -> None:
    methods = [order for order in chooser.orders.values() if isinstance(order, Method)]
    check_can_honour(methods, table, chooser.keep)
    check_room(chooser.keep, chooser.size or chooser.max_features)
    for model in chooser.models:
        if table.weights is not None and not takes_weights(chooser.settings.build_model(model, table.task)):
            raise InputError(
                f"The model {model.name} takes no sample weights. Use one that does, such as linear or "
                "boosting."
            )
    size = np.abs(_without_outlying_targets(table).y).max()
    if not table.classes and not 1e-30 < size < 1e30:
        raise InputError(f"The target reaches {size:.3g}, where models cannot work with it. Rescale it.")
