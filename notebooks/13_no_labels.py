# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # No labels
#
# **You want to cluster cells, customers or documents. Should you select columns first, and with what?**
#
# <!-- export: no-labels-answer -->
#
# *Aims:* select without a target, test a method against random columns, and keep labels out of your choices.
# *Prerequisites:* variance, and {term}`mutual information`. *Time:* 60 minutes.

# %% tags=["parameters"]
from fslib.book import Classifier, Count, Dataset, Limit, Probability, RunName, Seed

unsupervised_run: RunName = "unsupervised"  # The benchmark, from `fslib run --task unsupervised`
clusterer: Classifier = "kmeans"  # Its clusterer that the headline uses; ward is recorded too
alpha: Probability = 0.05  # The significance level
dataset: Dataset = "wine"  # The table in the picture. Its classes only score the clusters
noise: Limit = 200  # How many columns of noise are added to it
picks: Count = 8  # How many columns are selected from it
seed: Seed = 0  # Seeds that noise, and the random subsets

# %%
import numpy as np
import pandas as pd

import fslib
from fslib.book import (
    InputError,
    against_random,
    against_zero,
    attempt,
    count,
    download_scores,
    examples,
    label,
    leaderboards,
    mark,
    need,
    no_labels,
    plots,
    say,
    series,
    show,
    table,
    under,
    unseen,
    when,
)

plots.use_style()
pictured = fslib.load_table(dataset)
real, classes = examples.search_table(pictured, 1000, seed)
if picks >= real.shape[1] + noise:
    raise InputError(f"picks must be under the table's {real.shape[1] + noise} columns.")
advice = ""
in_numbers = ""
on_sensors = ""

# %% [markdown]
# ## What is a good column?
#
# So far a target has told us. {term}`Clustering` has none: it looks for groups of rows that are like each
# other. *k-means* moves $k$ centres until each is the mean of the rows nearest to it. *Ward's method* starts
# with every row alone, and keeps merging the two groups that add least to the scatter. Both go by distance,
# so every column counts, useful or not.
#
# To find out whether selecting helps, we borrow tables that do have classes, and hide those. Only at the end
# do we look, and ask how well the clusters agree with them. The usual score is {term}`NMI`, which is 100
# {term}`points` if the clusters are the classes, and near 0 if they have nothing to do with them.
#
# One hint does get through: **the number of clusters is the number of classes.** On your own table you must
# choose it. And since k-means depends on where its centres start, we average over ten seeds.

# %% tags=["lesson"]
import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import scale


def nmi(X, classes):
    k = len(set(classes))
    found = [KMeans(k, n_init=1, random_state=start).fit_predict(scale(X)) for start in range(10)]
    return 100 * np.mean([normalized_mutual_info_score(classes, clusters) for clusters in found])


# %% [markdown]
# ## Variance depends on units
#
# The oldest rule keeps the columns that vary most. Here are those of a table of wines, before and after we
# divide two columns by a thousand, as going from milligrams to grams would.

# %% tags=["lesson"]
from sklearn.datasets import load_wine

wines, grapes = load_wine(return_X_y=True, as_frame=True)
in_other_units = wines.assign(proline=wines["proline"] / 1000, magnesium=wines["magnesium"] / 1000)
for measured in wines, in_other_units:
    print(list(measured.var().nlargest(2).index))

# %% [markdown]
# The wines are the same, and the picks are not. Nor can you standardise first, for then every variance is 1.
# The rule means something only where all the columns share a unit, as pixels or word counts do.
#
# ## A neighbour graph stands in for labels
#
# Join each row to the few rows nearest to it, in standardised columns. That is a {term}`neighbour graph`.
# It knows no labels, and yet its edges tend to stay inside a class:

# %% tags=["lesson"]
from sklearn.neighbors import kneighbors_graph

row, neighbour = kneighbors_graph(scale(wines), 10).nonzero()
print(f"{np.mean(grapes.values[row] == grapes.values[neighbour]):.0%} of edges join wines of one grape")
print(f"{np.sum(grapes.value_counts(normalize=True) ** 2):.0%} would by chance")

