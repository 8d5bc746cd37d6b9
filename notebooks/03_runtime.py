# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What selection costs
#
# **How long does it take to select columns, how does that grow with the table, and does faster training repay
# it?**
#
# <!-- export: question-1 -->
#
# <!-- export: question-2 -->
#
# <!-- export: question-4 -->
#
# *Aims:* read a rate of growth off a log-log plot, and tell a method's cost from its implementation's.
# *Prerequisites:* [the methods](theory.ipynb), and logarithms. *Time:* 45 minutes.

# %% tags=["parameters"]
from fslib.book import Classifier, Dataset, Datasets, Method, Probability, RunName, Settings

run: RunName = "thesis"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
methods: list[Method] = []  # Only these methods; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
settings: Settings = []  # Changes to the protocol, such as bins or folds; these repeat the experiment
alpha: Probability = 0.05  # One less the coverage of intervals
example: Dataset = "digits"  # The dataset on which anchor rows are tried

# %%
import pandas as pd

from fslib.book import (
    at_powers,
    attempt,
    count,
    describe,
    download_scores,
    download_table,
    examples,
    label,
    mark,
    plots,
    runtime,
    say,
    series,
    show,
    table,
    under,
    when,
)

# %% [markdown]
# One reason to drop columns is that a model then trains faster. But choosing them takes time too. The thesis
# that this book repeats {cite:p}`njoku2021` measured both, and so do we. We have two records of that time.
# One is the study's {term}`run`, which timed every selection and every training. The other is a benchmark of
# several libraries, which the parameters above do not change.

# %% tags=["lesson"]
import fslib

scores = fslib.load_scores(run, datasets, methods, classifiers, settings)
timings = fslib.load_timings()

# %%
scores = at_powers(scores).without_random()
smallest = scores.exponents[0]
ours = runtime.run_timings(scores, smallest)
skfeature = timings.query("library == 'skfeature' and series == 'datasets'")
printed = fslib.load_published("runtime").set_index("method")
machine = runtime.how_it_was_timed()
cap = machine["cap"]
about = [describe(scores), f"Times are CPU seconds on one thread of {series(scores.run.manifest.hardware)}."]
if "compiled" in scores.engines:
    about.append(
        "The compiled MLP made some of them, so those say nothing of the thesis's training times, which were "
        "scikit-learn's."
    )
say(*about)
download_scores("runtime-scores", scores, "the run's scores and times")
download_table(timings, "the benchmark's times.", name="timings")

# %% [markdown]
# ## Two implementations
#
# The thesis timed {term}`skfeature`, which is clear teaching code in plain Python. fslib computes the same
# things in compiled loops. If time belonged to the method alone, the two would be alike. Here is how many
# times longer skfeature takes, as a median over the study's datasets that it finished.

# %% tags=["lesson"]
finished = timings.query("series == 'datasets' and finished")
seconds = finished.pivot(index=["method", "dataset"], columns="library", values="seconds")
ratios = (seconds["skfeature"] / seconds["fslib"]).groupby("method").median()
ratios.round().astype(int).sort_values().to_frame("times longer").T

# %% [markdown]
# {numref}`fig-times` shows the times themselves.

# %%
show(
    plots.times(ours, skfeature, cap),
    f"The time of one selection, with a mark for each dataset. skfeature was stopped after {cap:g} s, and "
    "then not tried on larger tables, so marks on the dotted line are lower bounds.",
    "Strip plots of selection time by method, for fslib and for skfeature, on one log scale.",
    name="times",
)
theirs = skfeature.groupby("method")
times = pd.DataFrame(
    {
        "fslib (s)": ours.groupby("method")["seconds"].mean(),
        "skfeature, at least (s)": theirs["seconds"].mean(),
        "datasets where it was stopped": theirs["finished"].agg(lambda done: (~done).sum()),
        "published (s)": printed["mean_seconds"],
    }
)
say(
    when(
        ratios.min() > 5,
        "Every method is many times slower in skfeature. So when the thesis finds a method too slow to use, "
        "that may be true only of one program.",
    )
)
download_table(
    times.loc[scores.methods].rename_axis("method"),
    f"the mean selection times. The benchmark ran on {machine['hardware']}; the published means are from the "
    f"author's laptop. {under(scores)}",
    name="selection-times",
)

# %% [markdown]
# ## Scaling
#
# A faster program divides the time by some factor. It seldom changes how the time *grows*, and on a large
# table growth is what counts. To measure it, plot the logarithm of the time against that of the size, and
# take the {term}`slope`. A slope of 1 means that twice the rows take twice as long. A slope of 2 means four
# times as long.
#
# The benchmark grows a generated table to 10,000 rows by 1,000 columns, one side at a time. These are fslib's
# slopes in rows, over the four largest sizes. `auto` is this book's own method, which skfeature lacks.

