"""The thesis's claims, each with a rule that a run can pass or fail.

A claim has one or more conditions. It is reproduced if all hold, and partly if a third or more do.
A condition that the evidence leaves open is None.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from fslib.analysis.names import label, p_text, series
from fslib.analysis.scores import Scores, Untestable, need
from fslib.book import guidelines, measures, runtime, thesis_tests
from fslib.data.known import known, suites
from fslib.data.published import load_published
from fslib.evaluation.methods import THESIS_METHODS
from fslib.models.registry import THESIS_MODELS

Finding = tuple[str, Sequence[bool | None]]  # what we found, and each condition
Claim = tuple[str, str, str, Callable[[Any], Finding]]  # its words, published value, rule and test


@dataclass(frozen=True)
class Evidence:
    scores: Scores
    timings: pd.DataFrame  # selection times on the run's datasets, at the exponent 0.5
    alpha: float

    def with_all_methods(self) -> Scores:
        need(set(THESIS_METHODS) <= set(self.scores.methods), "it needs all eight methods")
        return self.scores.only(method=THESIS_METHODS)


def _all(conditions: Iterable[bool | None]) -> bool | None:
    found = set(conditions)
    if False in found:
        return False
    return None if None in found else True


def _ordering(evidence: Evidence) -> Finding:
    evidence.with_all_methods()
    need(set(THESIS_METHODS) <= set(evidence.timings["method"]), "these datasets were not timed")
    means = evidence.timings.groupby("method").agg(seconds=("seconds", "mean"), exact=("finished", "all"))

    def slower(first: str, second: str) -> bool | None:
        """A mean over capped times is only a lower bound."""
        ahead = bool(means.loc[first, "seconds"] > means.loc[second, "seconds"])
        return ahead if means.loc[second if ahead else first, "exact"] else None

    rest = [method for method in THESIS_METHODS if method not in ("cfs", "rfs")]
    places = [
        _all(slower("cfs", other) for other in ["rfs", *rest]),
        _all([slower("cfs", "rfs"), *(slower("rfs", other) for other in rest)]),
        _all(slower(other, "gini") for other in THESIS_METHODS if other != "gini"),
    ]
    order = means["seconds"].sort_values(ascending=False, kind="stable").index
    if means["exact"].all():
        return f"slowest first: {series(order)}", places
    return (
        f"{label(order[-1])} is quickest; the times of {series(order[~means['exact'][order]])} hit the cap",
        places,
    )


def _follows_theory(evidence: Evidence) -> Finding:
    fits = runtime.power_laws(evidence.timings, ["operations"]).set_index("method")
    follows = (fits["r2"] >= 0.8) & fits["exponent"].between(0.8, 1.25)
    slopes = f"{fits['exponent'].min():.2f} to {fits['exponent'].max():.2f}"
    conditions = [follows.get(method) for method in evidence.timings["method"].unique()]
    return f"it does for {series(fits.index[follows])}; slopes run from {slopes}", conditions


def _overhead(evidence: Evidence) -> Finding:
    cases = runtime.payback(evidence.scores, evidence.timings, 0.5)
    shares = cases.groupby("classifier")[["pays", "unknown"]].mean()
    found = series(f"{share:.0%} with {label(name)}" for name, share in shares["pays"].items())
    return f"pays in {found}", [
        None if pays < 0.5 <= pays + unknown else pays < 0.5 for pays, unknown in shares.to_numpy()
    ]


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
    changes = evidence.with_all_methods().only(task="multiclass").by_dataset("change", pooled=False)
    best = changes.mean().nlargest(2).index  # over datasets, as the thesis has it
    return series(best), ["cfs" in best, "cmim" in best]


def _no_universal_winner(evidence: Evidence) -> Finding:
    won = guidelines.winners(guidelines.by_pair(evidence.scores))
    need(min(won.shape) > 1, "it needs two or more methods and cases")
    return f"at most {won.sum().max()} wins of {len(won)}", [not won.all().any()]


def _never_spec(evidence: Evidence) -> Finding:
    rule = list(guidelines.tree_rule(guidelines.by_pair(evidence.with_all_methods())).values())
    return f"in {rule.count('spec')} of {len(rule)} entries", ["spec" not in rule]


def _claims() -> list[Claim]:
    z = load_published("z-test").set_index("task")
    seconds = load_published("runtime").set_index("method")["mean_seconds"]
    effects = [
        (
            f"ANOVA, {row.task}: {'an' if row.significant else 'no'} effect of the {row.effect}",
            f"F = {row.F:.2f}, p {row.p if row.p[0] in '<>' else '= ' + row.p}",
            f"p is {'under' if row.significant else 'not under'} alpha",
            partial(_effect, row.task, row.effect, row.significant),
        )
        for row in load_published("anova").itertuples()
    ]
    return [
        (
            "CFS is slowest, then RFS; Gini is fastest",
            f"{seconds['cfs']} s, {seconds['rfs']} s; {seconds['gini']} s",
            "each of the three places, by mean time; a time that hit the cap is only a lower bound",
            _ordering,
        ),
        (
            "Runtime follows theory",
            "for every method",
            "for each method, log time on log operations has a slope of 0.8 to 1.25, and explains 80%",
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


def verdict(conditions: Sequence[bool | None]) -> str:
    """Where open conditions could change the verdict, there is none."""

    def with_met(met: int) -> str:
        if met == len(conditions):
            return "reproduced"
        return "partly" if 3 * met >= len(conditions) else "not reproduced"

    met, undecided = _tally(conditions)
    return with_met(met) if with_met(met) == with_met(met + undecided) else "not testable"


def _tally(conditions: Sequence[bool | None]) -> tuple[int, int]:
    return sum(map(bool, conditions)), sum(condition is None for condition in conditions)


def scorecard(scores: Scores, timings: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """A row for each claim: ``published``, ``ours``, the conditions ``met``, ``verdict`` and ``rule``."""
    scores = scores.without_random()
    timed = timings[
        timings["dataset"].isin(scores.datasets.index)
        & timings["method"].isin(set(scores.methods) & set(THESIS_METHODS))
    ]
    return _judged(_claims(), Evidence(scores, timed, alpha))


def _consistent(scores: Scores) -> Finding:
    printed = measures.with_f_ceiling(load_published("clustering"))
    return f"{printed['impossible'].sum()} of {len(printed)} rows break the bound", list(
        ~printed["impossible"]
    )


def _near_table_2(measure: str, scores: Scores) -> Finding:
    need("clustering" in scores.methods, "the run has no feature clustering")
    ours = measures.by_cell(scores).query("method == 'clustering' and exponent == @scores.exponents[0]")
    both = ours.merge(load_published("clustering"), on=["dataset", "classifier"])
    need(len(both), "the run has none of the paper's datasets and classifiers")
    near = (both[f"{measure}_x"] - both[f"{measure}_y"]).abs() <= 0.05
    return f"{near.sum()} of {len(near)} are near", list(near)


def _effective(scores: Scores) -> Finding:
    gains = scores.only(method="clustering", exponent=scores.exponents[0]).table["difference"]
    return f"{gains.min():+.1f} to {gains.max():+.1f} points against all features", list(gains > -2)


def clustering_scorecard(scores: Scores) -> pd.DataFrame:
    """The same for Vandana and Chikkamannur."""
    titles = dict(zip(measures.MEASURES, ("Precision", "Recall", "F-measure", "ROC area"), strict=True))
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
            "for each dataset and classifier, the loss is under 2 points",
            _effective,
        ),
    ]
    return _judged(claims, scores)


def counted(card: pd.DataFrame) -> pd.DataFrame:
    """The verdicts, with each count of conditions in a column of its own."""
    counts = card["met"].str.extract(r"(?P<met>\d+) of (?P<conditions>\d+)(?:, (?P<open>\d+))?")
    return counts.astype(float).fillna({"open": 0}).assign(verdict=card["verdict"])


def _judged(claims: Sequence[Claim], evidence: Any) -> pd.DataFrame:
    rows = {}
    for claim, printed, rule, test in claims:
        try:
            ours, conditions = test(evidence)
            outcome = verdict(conditions)
            met, undecided = _tally(conditions)
            tally = f"{met} of {len(conditions)}"
            if undecided:
                tally += f", {undecided} open"
        except Untestable as reason:
            ours = str(reason)
            outcome = "not testable"
            tally = "–"
        rows[claim] = {"published": printed, "ours": ours, "met": tally, "verdict": outcome, "rule": rule}
    return pd.DataFrame(rows).T.rename_axis("claim")


def is_on_the_studys_datasets(scores: Scores) -> bool:
    """With the stand-ins, or without."""
    return set(scores.datasets.index) in (set(suites()["study"]), set(suites()["published"]))


def how_our_setup_differs(scores: Scores) -> list[str]:
    """A sentence for each way in which this run is known to differ from the thesis's."""
    sentences = []
    for key, name in scores.datasets.query("stand_in")["name"].items():
        original = known().loc[key, "stands_in_for"]
        sentences.append(f"{name} stands in for {known().loc[original, 'name']}.")
    for model in THESIS_MODELS:
        if model not in scores.classifiers:
            sentences.append(f"This run does not include {label(model)}.")
    manifest = scores.run.manifest
    if any(record.origin == "mirror" for record in manifest.datasets.values()):
        sentences.append(
            "The data came from a mirror. In the recorded runs, some files have fewer decimals than "
            "OpenML's, and isolet was rebuilt from its source, so its row order may differ."
        )
    versions = dict.fromkeys(software["scikit-learn"] for software in manifest.versions)
    sentences.append(f"We used scikit-learn {series(versions)}; the thesis is from 2021.")
    cap = runtime.how_it_was_timed()["cap"]
    sentences.append(
        f"skfeature was timed in its skfeature-chappers edition, on one fold, and stopped after {cap:g} s."
    )
    return sentences