# %% [markdown]
# So a good column should change little along an edge, and much over the whole table. The *Laplacian score*
# {cite:p}`he2005` of a column $x$ is that ratio, and smaller is better. With $d_i$ edges at row $i$:
#
# $$L(x) = \frac{\sum_{\text{edges } i, j} (x_i - x_j)^2}{\sum_i d_i \, (x_i - \bar x)^2}$$
#
# **By hand.** Four rows have two edges, from the first to the second and from the third to the fourth. The
# column 0, 1, 9, 10 scores $(1 + 1) / 82$. The column 0, 10, 1, 9 has the same variance, and scores
# $(100 + 64) / 82$. The full method also gives short edges more weight, and [SPEC](theory.ipynb#spec) is its
# relative on a graph of all pairs.
#
# Both score each column alone. If ten columns show one split of the rows best, they take all ten, and miss
# the other splits. *MCFS* {cite:p}`cai2010` mends that. It finds a few made-up columns that change least
# along the edges, called an *embedding* of the graph. Those serve as a regression target, and the
# {term}`lasso` picks the columns that predict it. *NDFS* {cite:p}`li2012` learns such a target and the picks
# together, in rounds.
#
# Our method `auto` takes MCFS's idea, and picks by [forward selection](multiclass-loss.ipynb#how-auto-works).
# Each pick is the column that adds most to a regression on the embedding. No unit matters to it. It must be
# given a size, since without labels there is no score to choose one by.
#
# To see it work, we bury a table's `real` columns in noise, and ask for a few columns back.

# %% tags=["lesson"]
import pandas as pd

import fslib

useless = pd.DataFrame(np.random.default_rng(seed).normal(size=(len(real), noise))).add_prefix("noise ")
X = real.join(useless)
selector = fslib.AutoSelector(picks, task="unsupervised").fit(X)  # no y
picked = X[selector.get_feature_names_out()]
before = nmi(X, classes)
after = nmi(picked, classes)
print(f"NMI is {before:.0f} with all {X.shape[1]} columns, and {after:.0f} with {picks}")

# %% [markdown]
# {numref}`fig-before-after` shows what those numbers look like.

# %%
k_means = KMeans(len(set(classes)), n_init=1, random_state=0)
found = {f"clusters from {part.shape[1]} columns": k_means.fit_predict(scale(part)) for part in (X, picked)}
show(
    plots.clusters(real, classes, found),
    f"The rows of {pictured.name}, drawn at the same places in each panel, from its real columns. Colour and "
    "shape give the class on the left, and then the cluster that one start of k-means finds, before "
    "selecting and after.",
    "Three scatter plots of one table: its classes, its clusters with all columns, and with those selected.",
    name="before-after",
)
n_real = picked.columns.isin(real.columns).sum()
alone = nmi(real, classes)
say(
    when(
        n_real == picks and after > before + 20,
        "The noise drowns the distances that k-means goes by. But the real columns vary together, and that "
        "is enough to shape the graph, so every pick is a real one.",
        f"Of the {count(picks, 'pick')}, {n_real or 'none'} came from the real table.",
    ),
    when(
        alone > after,
        f"We rigged this case, though. With no noise added, all {real.shape[1]} real columns score "
        f"{alone:.0f}, and there is nothing to gain.",
    ),
)

# %% [markdown]
# ## Random columns are the baseline
#
# In a real table few columns are pure noise, and many repeat each other. Then any handful holds much of the
# structure, and a method can look clever for doing what a coin would. Here are handwritten digits:

# %% tags=["lesson"]
from sklearn.datasets import load_digits

pixels, digits = load_digits(return_X_y=True, as_frame=True)
draws = [nmi(pixels.sample(20, axis=1, random_state=seed + draw), digits) for draw in range(10)]
by_auto = nmi(fslib.AutoSelector(20, task="unsupervised").fit_transform(pixels), digits)
print(f"20 random pixels: {np.mean(draws):.0f}, from {min(draws):.0f} to {max(draws):.0f}")
print(f"20 picked by auto: {by_auto:.0f}; all 64: {nmi(pixels, digits):.0f}")

