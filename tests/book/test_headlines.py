"""Each headline, recomputed as a reviewer would: from the site's downloads, with pandas and no fslib."""

import pandas as pd
import pytest
from bs4 import BeautifulSoup

pytestmark = pytest.mark.xdist_group("site")


def article(site, page):
    return BeautifulSoup((site / f"{page}.html").read_text("utf-8"), "html.parser").article


def by_family(rows, columns, value="difference"):
    """The explorer's recipe: the mean of each dataset, and then of each family."""
    return rows.pivot_table(value, ["family", "dataset"], columns).groupby("family").mean()


def best_ranked(gains):
    return list(gains.round(9).rank(axis=1, ascending=False).mean().sort_values().index)


def whether_it_helps(read):
    rows = read("audit", "audit-scores.csv").query("task == 'multiclass' and method != 'random'")
    loss = -by_family(rows, "task")["multiclass"]
    yield f"a mean of {loss.mean():.1f} points over methods and sizes, and a median of {loss.median():.1f}"


def against_chance(read):
    gains = by_family(read("audit", "audit-scores.csv"), "method").mean()
    lead = gains.drop(["random", "spec"]) - gains["random"]
    yield f"by {lead.min():.1f} to {lead.max():.1f} points"


def size_before_method(read):
    rows = read("guidelines", "guidelines-validation-scores.csv").query("method not in ['spec', 'random']")
    by_size, by_method = (by_family(rows, factor).mean() for factor in ("size", "method"))
    yield f"the deepest cut are {by_size.max() - by_size.min():.1f} points apart"
    yield f"the worst method are {by_method.max() - by_method.min():.1f} apart"


def guidelines(read):
    rows = read("guidelines", "guidelines-validation-scores.csv").query("method != 'random'")
    cases = ["family", "dataset", "cell", "classifier"]
    gains = rows.groupby([*cases, "method"], as_index=False)["difference"].mean()
    gains["regret"] = gains.groupby(cases)["difference"].transform("max") - gains["difference"]
    advised = gains.merge(read("guidelines", "guidelines.csv")).query("method == published")
    yield f"On {rows['dataset'].nunique()} new datasets"
    regret = by_family(advised.assign(rule="theirs"), "rule", "regret")["theirs"]
    yield f"fell {regret.mean():.2f} points short"
    yield f"fell {by_family(gains, 'method', 'regret')['cfs'].mean():.2f} short"  # the chapter names CFS


def reproduction(read):
    ours = read("scorecard", "scorecard-scores.csv")
    ours["exponent"] = ours["size"].str.removeprefix("m^").astype(float)
    ours = ours.groupby(["classifier", "task", "method", "exponent"], as_index=False)["change"].mean()
    bars = read("scorecard", "published-bars.csv").merge(ours)
    theirs = bars["accuracy_change_percent"]
    gap, r = (bars["change"] - theirs).abs().mean(), theirs.corr(bars["change"])
    yield f"charts {len(bars)} mean changes in accuracy, from {theirs.min():+.0f}% to {theirs.max():+.0f}%"
    yield f"by {gap:.1f} on average, with a correlation of {r:.2f}"
    claims = read("scorecard", "claims.csv")
    n, mended = (claims[column].value_counts() for column in ("verdict", "verdict after correction"))
    yield f"Of its {len(claims)} claims, {n['reproduced']} reproduce in full"
    yield f"in full, {n['not reproduced']} do not"
    yield f"{mended['reproduced']} of the {len(claims)} hold"


def when_it_pays(read):
    rows = read("selection-today", "selection-today-contest-scores.csv").eval(
        "kept = 100 * n_selected / n_features"
    )
    yield f"On {rows['dataset'].nunique()} new tables"
    for model, words in {"knn": "KNN", "linear": "the linear model", "boosting": "boosting"}.items():
        named = rows[(rows["classifier"] == model) & rows["method"].str.endswith(f"auto_for_{model}")]
        gain, kept = (by_family(named, "classifier", value)[model] for value in ("difference", "kept"))
        yield f"{gain.mean():+.1f} points for {words} (keeping {kept.median():.0f}%)"


