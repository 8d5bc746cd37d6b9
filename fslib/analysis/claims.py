"""The thesis's claims, each with a rule that a run can pass or fail.

A claim has one or more conditions. It is reproduced if all hold, and partly if a third or more do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from fslib.analysis import guidelines, metrics, runtime, thesis_tests
from fslib.analysis.names import label, p_text, series
from fslib.analysis.scores import Scores, Untestable, need
from fslib.data.published import published
from fslib.study.protocol import THESIS_METHODS

Finding = tuple[str, list[bool]]  # what we found, and each condition
Claim = tuple[str, str, str, Callable[[Any], Finding]]  # its words, published value, rule and test


@dataclass(frozen=True)
class Evidence:
    scores: Scores
    timings: pd.DataFrame  # selection times on the run's datasets, at the exponent 0.5
    alpha: float

    def with_all_methods(self) -> Scores:
        need(set(THESIS_METHODS) <= set(self.scores.methods), "it needs all eight methods")
        return self.scores.only(method=THESIS_METHODS)


def _ordering(evidence: Evidence) -> Finding:
    evidence.with_all_methods()
    need(len(evidence.timings), "these datasets were not timed")
    order = list(runtime.slowest_first(evidence.timings).index)
    return f"slowest first: {series(order)}", [order[0] == "cfs", order[1] == "rfs", order[-1] == "gini"]


def _follows_theory(evidence: Evidence) -> Finding:
    fits = runtime.power_laws(evidence.timings, ["operations"])
    follows = fits["r2"] >= 0.8
    return f"it does for {series(fits['method'][follows])}; not for {series(fits['method'][~follows])}", list(
        follows
    )


def _overhead(evidence: Evidence) -> Finding:
    pays = runtime.payback(evidence.scores, evidence.timings, 0.5).groupby("classifier")["pays"].mean()
    return "pays in " + series(f"{share:.0%} with {label(name)}" for name, share in pays.items()), list(
        pays < 0.5
    )


def _lda_faster(evidence: Evidence) -> Finding:
    saving = evidence.scores.only(classifier="lda", exponent=0.5).table["fit_saving"].mean()
    return f"{saving:.0f}% saved", [saving > 50]


def _knn_peak(evidence: Evidence) -> Finding:
    need(
        0.8 in evidence.scores.exponents and len(evidence.scores.exponents) > 1,
        "it needs 0.8 and another exponent",
    )
    savings = evidence.scores.only(classifier="knn").table.groupby("exponent")["fit_saving"].mean()
    return f"most at {savings.idxmax()}", [savings.idxmax() == 0.8]


def _direction(task: str, sign: int, evidence: Evidence) -> Finding:
    change = evidence.scores.only(task=task).table["change"].mean()
    return f"{change:+.2f}%", [sign * change > 0]


def _tasks_differ(evidence: Evidence) -> Finding:
    _, z, p = thesis_tests.z_test(evidence.scores)
    return f"Z = {z:.2f}, {p_text(p)}", [z > 0 and p < evidence.alpha]


def _effect(task: str, effect: str, significant: bool, evidence: Evidence) -> Finding:
    ours = thesis_tests.anova(evidence.scores, task).loc[effect]
    return f"F = {ours['F']:.2f}, {p_text(ours['p'])}", [(ours["p"] < evidence.alpha) == significant]


def _lose_least(evidence: Evidence) -> Finding:
    best = evidence.with_all_methods().only(task="multiclass").by_dataset("change").mean().nlargest(2).index
    return series(best), ["cfs" in best, "cmim" in best]


def _no_universal_winner(evidence: Evidence) -> Finding:
    won = guidelines.winners(guidelines.by_pair(evidence.scores))
    need(min(won.shape) > 1, "it needs two or more methods and cases")
    return f"at most {won.sum().max()} wins of {len(won)}", [not won.all().any()]


def _never_spec(evidence: Evidence) -> Finding:
    rule = list(guidelines.tree_rule(guidelines.by_pair(evidence.with_all_methods())).values())
    return f"in {rule.count('spec')} of {len(rule)} entries", ["spec" not in rule]


def _claims() -> list[Claim]:
    z, seconds = (
        published("z-test").set_index("task"),
        published("runtime").set_index("method")["mean_seconds"],
    )
    effects = [
        (
            f"ANOVA, {row.task}: {'an' if row.significant else 'no'} effect of the {row.effect}",
            f"F = {row.F:.2f}, p {row.p if row.p[0] in '<>' else '= ' + row.p}",
            f"p is {'under' if row.significant else 'not under'} alpha",
            partial(_effect, row.task, row.effect, row.significant),
        )
        for row in published("anova").itertuples()
    ]
    return [
        (
            "CFS is slowest, then RFS; Gini is fastest",
            f"{seconds['cfs']} s, {seconds['rfs']} s; {seconds['gini']} s",
            "each of the three places, by mean rank over datasets",
            _ordering,
        ),
        (
            "Runtime follows theory",
            "for every method",
            "for each method, log operations explain 80% of log time",
            _follows_theory,
        ),
        (
            "Selection costs more than it saves",
            "for most methods",
            "for each classifier, it pays in under half of the cases at exponent 0.5",
            _overhead,
        ),
        (
            "LDA trains over 50% faster at exponent 0.5",
            "over 50% saved",
            "the mean saving exceeds 50%",
            _lda_faster,
        ),
        (
            "KNN's training time gains most at exponent 0.8",
            "most at 0.8",
            "the mean saving is largest at 0.8",
            _knn_peak,
        ),
        (
            "Binary tasks gain",
            f"{z.loc['binary', 'mean']:+.2%}",
            "the mean change is above zero",
            partial(_direction, "binary", 1),
        ),
        (
            "Multiclass tasks lose",
            f"{z.loc['multiclass', 'mean']:+.2%}",
            "the mean change is below zero",
            partial(_direction, "multiclass", -1),
        ),
        (
            "Binary fares better than multiclass",
            f"Z = {z['z'].iloc[0]:.2f}",
            "Z is positive, and p is under alpha",
            _tasks_differ,
        ),
        *effects,
        (
            "CFS and CMIM lose least on multiclass tasks",
            "CFS and CMIM",
            "each is among the best two",
            _lose_least,
        ),
        (
            "No method is best everywhere",
            "no universal winner",
            "no method wins or ties on every dataset and classifier",
            _no_universal_winner,
        ),
        ("SPEC is never recommended", "in 0 of 64 entries", "no refitted tree names it", _never_spec),
    ]


def verdict(conditions: list[bool]) -> str:
    return (
        "reproduced"
        if all(conditions)
        else "partly"
        if 3 * sum(conditions) >= len(conditions)
        else "not reproduced"
    )


def scorecard(scores: Scores, timings: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """A row for each claim: ``published``, ``ours``, ``verdict`` and ``rule``."""
    scores = scores.without_random()
    timed = timings[
        timings["dataset"].isin(scores.datasets.index)
        & timings["method"].isin(set(scores.methods) & set(THESIS_METHODS))
    ]
    return _judged(_claims(), Evidence(scores, timed, alpha))


def _consistent(scores: Scores) -> Finding:
    printed = metrics.with_f_ceiling(published("clustering"))
    return f"{printed['impossible'].sum()} of {len(printed)} rows break the bound", list(
        ~printed["impossible"]
    )


def _near_table_2(measure: str, scores: Scores) -> Finding:
    need("clustering" in scores.methods, "the run has no feature clustering")
    ours = metrics.measures(scores).query("method == 'clustering' and exponent == @scores.exponents[0]")
    both = ours.merge(published("clustering"), on=["dataset", "classifier"])
    need(len(both), "the run has none of the paper's datasets and classifiers")
    near = (both[f"{measure}_x"] - both[f"{measure}_y"]).abs() <= 0.05
    return f"{near.sum()} of {len(near)} are near", list(near)


def _effective(scores: Scores) -> Finding:
    gains = scores.only(method="clustering", exponent=scores.exponents[0]).by_dataset()["clustering"]
    return f"{gains.min():+.1f} to {gains.max():+.1f} points against all features", list(gains > -2)


def clustering_scorecard(scores: Scores) -> pd.DataFrame:
    """The same for Vandana and Chikkamannur."""
    titles = dict(zip(metrics.MEASURES, ("Precision", "Recall", "F-measure", "ROC area"), strict=True))
    near = "each of our values is within 0.05"
    claims: list[Claim] = [
        (
            "The results are consistent",
            "Table 2",
            "in each row, F is at most the mean of P and R",
            _consistent,
        ),
        *(
            (f"{title} is as printed", "Table 2", near, partial(_near_table_2, name))
            for name, title in titles.items()
        ),
        (
            "Fewer features are effective",
            "its conclusion",
            "on each dataset, the loss is under 2 points",
            _effective,
        ),
    ]
    return _judged(claims, scores)


def _judged(claims: Sequence[Claim], evidence: Any) -> pd.DataFrame:
    rows = {}
    for claim, printed, rule, test in claims:
        try:
            ours, conditions = test(evidence)
            outcome = verdict(conditions)
        except Untestable as reason:
            ours, outcome = str(reason), "not testable"
        rows[claim] = {"published": printed, "ours": ours, "verdict": outcome, "rule": rule}
    return pd.DataFrame(rows).T.rename_axis("claim")