# %% tags=["lesson"]
import numpy as np
import pandas as pd

grown = timings.query("library == 'fslib' and series == 'rows' and finished")
in_rows = {}
for method, rows in grown.groupby("method"):
    last = rows.nlargest(4, "n")
    in_rows[method] = np.polyfit(np.log(last["n"]), np.log(last["seconds"]), 1)[0]
    print(f"{method:8} {in_rows[method]:.1f}")

# %%
by_slope = pd.Series(in_rows).sort_values()
others = by_slope.drop(["relieff", "spec"])
pairwise = by_slope[["relieff", "spec"]].min() > 1.4 and others.max() < 1.2
say(
    when(
        pairwise,
        "ReliefF and SPEC stand out. They compare every row with every other, which gives a slope of 2 once "
        "that work dwarfs the rest. The others stay near 1, or under it.",
    ),
    when(
        grown.loc[grown["seconds"].idxmax(), "method"] == "rfs",
        "A slope is not a time, though: at full size the slowest is RFS. It solves equations as large as "
        "the table's shorter side, so its line is steep until the rows outnumber the columns.",
    ),
)

# %% [markdown]
# {numref}`fig-scaling` has both libraries and both sides of the table. A steeper line is a larger slope. On
# the left, the number of picks grows with the columns too. Where skfeature is steeper than fslib, it counts
# again at each pick what fslib remembers.

# %%
series_rows = timings.query("series in ['rows', 'columns']")
show(
    plots.scaling(series_rows, cap),
    "Time against columns and against rows, when the square root of the columns is kept (the thesis's "
    "Figure E.1). A skfeature line ends where it passes the dotted limit; a missing line never came under "
    "it.",
    "Four log-log plots of selection time for two libraries.",
    name="scaling",
)


def slopes(rows, factors):
    fits = runtime.power_laws(rows, factors, alpha).rename(columns={"exponent": "slope", "r2": "R²"})
    return fits.set_index(["method", "factor"]).drop(columns="fits")


ends = series_rows.query("finished").groupby(["library", "series", "method"]).tail(4)
fitted = {}
for (library, side), rows in ends.groupby(["library", "series"]):
    fitted[library, side] = slopes(rows, ["n" if side == "rows" else "m"])
download_table(
    pd.concat(fitted, names=["library", "growing"]).droplevel("factor"),
    f"the slopes over the last four sizes that finished, with {1 - alpha:.0%} intervals.",
    name="slopes",
)

# %% [markdown]
# ## Theory against measurement
#
# The thesis also works out each method's cost on paper, as a count of operations. If a count is right, time
# is proportional to it, and the marks in {numref}`fig-operations` lie along the grey line, which has slope 1.

# %%
libraries = {"skfeature": skfeature, "fslib": ours}
show(
    plots.against_theory(libraries, printed.index),
    "Measured time against the count, with a mark for each dataset that finished (the thesis's Figures 5.2 "
    f"and A.1). Scatter means that the count misses something. {under(scores)}",
    "Eight log-log scatter plots of seconds against operations.",
    name="operations",
)

# %% [markdown]
# CMIM, JMI and mRMR scatter. The thesis's count for them is the picks `k` times the columns `m`. A regression
# on logarithms tells what share of the variation in skfeature's time that explains, and what the rows `n` and
# the columns do.

# %% tags=["lesson"]
import pingouin as pg

greedy = finished.query("library == 'skfeature' and method in ['cmim', 'jmi', 'mrmr']")
explained = {}
for method, rows in greedy.groupby("method"):
    log_time = np.log(rows["seconds"])
    by_count = pg.linear_regression(np.log(rows["k"] * rows["m"]), log_time)
    by_shape = pg.linear_regression(np.log(rows[["n", "m"]]), log_time)
    explained[method] = {"by the count": by_count["r2"][0], "by rows and columns": by_shape["r2"][0]}
explained = pd.DataFrame(explained)
explained.round(2)