def false_discoveries(read):
    rows = read("false-discoveries", "discovery-outcomes.csv").query("method == 'fdr'")
    false_share = ((rows["selected"] - rows["found"]) / rows["selected"]).fillna(0)
    yield f"In {len(rows):,} simulated tables"
    yield f"Its highest was {false_share.groupby(rows['design']).mean().max():.1%}"


def without_labels(read):
    rows = read("no-labels", "no-labels-scores.csv").query("split == 'test' and classifier == 'kmeans'")
    gains = by_family(rows, "method")
    lead = gains["auto"] - gains["random"]
    widths = rows.drop_duplicates("dataset")["n_features"]
    yield f"the classes of {len(widths)} tables, with a median of {widths.median():.0f} columns"
    yield f"a mean of {lead.mean():.1f} points and a median of {lead.median():.1f}"
    yield f"a mean of {-gains['auto'].mean():.1f} below all columns"
    yield f"{-rows.pivot_table('difference', 'dataset', 'method')['auto'].min():.0f} below in the worst case"


def which_method(read):
    everything = read("selection-today", "selection-today-scores.csv").query("size != 'own'")
    rows = everything.query("split == 'test'")
    gains = by_family(rows, "method")
    assert best_ranked(gains)[:3] == ["auto", "cmim", "boosting"]
    yield f"at the top of {gains.shape[1]} methods, on {rows['dataset'].nunique()} tables"
    lead = gains[["cmim", "boosting"]].rsub(gains["auto"], axis=0)
    yield "a mean of {:.1f} and {:.1f} points".format(*lead.mean())
    yield "a median of {:.1f} and {:.1f}".format(*lead.median())
    relatives = everything.query("split == 'development'")["family"]
    yield f"{best_ranked(gains.drop(relatives, errors='ignore'))[0].upper()} comes first"


def multiclass_loss(read):
    rows = read("multiclass-loss", "multiclass-loss-exhaustive-scores.csv").query("task == 'multiclass'")
    loss = -by_family(rows, "method")
    jmi, search = loss["jmi"], loss.filter(like="xhaustive").squeeze()
    yield f"JMI loses a mean of {jmi.mean():.1f} points, and trying every subset loses {search.mean():.1f}"
    yield f"The median losses are {jmi.median():.1f} and {search.median():.1f}"


def time_saved(read):
    rows = read("runtime", "runtime-scores.csv").query("classifier == 'lda' and size == 'm^0.5'")
    saved = 100 * (1 - rows["fit_seconds"] / rows["base_fit_seconds"])
    yield f"{saved.mean():.0f}% of its training time, as a mean over all the datasets"
    yield f"{saved[rows['n_features'] >= 90].mean():.0f}% on the"


def thesis_loss(read):
    rows = read("statistics", "scores.csv").query("task == 'multiclass'")
    yield f"it cost {-by_family(rows, 'task')['multiclass'].mean():.1f} points of accuracy on average"


FRONT = (
    whether_it_helps,
    against_chance,
    size_before_method,
    guidelines,
    reproduction,
    when_it_pays,
    which_method,
    false_discoveries,
    without_labels,
)
HEADLINES = [("index", headline) for headline in FRONT]
HEADLINES += [("multiclass-loss", multiclass_loss), ("runtime", time_saved), ("statistics", thesis_loss)]
HEADLINES += [("scorecard", quoted) for quoted in (without_labels, which_method, multiclass_loss)]


@pytest.mark.parametrize(("page", "headline"), HEADLINES)
def test_a_headline_follows_from_the_downloads(site, page, headline):
    def read(chapter, name):
        link = article(site, chapter).find("a", download=name)
        return pd.read_csv(site / link["href"], dtype={"cell": str})

    text = " ".join(article(site, page).text.split())
    assert [phrase for phrase in headline(read) if phrase not in text] == []


def test_every_table_of_the_benchmark_has_its_origin_and_credit(site):
    listed = pd.read_csv(site / article(site, "tables").find("a", download=True)["href"])
    scores = article(site, "selection-today").find("a", download="selection-today-scores.csv")
    assert sorted(listed["name"]) == sorted(
        pd.read_csv(site / scores["href"]).drop_duplicates("dataset")["name"]
    )
    assert listed[["origin", "credit"]].notna().all(axis=None)
