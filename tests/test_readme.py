"""The README's figures are those of the recorded runs, and its example runs."""

import re

import pytest
from sklearn.datasets import load_iris

from fslib import load_published, load_run, load_scores, paired_tests
from fslib.analysis import benchmark
from fslib.analysis.leaderboard import at_equal_sizes
from fslib.analysis.timings import recorded_timings
from fslib.book import claims, contest, discoveries, guidelines
from fslib.sources import ROOT
from fslib.yardsticks import EXHAUSTIVE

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


def the_contest():
    scores = benchmark.side_by_side(load_run("contest"))
    named = contest.standings(contest.by_family(contest.entries(scores)), 0.05).xs(contest.NAMED, level=1)
    yield f"On {len(scores.datasets)} new tables"
    for model, words in {"knn": "KNN", "linear": "a linear model", "boosting": "boosting"}.items():
        yield "{mean:+.1f} points for {words}, keeping {kept:.0f}%".format(words=words, **named.loc[model])


def multiclass_loss():
    many = at_equal_sizes(load_scores("exhaustive").only(task="multiclass"))
    loss = -many.standings[["mean", "median"]]
    assert many.against_the_rest(EXHAUSTIVE).loc["jmi", "low"] < 0
    yield f"On {len(many.scores.datasets)} small multiclass tables"
    yield "JMI loses a mean of {:.1f} points (median {:.1f})".format(*loss.loc["jmi"])
    yield "that search loses {:.1f} (median {:.1f})".format(*loss.loc[EXHAUSTIVE])


def false_discoveries():
    rows = discoveries.load_outcomes().query("rate == 0.1")
    rates = rows.query("method == 'fdr'").groupby("design")["false share"].agg(["mean", "sem", "size"])
    assert (rates["mean"] <= 0.1 + 2 * rates["sem"]).all()
    yield f"in all {len(rates)} simulated designs of {rates['size'].min()} tables"
    power = rows.pivot_table("power", "design", "method").loc[discoveries.LINEAR]
    yield f"{(power['fdr'] / power['linear']).min():.0%} or more of that test's power"


def without_labels():
    scores = benchmark.unseen(load_scores("unsupervised")).only(classifier="kmeans")
    gains = scores.by_dataset()
    assert "better" not in set(paired_tests(gains)["verdict"])
    lead = gains.rsub(gains["auto"], axis=0)
    yield f"On {len(scores.datasets)} tables outside its design"
    yield f"by a mean of {lead['random'].mean():.1f} points of NMI (median {lead['random'].median():.1f})"
    yield f"the Laplacian score by {lead['laplacian'].mean():.1f}, short"
    yield f"trailed all columns by {-gains['auto'].mean():.1f}"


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


@pytest.mark.parametrize(
    "finding",
    [
        reproduction,
        guideline_tables,
        leaderboard,
        the_contest,
        multiclass_loss,
        false_discoveries,
        without_labels,
        speed,
    ],
)
def test_a_finding_has_the_runs_figures(finding):
    text = " ".join(README.replace("−", "-").split())
    assert [phrase for phrase in finding() if phrase not in text] == []


def test_the_example_runs():
    names = dict(zip("Xy", load_iris(return_X_y=True, as_frame=True), strict=True))
    exec(re.search("(?s)```python\n(.*?)```", README)[1], names)
    assert 0 < names["smaller"].shape[1] <= 4 and names["advice"].columns