# %%
poor = explained.loc["by the count"].max()
good = explained.loc["by rows and columns"].min()
say(
    when(
        poor < 0.6 < 0.9 < good,
        "So the reason is simple: their counts leave out the rows, although every row must be read. The "
        f"counts explain at most {poor:.0%}, and rows and columns together {good:.0%} or more. RFS repeats "
        "its work until it settles, so its time also depends on how hard the table is.",
    ),
    "fslib's marks flatten on small tables, which cost it little more than checking the input.",
)
with attempt("A table of those fits"):
    fits = {
        name: pd.concat([slopes(rows, ["operations"]), slopes(rows, ["n", "m"])])
        for name, rows in libraries.items()
    }
    download_table(
        pd.concat(fits, names=["library"]).sort_index().join(printed["complexity"].rename("published count")),
        "log time fitted on the log count, and on the logs of the rows n and columns m together. The counts "
        "are the thesis's Table 5.1, for c classes, k picks and t = min(n, m).",
        name="time-against-theory",
    )

# %% [markdown]
# ## Linear time, from anchor rows
#
# The thesis ends by asking for methods whose slope in rows is 1. ReliefF, SPEC and its relative the Laplacian
# score can be made so. Each score is an average over rows, and an average can be estimated from a sample.
# With `n_anchors`, only that many random rows, the *anchors*, are compared with all the others. The ranking
# may then differ a little, so we compare it with the exact one:

# %% tags=["lesson"]
from sklearn.datasets import load_digits

X, y = load_digits(return_X_y=True)
exact = fslib.ReliefF(10).fit(X, y)
sampled = fslib.ReliefF(10, n_anchors=100).fit(X, y)
print(len(set(exact.order_) & set(sampled.order_)), "of 10 picks are the same")

# %% [markdown]
# One draw may be lucky, so {numref}`fig-anchors` repeats it for each method and each number of anchors.

# %%
data = fslib.load_table(example)
with attempt("That comparison"):
    draws = examples.anchor_agreement(data)
    show(
        plots.anchors(draws),
        f"Agreement with the exact ranking on {data.name} ({count(len(data.y), 'row')}). Lines are means of "
        f"{draws['seed'].nunique()} draws, and bands run from the worst to the best.",
        "Two plots of agreement against the number of anchors, with a line for each method.",
        name="anchors",
    )
    found = draws.groupby(["anchors", "method"], sort=False)["overlap"].mean()
    fewest, most = draws["anchors"].agg(["min", "max"])
    say(
        "Comparing only a sample of rows, the anchors, with the rest makes the pairwise methods linear.",
        f"On {data.name} with {fewest} anchors, {label(found[fewest].idxmin())} suffers most: it finds "
        f"{found[fewest].min():.0f}% of the best quarter of the columns by its exact scores. With {most}, "
        f"each method finds {found[most].min():.0f}% or more.",
        "As in any poll, the error depends on the size of the sample, and hardly on the size of the table.",
        export="anchors-answer",
    )

# %% [markdown]
# ## Forward selection beside its peers
#
# [`auto`](multiclass-loss.ipynb#how-auto-works) grows a regression one column at a time. So does the library
# fastcan, while abess searches for the best subset of a given size. **Both peers fit straight lines only.**
# `auto` also tries three polynomials and ten products for every column, so it does more at each step. Here
# are the CPU seconds that each takes to pick 50 columns, on generated tables of `n` rows and `m` columns.

# %% tags=["lesson"]
forward = timings.query("series == 'forward'")
forward = forward.pivot(index=["dataset", "n", "m"], columns="method", values="seconds")
forward["fastcan / auto"] = forward["fastcan"] / forward["auto"]
forward[["auto", "fastcan", "abess", "fastcan / auto"]].round(2)

# %%
lead = forward.loc["regression", "fastcan / auto"]
worst = forward.loc["classification", "fastcan / auto"].min()
behind_abess = (forward["auto"] / forward["abess"]).max()
say(
    when(
        lead.min() > 1,
        f"Where the target is a straight line in a few columns, auto is {lead.min():.1f} to {lead.max():.1f} "
        "times as fast as fastcan.",
    ),
    when(
        worst < 1,
        "That lead depends on the data. Every term that enters costs one pass over the table, and in the "
        "classification tables many polynomials and products earn a place. There auto takes up to "
        f"{1 / worst:.1f} times as long as fastcan.",
    ),
    when(
        behind_abess > 1,
        f"If straight lines are all that you need, try abess, which is up to {behind_abess:.1f} times as "
        "fast as auto.",
    ),
)

# %% [markdown]
# ## Sparse tables
#
# A table of word counts has a column for every word, and nearly all of its cells are zero. A
# {term}`sparse table` stores only the others. All the zeros of a column share one rank and one bin, so a
# method that works on ranks or bins can deal with them in one step. Its time should then follow the stored
# values, and not the cells.
#
# The benchmark grows a square table with about one value in a thousand cells. As a yardstick it has
# scikit-learn's `chi2`, which scores each column alone in one pass, and so cannot notice that two columns say
# the same. {numref}`fig-sparse` has every size. This is the time of 100 picks on the largest table, in calls
# of `chi2`:

# %% tags=["lesson"]
sparse = timings.query("series == 'sparse'")
largest = sparse[sparse["values"] == sparse["values"].max()].set_index("method")
calls = largest["seconds"].drop("chi2") / largest.loc["chi2", "seconds"]
calls.round().astype(int).to_frame("calls of chi2").T

# %%
show(
    plots.sparse_scaling(sparse),
    "Time against the number of stored values, for 100 picks or for one call of chi2. Lines that run "
    "parallel grow alike.",
    "A log-log plot of seconds against stored values, with a line for each of five selectors and for chi2.",
    name="sparse",
)
n_rows, n_columns, n_values = largest.iloc[0][["n", "m", "values"]]
sparse_slopes = runtime.power_laws(sparse[sparse["method"] != "chi2"], ["values"])["exponent"]
say(
    f"That table has {n_rows:,} rows, {n_columns:,} columns and {n_values / 1e6:.1f} million values. Its "
    f"dense copy would take {8 * n_rows * n_columns / 1e9:.0f} GB.",
    when(
        calls.drop("auto").max() < 100 and calls["auto"] < 200,
        f"auto makes its 100 picks in {largest.loc['auto', 'seconds']:.0f} s, or under two calls a pick. A "
        "method that counts needs under one.",
    ),
    when(
        sparse_slopes.max() < 1.25,
        f"Their slopes in stored values run from {sparse_slopes.min():.1f} to {sparse_slopes.max():.1f}, so "
        "twice the values take about twice the time, or less.",
    ),
)

# %% [markdown]
# ## What training saves
#
# Now the other side of the account. The *saving* is the share of a classifier's training time that it no
# longer needs. Each column below is a {term}`size exponent`. On the left is the deepest cut: 0.5 keeps the
# square root of the columns, or 10 of 100. On the right, 0.9 keeps 63.

# %% tags=["lesson"]
saved = scores.table.pivot_table("fit_saving", "classifier", "exponent")
saved.round().convert_dtypes()  # in percent, as a mean over datasets and methods

# %%
deepest = saved[smallest].dropna()
widths = scores.datasets["n_features"]
cut = scores.only(exponent=smallest, classifier=deepest.idxmax()).table
on_wide = cut.loc[cut["dataset"].map(widths) >= 90, "fit_saving"]
saving = (
    f"{label(deepest.idxmax())} saves most at the deepest cut: {deepest.max():.0f}% of its training time, "
    "as a mean over all the datasets"
)
if len(on_wide):
    saving += f", and {on_wide.mean():.0f}% on the {(widths >= 90).sum()} with 90 columns or more"
saving += "."
say(
    saving,
    when(
        deepest.get("knn", 0) < 0,
        "At that cut KNN trains more slowly. With 15 columns or fewer, scikit-learn spends time on building "
        "it a search tree; with more, it merely stores the rows.",
    ),
)

# %% [markdown]
# {numref}`fig-savings` splits this by method. The number of columns is what mostly sets the time, but an MLP
# trains until its error settles, and poorer columns can make that take longer. CFS, as the thesis ran it, may
# stop with fewer columns than it was asked for, which sets its line apart.

# %%
show(
    plots.by_size(scores, "fit_saving", "training time saved (%)", split_tasks=False),
    "Training time saved, as a mean over datasets (the thesis's Figures 5.3 and C.1). Below zero, training "
    f"got slower. {under(scores)}",
    "Training time saved against subset size, with a line for each method and a panel for each classifier.",
    name="savings",
)
download_table(
    scores.table.pivot_table("predict_saving", "classifier", "exponent").add_prefix("e = "),
    f"prediction time saved, in percent, at each size exponent. {under(scores)}",
    name="prediction-savings",
)

# %% [markdown]
# ## Accuracy against time
#
# Saved time is paid for in accuracy. {numref}`fig-trade-off` sets one against the other.

# %%
show(
    plots.trade_off(scores),
    "Each line runs through the sizes, with its marker at the deepest cut. Up and to the right is better. "
    f"{under(scores)}",
    "Change in score against training time saved, for each classifier and method.",
    name="trade-off",
)

# %% [markdown]
# ## Does selection pay for itself?
#
# We say that it pays if selecting once takes less time than it saves in one training. That is a strict test,
# since one selection can serve many. This is the share of cases that pass it at the deepest cut, with
# fslib's selectors:

# %% tags=["lesson"]
cut = scores.table[scores.table["exponent"] == scores.exponents[0]].dropna(subset="fit_seconds")
time_saved = cut["base_fit_seconds"] - cut["fit_seconds"]
with_fslib = (time_saved > cut["select_seconds"]).groupby(cut["classifier"]).mean()
with_fslib.round(2).to_frame("share that pays").T

# %% [markdown]
# {numref}`table-payback` sets skfeature's beside them.

# %%
pays = {}
for library, exponent in ("fslib", smallest), ("skfeature", 0.5):
    with attempt(f"The comparison for {library}"):
        pays[library] = (
            runtime.payback(scores, libraries[library], exponent).groupby("classifier")["pays"].mean()
        )
pays = pd.DataFrame(pays).reindex(scores.classifiers).rename_axis("classifier")
table(
    pays,
    "How often selection pays, over datasets and methods, at the deepest cut. A selection that was stopped "
    f"counts as not paying. {under(scores)}",
    ".0%",
    name="payback",
)
payback = when(
    list(with_fslib.index[with_fslib > 0.5]) == ["mlp"] and len(pays) > 1,
    "One training repays the selection only for a slow model. With fslib it does so in "
    f"{with_fslib.get('mlp', 0):.0%} of cases for the MLP, a neural network, and in under half for each of "
    "the quick classifiers.",
)
say(payback)
if machine["hardware"] not in scores.run.manifest.hardware:
    say("skfeature was timed on other hardware than this run, so its column is rough.")

# %% [markdown]
# ## Take-away
#
# A method sets the least slope that it can have. Its implementation sets the constant factor, and a wasteful
# one can add to the slope too. Before you give up on a method as too slow, find out which of the two is in
# your way. And do not select only to speed up a model that is quick already.

# %%
say(
    when(ratios.min() > 5, "The program matters as much as the method."),
    f"The same selection takes {ratios.min():,.0f} to {ratios.max():,.0f} times longer in the library that "
    f"the thesis used than in this book's, where the slowest method averages {times['fslib (s)'].max():.2g} "
    "s on a dataset.",
    export="question-1",
)
say(
    when(
        pairwise,
        "For most methods, twice the rows take about twice the time, or less. ReliefF and SPEC compare all "
        f"pairs of rows, and take {2 ** by_slope['relieff']:.1f} and {2 ** by_slope['spec']:.1f} times as "
        "long.",
    ),
    export="question-2",
)
change = scores.table.groupby("exponent")["change"].mean()
say(
    f"The deepest cut keeps {round(100**smallest)} columns of 100, or {round(10**smallest)} of 10.",
    saving,
    f"Over all datasets and classifiers, that cut changes {label(scores.metric)} by "
    f"{change[smallest]:+.1f}% (protocol: {scores.run.protocol.name}).",
    payback,
    export="question-4",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why time in CPU seconds and not by the wall clock?
# 2. Why does leaving out the fits that were stopped make a slope too small?

# %% [markdown] tags=["solution"]
# 1. Wall time includes whatever else the machine was doing.
# 2. Among large tables, only those that happened to be quick remain.

# %% [markdown] tags=["exercise"]
# **By hand.** A method takes 2 s on 1,000 rows and 22 s on 4,000. What is its slope in rows, to two decimals?

# %% tags=["solution"]
slope = np.log(22 / 2) / np.log(4000 / 1000)
print(f"{slope:.2f}")

# %% tags=["check"]
mark("runtime 1", slope)

# %% [markdown] tags=["exercise"]
# **In code.** In `fslib.load_scores("thesis").table`, keep the rows of `lda` at the size `"m^0.7"`. What
# share of their total training time does selection save? The columns are `base_fit_seconds` and
# `fit_seconds`. Why is that not the mean of `fit_saving`?

# %% tags=["solution"]
rows = fslib.load_scores("thesis").table.query("classifier == 'lda' and size == 'm^0.7'")
total_saving = 1 - rows["fit_seconds"].sum() / rows["base_fit_seconds"].sum()
print(f"{total_saving:.0%} of the total, where the mean saving is {rows['fit_saving'].mean():.0f}%.")
print("The large tables take most of the time, and they save the most.")

# %% tags=["check"]
mark("runtime 2", total_saving)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `datasets` to the run's widest dataset alone. How do the savings compare with
# the means above?

# %% tags=["solution"]
widest = scores.datasets["n_features"].idxmax()
print("A fit has a fixed cost, which matters less on a wide table.")
scores.only(dataset=widest).table.pivot_table("fit_saving", "classifier", "exponent").round()
