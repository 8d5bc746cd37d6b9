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
# Until now, a good column was one that predicts the target. {term}`Clustering` has no target: it looks for
# groups of rows that are like each other. *k-means* moves $k$ centres until each is the mean of the rows
# nearest to it. *Ward's method* starts with every row alone, and keeps merging the two groups that add least
# to the scatter. Both go by distance, so every column counts, useful or not.
#
# To find out whether selecting helps, we borrow tables that do have classes, and hide those. Only at the end
# do we look, and ask how well the clusters agree with them. The usual score is {term}`NMI`, which is 100
# {term}`points` if the clusters are the classes. Unrelated clusters score near 0 only if each class has many
# rows, so compare scores within a table. {term}`ARI` is another such score, which is 0 by chance.
#
# One hint does get through: **the number of clusters is the number of classes.** On your own table you must
# choose it. And since k-means depends on where its centres start, we average over ten seeds.

# %% tags=["lesson"]
import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import scale


def nmi(X, classes, starts=1):
    found = []
    for repeat in range(10):
        k_means = KMeans(len(set(classes)), n_init=starts, random_state=repeat)
        clusters = k_means.fit_predict(scale(X))
        found.append(normalized_mutual_info_score(classes, clusters))
    return 100 * np.mean(found)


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
inside = np.mean(grapes.values[row] == grapes.values[neighbour])
by_chance = np.sum(grapes.value_counts(normalize=True) ** 2)
print(f"{inside:.0%} of edges join wines of one grape")
print(f"{by_chance:.0%} would by chance")

# %% [markdown]
# So a good column should change little along an edge, and much over the whole table. The *Laplacian score*
# {cite:p}`he2005` of a column $x$ is that ratio, and smaller is better. Each edge counts once. Row $i$ has
# $d_i$ edges, and $\bar x$ is the mean with those as weights:
#
# $$L(x) = \frac{\sum_{\text{edges } i, j} (x_i - x_j)^2}{\sum_i d_i \, (x_i - \bar x)^2}$$
#
# **By hand.** Four rows have two edges, from the first to the second and from the third to the fourth. The
# column 0, 1, 9, 10 has squares of $25 + 16 + 16 + 25 = 82$ about its mean, and scores $(1 + 1) / 82$. The
# column 0, 10, 1, 9 has the same variance, and scores $(100 + 64) / 82$. The full method also gives short
# edges more weight, and [SPEC](theory.ipynb#spec) is its relative on a graph of all pairs.
#
# Both score each column alone. If ten columns show one split of the rows best, they take all ten, and miss
# the other splits. *MCFS* {cite:p}`cai2010` mends that. It finds a few made-up columns that change least
# along the edges, called an *embedding* of the graph. Those serve as a regression target, and the
# {term}`lasso` picks the columns that predict it. *NDFS* {cite:p}`li2012` learns such a target and the picks
# together, in rounds.
#
# Our method `auto` takes MCFS's idea, and picks by [forward selection](multiclass-loss.ipynb#how-auto-works).
# Each pick is the column that adds most to a regression on the embedding. No unit matters to it. In Python it
# is `AutoSelector`, and you must say how many columns to keep: without labels there is no score to choose by.
#
# To see it work, we bury a table in noise, and ask for a few columns back. By default `real` holds the wines'
# standardised columns, and `classes` their grapes.

# %% tags=["lesson"]
import pandas as pd

import fslib