# %% [markdown]
# A method earns only what lies above the random draws, and not its whole score. That bar is not low:
# {cite:t}`rajabinasab2026` report that many published methods fall under it.
#
# ## Does it help?
#
# We designed `auto` on some tables, froze it, and then raced it once on the others. Each method picks on a
# sample of a table's rows, and the clusterer then clusters those same rows, in standardised columns. Only
# `variance` sees the columns in their own units. MCFS and NDFS are told the number of clusters, as in their
# papers. They come from the package skfeature-chappers, with a fault mended in each. NDFS is slow, so of a
# table with over a thousand columns it sees the thousand with the best Laplacian score.

# %% tags=["lesson"]
from fslib.book import label, no_labels, unseen

everything = no_labels.open_run(unsupervised_run, clusterer)
scores = unseen(everything).only(classifier=clusterer)  # the tables that auto was not designed on
gains = no_labels.gains(scores)  # tables by methods, as a mean over sizes
leads = gains.drop(columns="random").sub(gains["random"], axis=0)
leads.mean().sort_values(ascending=False).rename(label).round(1).to_frame("points over random")

# %% [markdown]
# {numref}`fig-over-random` has the tables behind those means, and {numref}`table-over-random` tests them.

# %%
protocol = scores.run.protocol
n_tables = count(len(scores.datasets), "table")
say(
    f"The race is on {n_tables}, of {len(everything.datasets)} in the run.",
    f"Related ones count once, which makes {len(gains)}." if len(gains) < len(scores.datasets) else "",
    f"Each is cut to {series(scores.sizes)} columns, where it has more. A score is a mean over "
    f"{protocol.folds} overlapping samples of its rows.",
    f"A long table was first sampled down to {protocol.max_rows:,}." if protocol.max_rows else "",
    *scores.notes,
)
download_scores("no-labels-scores", everything)
with attempt("A test against random columns"):
    tests = against_random(gains, alpha).sort_values("mean", ascending=False)
    show(
        plots.over_random(tests, leads),
        f"Right of the line, {label(clusterer)} did better than with as many random columns. A dot is a "
        f"table, and the bar is the {1 - alpha:.0%} interval of their mean. {under(scores)}",
        "Each method's lead over random columns, as dots for tables and an interval for their mean.",
        name="over-random",
    )
    seconds = scores.by_dataset("select_seconds").median()
    table(
        tests.drop(columns="ties").assign(ms=1000 * seconds).rename_axis("method"),
        "The same in points of NMI, with Wilcoxon's test under Holm's correction. Wins and losses count "
        "tables. The last column is the median CPU time of one selection.",
        "z.1f",
        leaderboards.FORMATS,
        name="over-random",
    )
    methods = tests.drop("none")
    passed = methods.index[methods["verdict"] == "better"]
    most = scores.table.groupby("dataset")[["score", "baseline"]].max().max(axis=1)
    say(
        when(
            tests.index[0] == "none" and set(methods.index) - set(passed) == {"spec"},
            "Every method but SPEC beats random columns, and yet the best mean goes to keeping everything.",
            f"Shown to beat random columns: {series(passed)}.",
        ),
        when(
            (most < 0.1).mean() > 0.2 and (tests["median"] < tests["mean"]).all(),
            f"The medians are smaller than the means, and many dots sit on the line. On {(most < 0.1).sum()} "
            "of the tables nothing reaches an NMI of 10, so their classes are not their clusters. Those rows "
            "may well form other groups, which this score cannot credit.",
        ),
    )

# %% [markdown]
# Before we began, we set two aims for `auto` with k-means: to lead random columns by 4 points, and the
# Laplacian score by 3. Against all columns we assumed no gain. {numref}`table-lead-checks` has the three
# leads, and then changes one thing at a time. One change is to score by {term}`ARI`. Another is to use only
# the tables of [the contest](selection-today.ipynb#the-contest), which no method of ours was designed on.

