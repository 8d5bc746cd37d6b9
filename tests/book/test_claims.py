"""Every rule of the scorecard, on results made to meet it and on results made to fail it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fslib import load_run
from fslib.analysis.scores import scores_of
from fslib.book import claims, measures, runtime
from fslib.data.published import load_published


@pytest.fixture(scope="module")
def thesis():
    return scores_of(load_run("thesis")).only(exponent=[0.5, 0.8])


def judge(scores, claim, timings=None, **columns):
    """The claim's row when columns of the scores are these expressions, plus a little noise."""
    table = scores.table.assign(noise=np.random.default_rng(0).normal(0, 0.1, len(scores.table)))
    table = table.assign(
        **{name: table.eval(f"{value} + noise", engine="python") for name, value in columns.items()}
    )
    timed = runtime.run_timings(scores, 0.5)
    card = claims.scorecard(replace(scores, table=table), timings(timed) if timings else timed)
    [row] = card[card.index.str.contains(claim)].itertuples()
    return row


CROSSED = "9 * ((method == 'jmi') * 8 - 1) * ((classifier == 'nb') * 4 - 1)"  # no effect of either alone
CASES = {
    "LDA trains": ("fit_saving", "51", "49"),
    "KNN's training": ("fit_saving", "exponent", "-exponent"),
    "Binary tasks gain": ("change", "(task == 'binary') * 9 - 8", "(task != 'binary') * 9 - 1"),
    "Multiclass tasks lose": ("change", "(task == 'binary') * 9 - 1", "(task != 'binary') * 9 - 8"),
    "Binary fares better": ("change", "(task == 'binary') * 1", "(task != 'binary') * 1"),
    "binary: an effect of the method": ("change", "(method == 'jmi') * 1", "(dataset == '1061') * 9"),
    "binary: an effect of the classifier": ("change", "(classifier == 'nb') * 1", "(dataset == '1061') * 9"),
    "binary: no effect of the interaction": ("change", "(dataset == '1061') * 9", CROSSED),
    "multiclass: no effect of the method": ("change", "(dataset == '377') * 9", "(method == 'jmi') * 1"),
    "multiclass: an effect of the classifier": (
        "change",
        "(classifier == 'nb') * 1",
        "(dataset == '377') * 9",
    ),
    "multiclass: no effect of the interaction": ("change", "(dataset == '377') * 9", CROSSED),
    "lose least": ("change", "method.isin(['cfs', 'cmim']) * 1", "method.isin(['cfs', 'cmim']) * -1"),
    "best everywhere": ("difference", "0", "(method == 'jmi') * 9"),
    "never recommended": ("difference", "(method == 'spec') * -9", "(method == 'spec') * 9"),
}


@pytest.mark.parametrize("claim", CASES)
def test_a_rule_on_scores(thesis, claim):
    column, holds, fails = CASES[claim]
    verdicts = [judge(thesis, claim, **{column: value}).verdict for value in (holds, fails)]
    assert verdicts == ["reproduced", "not reproduced"]


def test_every_rule_has_its_cases(thesis):
    names = claims.scorecard(thesis, runtime.run_timings(thesis, 0.5)).index
    assert names.str.contains("|".join([*CASES, "CFS is slowest", "follows theory", "costs more"])).all()


@pytest.mark.parametrize(
    ("seconds", "capped", "met", "verdict"),
    [
        ({"cfs": 9, "rfs": 5, "gini": 0.1}, [], "3 of 3", "reproduced"),
        ({"cfs": 9, "rfs": 5, "gini": 0.1}, ["cfs"], "3 of 3", "reproduced"),
        ({"cfs": 9, "rfs": 5, "gini": 0.1}, ["cfs", "rfs"], "1 of 3, 2 open", "not testable"),
        ({"cfs": 5, "rfs": 9, "gini": 0.1}, ["rfs"], "1 of 3", "partly"),
        ({"cfs": 0.1, "rfs": 5, "gini": 9}, [], "0 of 3", "not reproduced"),
    ],
)
def test_capped_times_are_only_lower_bounds(thesis, seconds, capped, met, verdict):
    def timings(rows):
        return rows.assign(
            seconds=rows["method"].map(seconds).fillna(1), finished=~rows["method"].isin(capped)
        )

    row = judge(thesis, "CFS is slowest", timings)
    assert (row.met, row.verdict) == (met, verdict)


@pytest.mark.parametrize(
    ("slope", "scatter", "met"), [(1, 0, "8 of 8"), (0.5, 0, "0 of 8"), (2, 0, "0 of 8"), (1, 9, "0 of 8")]
)
def test_theory_needs_the_slope_and_the_fit(thesis, slope, scatter, met):
    def timings(rows):
        noise = np.random.default_rng(0).lognormal(0, scatter, len(rows))
        return rows.assign(seconds=runtime.operations(rows) ** slope * noise)

    assert judge(thesis, "follows theory", timings).met == met


@pytest.mark.parametrize(
    ("seconds", "finished", "verdict"),
    [(9, True, "reproduced"), (1, True, "not reproduced"), (1, False, "not testable")],
)
def test_selection_against_a_saving_of_five_seconds(thesis, seconds, finished, verdict):
    row = judge(
        thesis,
        "costs more",
        lambda rows: rows.assign(seconds=seconds, finished=finished),
        base_fit_seconds="6",
        fit_seconds="1",
    )
    assert row.verdict == verdict


@pytest.mark.parametrize(
    ("met", "unmet", "undecided", "verdict"),
    [
        (3, 0, 0, "reproduced"),
        (99, 1, 0, "partly"),
        (1, 2, 0, "partly"),
        (33, 67, 0, "not reproduced"),
        (0, 1, 0, "not reproduced"),
        (2, 0, 1, "not testable"),
        (1, 1, 1, "partly"),
    ],
)
def test_the_cut_for_partly(met, unmet, undecided, verdict):
    assert claims.verdict([True] * met + [False] * unmet + [None] * undecided) == verdict


@pytest.mark.parametrize(("shift", "verdict"), [(0.04, "reproduced"), (0.06, "not reproduced")])
def test_the_second_papers_table(monkeypatch, shift, verdict):
    scores = scores_of(load_run("clustering"))
    ours = measures.by_cell(scores).query("method == 'clustering' and exponent == 0.5").copy()
    ours[measures.MEASURES] += shift
    monkeypatch.setattr(claims, "load_published", lambda name: ours)
    assert list(claims.clustering_scorecard(scores)["verdict"][:5]) == ["reproduced", *[verdict] * 4]
    impossible = load_published("clustering").assign(f_measure=1.0, precision=0.5)
    monkeypatch.setattr(claims, "load_published", lambda name: impossible)
    assert claims.clustering_scorecard(scores)["verdict"].iloc[0] == "not reproduced"


@pytest.mark.parametrize(
    ("nb", "tree", "met", "verdict"),
    [(-1, 0, "10 of 10", "reproduced"), (9, -7, "5 of 10", "partly"), (-3, -3, "0 of 10", "not reproduced")],
)
def test_one_classifiers_gain_does_not_hide_anothers_loss(nb, tree, met, verdict):
    scores = scores_of(load_run("clustering"))
    table = scores.table.assign(
        difference=scores.table["classifier"].map(pd.Series({"nb": nb, "tree": tree}))
    )
    row = claims.clustering_scorecard(replace(scores, table=table)).loc["Fewer features are effective"]
    assert (row["met"], row["verdict"]) == (met, verdict)
