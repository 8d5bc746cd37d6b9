"""Every built-in method, defined once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.linear_model import LassoCV
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC

from fslib import selectors
from fslib.data.table import CLASSIFICATION, REGRESSION
from fslib.evaluation.weights import Elimination, ModelRanking
from fslib.models.registry import MODELS, Builders, Form, Setup

BASELINE = "none"  # keeps every column
CHANCE = "random"  # a yardstick, and not a method under study


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    label: str
    colour: str
    marker: str  # tells methods apart in grey too
    build: Builders
    form: Form = "numbers"
    takes_size: bool = True
    own_size: bool = False  # whether it chooses one when it is given none
    operations: Callable[..., Any] | None = None  # the thesis's Table 5.1, from n, m, c and k
    slow_in_rows: bool = False  # so advice shows it a sample
    max_columns: float = np.inf  # past this, advice leaves it out
    max_picks: Callable[[int], float] = lambda width: np.inf  # past this, advice does not ask it
    variant_field: str = "other_variants"  # of a protocol
    variant_sees_test_rows: bool = False
    revision: int = 1  # raise it when a change alters results, so that runs are not mixed
    source_hash: str | None = None  # of a plug-in


def traits(selector: Any) -> dict[str, Any]:
    """What a selector's class says of its input and its cost."""
    found: dict[str, Any] = {"form": "levels" if getattr(selector, "nominal", False) else "numbers"}
    if isinstance(selector, selectors.GreedySelector):
        found["max_picks"] = lambda width: max(2_000_000 // width, 20)
    return found


def _ours(name: str, label: str, colour: str, marker: str, kind: type, **more: Any) -> Method:
    def build(setup: Setup) -> Any:
        offered = {"variant": setup.variant, "n_bins": setup.n_bins, "random_state": setup.seed}
        return kind(**{name: offered[name] for name in offered.keys() & kind().get_params()})

    return Method(
        name, label, colour, marker, {CLASSIFICATION: build, REGRESSION: build}, **traits(kind()), **more
    )


def _around(wrapper: type, model: str) -> Builders:
    def build(task: str, setup: Setup) -> Any:
        return wrapper(MODELS[model].build[task](setup))

    return {task: partial(build, task) for task in MODELS[model].build}


def _pairs_of_rows(n: Any, m: Any, c: Any, k: Any) -> Any:
    return n**2 * m


def _picks_by_columns(n: Any, m: Any, c: Any, k: Any) -> Any:
    return k * m


# The colours are from Paul Tol's schemes for colour-blind readers.
_METHODS = [
    _ours(
        "gini", "Gini", "#999933", "v", selectors.Gini,
        operations=lambda n, m, c, k: m * c, variant_field="gini_variant",
    ),
    _ours(
        "relieff", "ReliefF", "#44AA99", "^", selectors.ReliefF,
        operations=_pairs_of_rows, slow_in_rows=True,
    ),
    _ours(
        "spec", "SPEC", "#CC6677", "X", selectors.SPEC,
        operations=_pairs_of_rows, slow_in_rows=True,
        variant_field="spec_variant", variant_sees_test_rows=True,
    ),
    _ours(
        "rfs", "RFS", "#882255", "P", selectors.RFS,
        operations=lambda n, m, c, k: np.minimum(m, n) * (3 * n**2 * m + m**2 * n + m * n * c + m),
        slow_in_rows=True, max_columns=500,
    ),
    _ours(
        "cfs", "CFS", "#117733", "s", selectors.CFS,
        operations=lambda n, m, c, k: (n + 1) * (m**2 - m) / 2 + (k**2 + k) / 2, own_size=True,
    ),
    _ours("cmim", "CMIM", "#88CCEE", "D", selectors.CMIM, operations=_picks_by_columns),
    _ours("jmi", "JMI", "#332288", "o", selectors.JMI, operations=_picks_by_columns),
    _ours("mrmr", "mRMR", "#AA4499", "p", selectors.MRMR, operations=_picks_by_columns),
    _ours("laplacian", "Laplacian score", "#DDCC77", "h", selectors.LaplacianScore, slow_in_rows=True),
    _ours("clustering", "feature clustering", "#EE7733", "*", selectors.FeatureClustering, own_size=True),
    Method(
        "anova", "ANOVA F", "#997700", "1",
        {CLASSIFICATION: lambda _: SelectKBest(f_classif), REGRESSION: lambda _: SelectKBest(f_regression)},
    ),
    Method(
        "l1", "L1", "#0077BB", "2",
        {
            CLASSIFICATION: lambda setup: ModelRanking(
                LinearSVC(penalty="l1", C=0.1, class_weight="balanced", random_state=setup.seed)
            ),
            REGRESSION: lambda setup: ModelRanking(
                LassoCV(cv=KFold(3, shuffle=True, random_state=setup.seed))
            ),
        },
        own_size=True,
    ),
    Method("forest", "forest", "#225555", "H", _around(ModelRanking, "forest")),
    Method("boosting", "boosting", "#EE3377", "d", _around(ModelRanking, "boosting"), form="raw"),
    Method("rfe", "RFE", "#663333", "x", _around(Elimination, "linear")),
    _ours(CHANCE, "random", "#888888", ".", selectors.RandomSelector),
]  # fmt: skip
METHODS = {method.name: method for method in _METHODS}
THESIS_METHODS = ("gini", "relieff", "spec", "rfs", "cfs", "cmim", "jmi", "mrmr")