# %%
with attempt("A check of those aims"):
    checked = no_labels.checks(everything, clusterer, alpha)
    table(
        no_labels.in_words(checked),
        f"How far auto is ahead, in points, with {1 - alpha:.0%} intervals that allow for no other test. A "
        f"size covers only the tables that are wider than it. Related tables count once. {under(scores)}",
        name="lead-checks",
        data=checked,
    )
    lead = gains["auto"].mean() - gains.mean()
    in_numbers = (
        f"On {n_tables} that it was not designed on, auto changed the clusters' NMI by {lead['random']:+.1f} "
        f"points against random columns, and by {lead['none']:+.1f} against all columns."
    )
    rivals = against_zero(gains.drop(columns="auto").rsub(gains["auto"], axis=0), alpha)
    by_table = no_labels.gains(scores, pooled=False)["auto"].rename(scores.datasets["name"])
    missed = all(lead[rival] < aim for rival, aim in no_labels.AIMS.items())
    over_random, over_all = (checked.xs(rival, level="rival") for rival in ("random", "none"))
    say(
        when(missed, "It missed both aims."),
        f"Its leads are {lead['random']:.1f} and {lead['laplacian']:.1f}.",
        when(
            (over_random["mean"] > 0).all() and (over_random["low"] < 0).any(),
            "It is ahead of random columns under every check, though on the smaller sets of tables that "
            "could be luck.",
        ),
        when(
            (checked.drop("random", level="rival")["low"] < 0).all(),
            "Every interval for its lead over the Laplacian score, or over all columns, includes zero.",
        ),
    )
    say(
        when(
            over_all["mean"].idxmax() == "only wide tables",
            "If selecting pays anywhere, wide tables are the likeliest place, but we have too few to say.",
        ),
        f"Against all columns, auto did best on the table {by_table.idxmax()} ({by_table.max():+.0f}), and "
        f"worst on {by_table.idxmin()} ({by_table.min():+.0f}).",
    )
    level = ["variance", no_labels.MCFS, no_labels.NDFS]
    need(set(level) <= set(rivals.index), "it describes the recorded rivals")
    quicker = seconds[level[1:]] / seconds["auto"]
    say(
        when(
            (rivals.loc[level, "verdict"] == "not different").all()
            and methods.index[0] == "auto"
            and quicker.min() > 1,
            "Among the methods it has the best mean, but our test cannot tell it from NDFS, MCFS or even "
            f"variance. It is {quicker[no_labels.MCFS]:.1f} times as quick as MCFS and "
            f"{quicker[no_labels.NDFS]:.1f} times as NDFS, and unlike them it needs no number of clusters.",
        )
    )
    to_all = against_zero(gains.drop(columns="none"), alpha)
    advice = when(
        "better" not in set(to_all["verdict"])
        and rivals.loc["random", "verdict"] == "better"
        and (rivals.loc[[*level, "none"], "verdict"] == "not different").all()
        and lead["none"] < 0
        and missed,
        "Do not expect better clusters: no method was shown to beat keeping everything. If you need fewer "
        "columns, AutoSelector beats a random choice, and ties with several older methods. On "
        f"{n_tables} that it was not designed on, its clusters matched the hidden classes better than "
        f"random columns' did by a mean of {lead['random']:.1f} points out of 100, and a median of "
        f"{rivals.loc['random', 'median']:.1f}. That is less than we aimed for. Against all columns it lost "
        f"a mean of {-lead['none']:.1f}, which could be luck, and on the worst table {-by_table.min():.0f}.",
    )

# %% [markdown]
# ## Sensor tables
#
# The second paper {cite:p}`vandana` ends by planning this for data from the Internet of Things (IoT). We have
# none. The nearest are our tables from a force sensor, a radar, a sonar, two spectral imagers, a pen tablet
# and a heart monitor, which we listed before the race. **These are sensor readings, and not IoT streams.** So
# {numref}`table-sensors` says nothing of rows that arrive over time, or of sensors that drift or drop out.

# %%
with attempt("A table of the sensor readings"):
    readings = no_labels.sensors(everything.only(classifier=clusterer))
    means = readings.mean()
    table(
        pd.concat([readings, means.to_frame("mean").T]).rename_axis("table"),
        f"NMI with {label(clusterer)}, in points, as a mean over sizes. A star marks a table that auto was "
        f"designed on. {under(scores)}",
        ".1f",
        name="sensors",
    )
    need("auto" in means, "the run lacks auto")
    on_sensors = (
        f"On {count(len(readings), 'table')} of sensor readings, which are not IoT streams, the mean NMI is "
        f"{means['none']:.1f} with all columns, {means['auto']:.1f} with auto's, and {means['random']:.1f} "
        "with random ones."
    )
    on_sensors += when(
        (against_random(readings, alpha)["verdict"] == "not different").all(),
        " So few tables show no method to be better than chance.",
    )
say(on_sensors, export="sensors-answer")

