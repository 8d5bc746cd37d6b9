"""The README's figures are those of the recorded runs, and its example runs."""

import re

import pytest
from sklearn.datasets import load_iris

from fslib import load_published, load_run, load_scores
from fslib.analysis import benchmark
from fslib.analysis.leaderboard import at_equal_sizes, at_own_size
from fslib.analysis.timings import recorded_timings
from fslib.book import claims, guidelines
from fslib.sources import ROOT
from fslib.yardsticks import BORUTA, EXHAUSTIVE

README = (ROOT / "README.md").read_text()


def reproduction():
    scores = load_scores("thesis")
    keys = ["classifier", "task", "method", "exponent"]
    bars = load_published("accuracy-change").rename(columns={"accuracy_change_percent": "published"})
    bars = bars.join(scores.table.groupby(keys)["change"].mean().rename("ours"), on=keys)
    r, gap = bars["ours"].corr(bars["published"]), (bars["ours"] - bars["published"]).abs().mean()
    yield f"the {len(bars)} bars of the author's charts at r = {r:.2f}, within {gap:.1f} points"
    timings = recorded_timings()[0].query("library == 'skfeature'")
    n = claims.scorecard(scores, timings)["verdict"].value_counts()
    yield (
        f"Of its {n.sum()} claims, {n['reproduced']} reproduce, {n['partly']} does in part, "
        f"{n['not reproduced']} do not, and {n['not testable']} cannot be tested"
    )


def guideline_tables():
    seen, new = load_scores("corrected"), guidelines.by_pair(load_scores("validation"))
    fixed = guidelines.fixed_method(guidelines.by_pair(seen.only(classifier=guidelines.CHOSEN_WITH)), new)
    regret = guidelines.regrets(guidelines.by_pair(seen), new, True, fixed).groupby("dataset").mean()
    tables, one = load_scores("validation").by_family(regret)[["published tables", "one fixed method"]].mean()
    yield f"on {len(regret)} unseen datasets: they fall {tables:.2f} points short"
    yield f"short of the best method, against {one:.2f}"


def leaderboard():
    everything = benchmark.side_by_side(load_run("modern"))
    new = benchmark.unseen(everything)
    board = at_equal_sizes(new)
    lead = board.against_the_rest("auto").loc[["cmim", "boosting"]]
    assert set(board.gains.columns[:3]) == {"auto", *lead.index} and set(lead["verdict"]) == {"not different"}
    yield f"at the top of {len(board.standings)} methods, on the {len(new.datasets)} of our"
    yield f"of our {len(everything.datasets)} benchmark tables"
    yield "CMIM by a mean of {mean:.1f} points (median {median:.1f})".format(**lead.loc["cmim"])
    yield "boosting importance by {mean:.1f} (median {median:.1f})".format(**lead.loc["boosting"])
    own = at_own_size(new)
    assert own.gains.columns[0] == BORUTA
    yield f"Boruta ranks first, and keeps a median of {own.standings.loc[BORUTA, 'kept']:.0f}%"
    gains = own.gains_by_model("auto").agg(["mean", "median"])
    yield f"keeps a median of {own.standings.loc['auto', 'kept']:.0f}% of the columns"
    yield "{:+.1f} points for KNN (median {:+.1f})".format(*gains["knn"])
    yield "{:+.1f} for a linear model ({:+.1f})".format(*gains["linear"])
    yield "{:+.1f} for boosting ({:+.1f})".format(*gains["boosting"])


def multiclass_loss():
    many = at_equal_sizes(load_scores("exhaustive").only(task="multiclass"))
    loss = -many.standings[["mean", "median"]]
    assert many.against_the_rest(EXHAUSTIVE).loc["jmi", "low"] < 0
    yield f"On {len(many.scores.datasets)} small multiclass tables"
    yield "JMI loses a mean of {:.1f} points (median {:.1f})".format(*loss.loc["jmi"])
    yield "that search loses {:.1f} (median {:.1f})".format(*loss.loc[EXHAUSTIVE])


def speed():
    """These come from benchmarks, which docs/performance.md holds."""
    rows = [line.split("|") for line in (ROOT / "docs/performance.md").read_text().splitlines()]
    ratios = {}
    for row in (row for row in rows if len(row) == 9 and row[6].strip()[0].isdigit()):
        if row[1].strip():
            peer = ratios.setdefault(row[1].strip(), [])
        peer.append(float(row[6].replace(",", "")))
    for name, words in (
        ("skfeature-chappers", "times faster** than the thesis's"),
        ("praznik", "times faster than praznik"),
    ):
        yield f"{int(min(ratios[name])):,} to {int(max(ratios[name])):,} {words}"


@pytest.mark.parametrize("finding", [reproduction, guideline_tables, leaderboard, multiclass_loss, speed])
def test_a_finding_has_the_runs_figures(finding):
    text = " ".join(README.replace("−", "-").split())
    assert [phrase for phrase in finding() if phrase not in text] == []


def test_the_example_runs():
    names = dict(zip("Xy", load_iris(return_X_y=True, as_frame=True), strict=True))
    exec(re.search("(?s)```python\n(.*?)```", README)[1], names)
    assert 0 < names["smaller"].shape[1] <= 4 and names["advice"].columns