useless = np.random.default_rng(seed).normal(size=(len(real), noise))
X = real.join(pd.DataFrame(useless).add_prefix("noise "))
selector = fslib.AutoSelector(picks, task="unsupervised").fit(X)  # no y
picked = X[selector.get_feature_names_out()]
before = nmi(X, classes)
after = nmi(picked, classes)
print(f"NMI with all {X.shape[1]} columns: {before:.0f}")
print(f"NMI with the {picks} picked: {after:.0f}")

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
restarted = nmi(X, classes, starts=10)
say(
    when(
        n_real == picks and after > before + 20,
        "The noise drowns the distances that k-means goes by. But the real columns vary together, and that "
        "is enough to shape the graph, so every pick is a real one.",
        f"Of the {count(picks, 'pick')}, {n_real or 'none'} came from the real table.",
    ),
    when(
        before < restarted < after,
        "Noise also makes a poor start likelier. Keeping the tightest clusters of ten starts needs no "
        f"labels, and lifts all columns to {restarted:.0f}.",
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
rng = np.random.default_rng(seed)
draws = [nmi(pixels.sample(20, axis=1, random_state=rng), digits) for _ in range(10)]
by_auto = nmi(fslib.AutoSelector(20, task="unsupervised").fit_transform(pixels), digits)
with_all = nmi(pixels, digits)
print(f"20 random pixels: {np.mean(draws):.0f}, from {min(draws):.0f} to {max(draws):.0f}")
print(f"20 picked by auto: {by_auto:.0f}; all 64: {with_all:.0f}")

# %% [markdown]
# A method earns only what lies above the random draws, and not its whole score. That bar is not low:
# {cite:t}`rajabinasab2026` report that many published methods fall under it.
#
# ## Does it help?
#
# We designed `auto` on some tables, froze its settings, and then raced it on the others. Each method picks on
# a sample of a table's rows, and the clusterer then clusters those same rows, in standardised columns. Only
# `variance` sees the columns in their own units. Each seed of k-means has one start, as above.
#
# MCFS and NDFS are told the number of clusters, as in their papers. We began with the package
# skfeature-chappers, and mended where it departs from them. Its NDFS builds the graph's matrix wrongly. Its
# MCFS ranks weights with their signs, and runs a relative of the lasso that can diverge, so we wrote our own.
# NDFS is slow, so of a table with over a thousand columns it sees the thousand with the best Laplacian score.
#
# Some changes came after we had seen results. We gave MCFS its lasso, and mended how `auto` and the race
# break ties, running it again each time. And `AutoSelector` clips up to five outliers a column, which the
# race is without.
#
# Ties matter in a table of categories, where many rows are equally near. Which of them become neighbours is
# arbitrary, and can change MCFS's score there greatly. So read nothing into the order of close methods.

# %% tags=["lesson"]
from fslib.book import label, no_labels, unseen

everything = no_labels.open_run(unsupervised_run, clusterer)
scores = unseen(everything).only(classifier=clusterer)
gains = no_labels.gains(scores)  # tables by methods
leads = gains.drop(columns="random").sub(gains["random"], axis=0)
mean_leads = leads.mean().sort_values(ascending=False)
mean_leads.rename(label).round(1).to_frame("points over random")

# %% [markdown]
# {numref}`fig-over-random` has the tables behind those means, and {numref}`table-over-random` tests them.

# %%
protocol = scores.run.protocol
widths = scores.datasets["n_features"]
n_tables = count(len(scores.datasets), "table")
say(
    f"The race is on the {n_tables} that auto was not designed on, of {len(everything.datasets)} in the run.",
    f"Those from one source are averaged, which makes {len(gains)}." if len(gains) < len(widths) else "",
    f"Their median width is {widths.median():,.0f} columns, and the greatest {widths.max():,}.",
    f"Each is cut to {series(scores.sizes)} columns, where it has more. A score is a mean over "
    f"{protocol.folds} overlapping samples of its rows.",
    f"A long table was first sampled down to {protocol.max_rows:,} rows." if protocol.max_rows else "",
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
        "Each method's lead over random columns, in points of NMI, with Wilcoxon's test under Holm's "
        "correction. Wins and losses count tables. The last column is the median CPU time of one selection.",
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
            "of the tables nothing reaches an NMI of 10: the clusterer does not recover their classes at "
            "all. Those rows may well form other groups, which this score cannot credit.",
        ),
    )

# %% [markdown]
# ### Our aims
#
# Before we began, we set two aims for `auto` with k-means: to lead random columns by 4 points, and the
# Laplacian score by 3. Against all columns we assumed no gain. {numref}`table-auto-against` has its lead over
# each rival. The interval is for the mean, and the verdict goes by ranks, so the two can disagree.

# %%
with attempt("A test of auto against its rivals"):
    need("auto" in gains, "the run lacks it")
    lead = gains["auto"].mean() - gains.mean()
    in_numbers = (
        f"On {n_tables} that it was not designed on, auto changed the clusters' NMI by {lead['random']:+.1f} "
        f"points against random columns, and by {lead['none']:+.1f} against all columns."
    )
    rivals = against_zero(gains.drop(columns="auto").rsub(gains["auto"], axis=0), alpha)
    table(
        rivals.drop(columns="ties").sort_values("mean").rename(label).rename_axis("against"),
        "How far auto is ahead of each, in points of NMI.",
        "z.1f",
        name="auto-against",
    )
    level = ["variance", no_labels.MCFS, no_labels.NDFS]
    need({*level, *no_labels.AIMS} <= set(rivals.index), "it describes the recorded rivals")
    missed = clusterer == "kmeans" and all(lead[rival] < aim for rival, aim in no_labels.AIMS.items())
    is_tied = (rivals.loc[[*level, "none"], "verdict"] == "not different").all()
    slower = seconds / seconds["auto"]
    seen_whole = no_labels.gains(scores.only(dataset=widths.index[widths <= max(widths.min(), 1000)])).mean()
    say(
        when(missed, f"It missed both aims, with leads of {lead['random']:.1f} and {lead['laplacian']:.1f}."),
        when(
            rivals.loc["laplacian", "verdict"] == "better" and rivals.loc["laplacian", "low"] < 0,
            "It does beat the Laplacian score on most tables, but a few large losses leave its mean lead in "
            "doubt.",
        ),
        when(
            is_tied and methods.index[0] == "auto" and seen_whole[no_labels.NDFS] > seen_whole["auto"],
            "Our test cannot tell it from NDFS, MCFS or even variance. It has the best mean of the methods, "
            f"by {lead[methods.index[1]]:.1f}, but on the tables that NDFS saw whole, NDFS is ahead.",
        ),
        f"MCFS takes {slower[no_labels.MCFS]:.1f} times as long as auto, NDFS {slower[no_labels.NDFS]:.1f} "
        f"times, and the Laplacian score only {slower['laplacian']:.0%} of auto's time.",
    )
    by_table = no_labels.gains(scores, pooled=False).rename(scores.datasets["name"])
    over_all = by_table["auto"]
    over_random = by_table["auto"] - by_table["random"]
    say(
        when(min(over_all.min(), over_random.min()) < -10, "One table can be far from these means."),
        f"Against all columns, auto did best on {over_all.idxmax()} ({over_all.max():+.0f}) and worst on "
        f"{over_all.idxmin()} ({over_all.min():+.0f}). Against random ones, its worst is "
        f"{over_random.idxmin()} ({over_random.min():+.0f}).",
    )
    to_all = against_zero(gains.drop(columns="none"), alpha)
    advice = when(
        "better" not in set(to_all["verdict"])
        and rivals.loc["random", "verdict"] == "better"
        and lead["none"] < 0
        and is_tied
        and missed,
        "Select only if you need fewer columns: no method was shown to give better clusters than keeping "
        f"everything. We hid the classes of {n_tables}, with a median of {widths.median():.0f} columns, and "
        "scored how well clusters recover them, from 0 to 100. Our selector, auto, beat a random choice of "
        f"columns by a mean of {lead['random']:.1f} points and a median of "
        f"{rivals.loc['random', 'median']:.1f}. That is less than we aimed for, and several older methods "
        f"tie with it. It scored a mean of {-lead['none']:.1f} below all columns, which could be luck, and "
        f"{-over_all.min():.0f} below in the worst case.",
    )

# %% [markdown]
# Do those leads hang on a choice of ours? {numref}`table-lead-checks` changes one thing at a time. The suite
# `fresh` has the tables of [the contest](selection-today.ipynb#the-contest), which are not in the book's main
# benchmark. A {term}`wide table` has hundreds or thousands of columns.

# %%
with attempt("A check of those leads"):
    checked = no_labels.checks(everything, clusterer, alpha)
    table(
        no_labels.in_words(checked),
        f"How far auto is ahead, in points, with {1 - alpha:.0%} intervals that are not adjusted for "
        f"multiple comparisons. A size covers only the tables that are wider than it. {under(scores)}",
        name="lead-checks",
        data=checked,
    )
    over_random = checked.xs("random", level="rival")
    over_all = checked.xs("none", level="rival")
    say(
        when(
            (over_random["mean"] > 0).all() and (over_random["low"] < 0).any(),
            "Under every check it is ahead of random columns, though on the smallest sets of tables that "
            "could be luck.",
        ),
        when(
            (over_all["low"] < 0).all() and (over_all["high"] > 0).all(),
            "Under none is it shown to differ from all columns.",
        ),
    )
    on_wide = no_labels.gains(no_labels.wide(scores), pooled=False)["auto"]
    say(
        when(
            on_wide.median() < 0 < on_wide.mean(),
            "Cells and documents make wide tables, and we have too few of those to say much. Against all "
            f"columns, auto gains on {(on_wide > 0).sum()} of the {len(on_wide)}, by "
            f"{on_wide[on_wide > 0].mean():.0f} points, and loses on the rest.",
        )
    )

# %% [markdown]
# ## Sensor tables
#
# {cite:t}`vandana` end by planning such a study of data from the Internet of Things (IoT). We have no such
# data. The nearest are our tables from a force sensor, a radar, a sonar, two spectral imagers, a pen tablet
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
        f"On {count(len(readings), 'table')} of sensor readings, which are not IoT streams, the clusters "
        f"agree with the hidden classes by a mean of {means['none']:.1f} points with all columns, "
        f"{means['auto']:.1f} with auto's, and {means['random']:.1f} with random ones. We designed auto on "
        f"{readings.index.str.endswith('*').sum()} of them."
    )
    on_sensors += when(
        (against_random(readings, alpha)["verdict"] == "not different").all(),
        " They are too few to tell whether any method beats random columns.",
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
# subsets that the run drew, one for each size and sample of rows. The others get the same licence.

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
        tuned["random"] > honest.drop("none").max() and flattery["random"] > 2 * flattery["none"],
        f"With at most {most_tries} tries a table, random columns gain {flattery['random']:.1f} points, and "
        "pass the honest score of every method.",
    ),
    f"Picking the luckiest sample of rows alone adds {flattery['none']:.1f} to the score of all columns.",
    "So fix the settings beforehand, or on other tables, and distrust a comparison in which one side was "
    "tuned. We did choose auto's settings by NMI, which is why its design tables are left out of the race.",
)

# %% [markdown]
# ## Take-away
#
# Cluster with all the columns first. Select if columns cost you something. Without labels you cannot measure
# what that lost, so keep as many as you can afford.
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