# %% [markdown]
# ## How the labels get back in
#
# These methods have settings: the size, the number of neighbours, a penalty. It is tempting to try many on
# each table, and to report the best NMI. But NMI needs the labels. The choice is then {term}`supervised`, and
# nobody with an unlabelled table can repeat it.
#
# How much would that flatter? Let the dullest method do it. For each table, we take the best of the random
# subsets that the run drew, one for each size and sample of rows.

# %% tags=["lesson"]
tries = scores.run.results.query("classifier == @clusterer and dataset in @scores.datasets.index")
honest = 100 * scores.by_family(tries.pivot_table("nmi", "dataset", "method")).mean()
tuned = 100 * scores.by_family(tries.pivot_table("nmi", "dataset", "method", aggfunc="max")).mean()
pd.DataFrame({"mean NMI": honest, "best NMI": tuned}).rename(label).round(1)

# %%
flattery = tuned - honest
most_tries = tries.query("method == 'random'").groupby("dataset").size().max()
say(
    when(
        tuned["random"] > honest.max() and flattery["random"] > leads.mean().max(),
        f"With at most {most_tries} tries a table, random columns gain "
        f"{flattery['random']:.1f} points, which is more than any method's true lead. They then pass every "
        "honest entry, all columns included.",
    ),
    f"Even all columns, with only a sample of rows to choose, gain {flattery['none']:.1f}.",
    "So fix the settings beforehand, or on other tables, and distrust a comparison in which one side was "
    "tuned. We did choose auto's settings by NMI, which is why its design tables are left out of the race.",
)

# %% [markdown]
# ## Take-away
#
# Cluster with all the columns first. Select if columns cost you something, or if you know that most are
# noise. Without labels you cannot measure what that lost, so keep as many as you can afford.
#
# ```bash
# fslib select cells.csv --task unsupervised -k 50 --drop cell_id
# ```
#
# If some table like yours has known classes, race the methods on it, and give this chapter that run:
#
# ```bash
# fslib run --task unsupervised --datasets known.csv --target kind --set sizes=10,20,50 --out my-run
# fslib build no-labels -p unsupervised_run my-run
# ```

# %%
say(advice or in_numbers or "This run cannot say. Its results are below.", export="no-labels-answer")

# %% [markdown]
# ## Quiz and exercises
#
# 1. A table has income in euros and age in years. Which does `variance` keep, and what does that tell you?
# 2. A paper's method scores an NMI of 60 with 50 of 1,000 columns, and all columns score 58. Which two
#    questions should you ask?
# 3. Photographs of faces cluster by the lighting, and you wanted them by person. Will selecting help?

# %% [markdown] tags=["solution"]
# 1. Income. That tells you about euros and years, and nothing about clusters.
# 2. What do 50 random columns score? And were the size and the other settings chosen by that same NMI?
# 3. Hardly. The neighbour graph follows the lighting too, so the picks will be the columns that show it
#    best. No method can know which grouping you want, unless you tell it.

# %% [markdown] tags=["exercise"]
# **By hand.** On the graph of four rows and two edges above, what is the Laplacian score of the column
# 1, 3, 5, 7?

# %% tags=["solution"]
laplacian_score = (2**2 + 2**2) / (3**2 + 1**2 + 1**2 + 3**2)
print(laplacian_score)

# %% tags=["check"]
mark("no-labels 1", laplacian_score)

# %% [markdown] tags=["exercise"]
# **In code.** Build the graph of ten neighbours on `wines` without standardising. What share of its edges
# now join wines of one grape? Which column do you suspect?

# %% tags=["solution"]
row, neighbour = kneighbors_graph(wines, 10).nonzero()
same_grape = np.mean(grapes.values[row] == grapes.values[neighbour])
shares = wines.var() / wines.var().sum()
print(f"{same_grape:.2f}, since {shares.idxmax()} has {shares.max():.1%} of the variance")

# %% tags=["check"]
mark("no-labels 2", same_grape)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `noise` to 1000. How many of the picks are still real columns, and why?

# %% [markdown] tags=["solution"]
# Few. The graph is built from all the columns, so with enough noise a row's neighbours are a matter of
# chance, and the picks reproduce that chance. Labels would still point at the real columns. The graph only
# stands in for them.
