"""Every built-in method, defined once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from fslib.models.registry import MODELS, Builders, Form, Setup, new
from fslib.task_names import CLASSIFICATION, REGRESSION, SUPERVISED, TASK_NAMES

BASELINE = "none"  # keeps every column
CHANCE = "random"  # a yardstick, and not a method under study


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    label: str
    colour: str
    marker: str  # tells methods apart in grey too
    build: Builders
    takes_raw: bool = False  # a DataFrame with its missing values and categories
    always_plain: bool = False  # the robust preparation leaves its table alone
    takes_size: bool = True
    own_size: bool = False  # whether it chooses one when it is given none
    only_own_size: bool = False  # a study gives it no size, whatever the protocol
    operations: Callable[..., Any] | None = None  # the thesis's Table 5.1, from n, m, c and k
    slow_in_rows: bool = False  # so advice shows it a sample
    max_columns: float = np.inf  # past this, advice leaves it out
    max_work: float = np.inf  # the stored values times the picks that advice waits for
    orders_classes: bool = False  # it is made for a regression target, and reads class codes as one
    variant_field: str = "other_variants"  # of a protocol
    variant_sees_test_rows: bool = False
    revision: int = 1  # raise it when a change alters results, so that runs are not mixed
    source_hash: str | None = None  # of a plug-in

    @cached_property
    def _example(self) -> Any:
        return next(iter(self.build.values()))(Setup(0))

    @property
    def form(self) -> Form:
        if self.takes_raw:
            return "raw"
        return "levels" if getattr(self._example, "nominal", False) else "numbers"

    def max_picks(self, n_values: int, width: int) -> float:
        """Past this, advice does not ask it."""
        if getattr(self._example, "ranks_once", True):
            return np.inf
        return max(min(2_000_000 // width, self.max_work / max(n_values, 1)), 20)

    def caveats(self, n_classes: int) -> list[str]:
        if not (self.orders_classes and n_classes > 2):
            return []
        return [
            f"{self.name} is made for a regression target, so it takes the {n_classes} classes for numbers."
        ]


def _ours(
    name: str,
    label: str,
    colour: str,
    marker: str,
    kind: str,
    tasks: tuple[str, ...] = SUPERVISED,
    **more: Any,
) -> Method:
    def build(setup: Setup) -> Any:
        selector = new(f"fslib.selectors.{kind}")
        offered = {"variant": setup.variant, "n_bins": setup.n_bins, "random_state": setup.seed}
        offered["robust"] = setup.robust
        if setup.robust and selector.nominal:  # the view holds codes already
            offered["n_bins"] = None
        return selector.set_params(**{name: offered[name] for name in offered.keys() & selector.get_params()})

    return Method(name, label, colour, marker, dict.fromkeys(tasks, build), **more)


def _around(wrapper: str, models: Builders) -> Builders:
    def build(task: str, setup: Setup) -> Any:
        return new(f"fslib.evaluation.model_rankers.{wrapper}", models[task](setup))

    return {task: partial(build, task) for task in models}


def _by_f_statistic(task: str, _: Setup) -> Any:
    return new("fslib.evaluation.model_rankers.FRanking", task == CLASSIFICATION)


_SPARSE_MODELS: Builders = {
    CLASSIFICATION: lambda setup: new(
        "sklearn.svm.LinearSVC", penalty="l1", C=0.1, class_weight="balanced", random_state=setup.seed
    ),
    REGRESSION: lambda setup: new(
        "sklearn.linear_model.LassoCV",
        cv=new("sklearn.model_selection.KFold", 3, shuffle=True, random_state=setup.seed),
    ),
}


def _pairs_of_rows(n: Any, m: Any, c: Any, k: Any) -> Any:
    return n**2 * m


def _picks_by_columns(n: Any, m: Any, c: Any, k: Any) -> Any:
    return k * m


# The colours are from Paul Tol's schemes for colour-blind readers.
_METHODS = [
    _ours(
        "gini", "Gini", "#999933", "v", "Gini",
        operations=lambda n, m, c, k: m * c, variant_field="gini_variant",
    ),
    _ours(
        "relieff", "ReliefF", "#44AA99", "^", "ReliefF",
        operations=_pairs_of_rows, slow_in_rows=True,
    ),
    _ours(
        "spec", "SPEC", "#CC6677", "X", "SPEC", TASK_NAMES,
        operations=_pairs_of_rows, slow_in_rows=True,
        variant_field="spec_variant", variant_sees_test_rows=True,
    ),
    _ours(
        "rfs", "RFS", "#882255", "P", "RFS",
        operations=lambda n, m, c, k: np.minimum(m, n) * (3 * n**2 * m + m**2 * n + m * n * c + m),
        slow_in_rows=True, max_columns=500,
    ),
    _ours(
        "cfs", "CFS", "#117733", "s", "CFS",
        operations=lambda n, m, c, k: (n + 1) * (m**2 - m) / 2 + (k**2 + k) / 2, own_size=True,
    ),
    _ours("cmim", "CMIM", "#33BBEE", "D", "CMIM", operations=_picks_by_columns),
    _ours("jmi", "JMI", "#332288", "o", "JMI", operations=_picks_by_columns),
    _ours("mrmr", "mRMR", "#AA4499", "p", "MRMR", operations=_picks_by_columns),
    _ours("laplacian", "Laplacian score", "#DDAA33", "h", "LaplacianScore", TASK_NAMES, slow_in_rows=True),
    _ours("clustering", "feature clustering", "#EE7733", "*", "FeatureClustering", own_size=True),
    Method("anova", "ANOVA F", "#CC8800", "1", {task: partial(_by_f_statistic, task) for task in SUPERVISED}),
    Method("l1", "L1", "#66AA00", "2", _around("ModelRanking", _SPARSE_MODELS), own_size=True),
    Method("forest", "forest", "#CC8866", "H", _around("ModelRanking", MODELS["forest"].build)),
    Method(
        "boosting", "boosting", "#EE3377", "d", _around("ModelRanking", MODELS["boosting"].build),
        takes_raw=True,
    ),
    Method("rfe", "RFE", "#0088EE", "x", _around("Elimination", MODELS["linear"].build)),
    _ours(
        "auto", "auto", "#00CC66", "<", "auto.ForwardSelector", TASK_NAMES,
        takes_raw=True, always_plain=True, own_size=True, max_work=2e8,
    ),
    _ours(
        "fdr", "FDR", "#005577", "8", "fdr.ByPValue",
        takes_raw=True, always_plain=True, own_size=True, only_own_size=True,
    ),
    _ours(
        "variance", "variance", "#994400", "3", "variance.Variance", TASK_NAMES,
        takes_raw=True, always_plain=True,
    ),
    _ours("plain-jmi", "plain JMI", "#666622", ">", "JMI", always_plain=True),
    _ours(CHANCE, "random", "#888888", ".", "RandomSelector", TASK_NAMES),
]  # fmt: skip
METHODS = {method.name: method for method in _METHODS}
THESIS_METHODS = ("gini", "relieff", "spec", "rfs", "cfs", "cmim", "jmi", "mrmr")
