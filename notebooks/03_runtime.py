# %% [markdown]
# # What selection costs
#
# **What decides a method's runtime, how does it scale, and does faster training repay it?** These are the
# thesis's questions 1, 2 and 4.
#
# <!-- export: question-1 -->
#
# <!-- export: question-2 -->
#
# <!-- export: question-4 -->
#
# *Aims:* read an exponent off a log-log plot, and separate a method's cost from its implementation's.
# *Prerequisites:* [the methods](theory.ipynb), and big-O notation. *Time:* 45 minutes.

# %% tags=["parameters"]
from fslib.chapter.options import Classifier, Dataset, Datasets, Method, Probability, RunName, Settings

run: RunName = "thesis"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
methods: list[Method] = []  # Only these methods; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
settings: Settings = []  # Changes to the protocol, such as bins or folds; these repeat the experiment
alpha: Probability = 0.05  # One less the coverage of intervals
example: Dataset = "digits"  # The dataset on which anchor rows are tried

# %%
import numpy as np
import pandas as pd

import fslib
from fslib.analysis import runtime
from fslib.analysis.figures import ACCENT, INK, by_size, look, panels, shared_legend
from fslib.analysis.names import count, label, literal, series
from fslib.chapter import examples
from fslib.chapter.display import attempt, check, say, show, table
from fslib.chapter.runs import at_powers, describe, open_scores
from fslib.data.published import published
from fslib.models.registry import COMPILED

scores = at_powers(open_scores(run, datasets, methods, classifiers, settings)).without_random()
smallest, largest = scores.exponents[0], scores.exponents[-1]
ours = runtime.run_timings(scores, smallest)
recorded, machine = runtime.recorded_timings()
skfeature = recorded.query("library == 'skfeature' and series == 'datasets'")
printed = published("runtime").set_index("method")
say(
    describe(scores),
    f"Times are CPU seconds on one thread of {series(scores.run.manifest.hardware)}.",
    "The compiled MLP made some of them, so those say nothing of the thesis's training times, which were "
    "scikit-learn's." * (COMPILED in scores.engines),
)

# %% [markdown]
# ## Two implementations
#
# [The thesis](bibliography.md) timed scikit-feature, or *skfeature*: clear teaching code in plain Python. Its
# claims about time are claims about that library. The run on this page used fslib, which computes the same
# things in compiled loops. So we keep the two apart. skfeature's times come from a separate, recorded
# benchmark, which the parameters above do not change.

# %%
say(
    f"That benchmark ran on {machine['hardware']}. It timed one training fold of each of the study's "
    "datasets at exponent",
    f"0.5, and stopped skfeature after {machine['cap']:g} s. Once a method had been stopped, datasets with "
    "at least as",
    "many rows and columns were counted as over the cap without being tried.",
)
figure, axes = panels(1, 2, 3.1, sharex=True)
for ax, (title, rows) in zip(
    axes, {"fslib, this run": ours, "skfeature, recorded": skfeature}.items(), strict=True
):
    names = [
        method for method in dict.fromkeys([*printed.index, *scores.methods]) if method in set(rows["method"])
    ]
    for at, method in enumerate(names):
        seconds = rows.loc[rows["method"] == method, "seconds"]
        ax.plot(seconds, at + np.linspace(-0.25, 0.25, len(seconds)), linestyle="", alpha=0.7, **look(method))
    ax.set_yticks(range(len(names)), [literal(label(method)) for method in names])
    ax.set(title=title, xscale="log", xlabel="CPU seconds for one selection", ylim=(len(names) - 0.5, -0.5))
axes[1].axvline(machine["cap"], color="black", linestyle=":")
show(
    figure,
    "Selection time, with a mark for each dataset. Marks on the dotted line are lower bounds.",
    "Strip plots of selection time by method, for fslib and for skfeature, on one log scale.",
)
theirs = skfeature.groupby("method")
times = pd.DataFrame(
    {
        "fslib mean (s)": ours.groupby("method")["seconds"].mean(),
        "skfeature mean, at least (s)": theirs["seconds"].mean(),
        "datasets over the cap": theirs["finished"].agg(lambda done: f"{(~done).sum()} of {len(done)}"),
        "published mean (s)": printed["mean_seconds"],
    }
)
table(
    times.loc[scores.methods].rename_axis("method"),
    "Mean selection time. The published means are wall time on the author's laptop.",
    ".3g",
)
capped = series(name for name in printed.index if not theirs["finished"].all()[name])
say(
    f"By mean rank over datasets, slowest first, fslib has {series(runtime.slowest_first(ours).index)}.",
    f"In skfeature {capped} hit the cap, so their means are lower bounds, which cannot be put in order.",
)

# %% [markdown]
# ## Theory against measurement
#
# Table 5.1 of the thesis counts each method's operations, for $n$ rows, $m$ features, $c$ classes, $k$ picks
# and $t = \min(n, m)$. If a count is right, time is proportional to it: a straight line of slope 1 on log-log
# axes.

# %%
figure, axes = panels(2, 4, 2.3, sharey=True)
for ax, method in zip(axes, printed.index, strict=True):
    for library, rows, style in (
        ("skfeature", skfeature, {"color": ACCENT, "marker": "x"}),
        ("fslib", ours, {"color": INK, "marker": "."}),
    ):
        done = rows[(rows["method"] == method) & rows["finished"]]
        ax.plot(runtime.operations(done), done["seconds"], linestyle="", markersize=4, label=library, **style)
    ax.set(title=label(method), xscale="log", yscale="log")
    ax.tick_params(axis="x", which="minor", labelbottom=False)
figure.supxlabel("operations, by Table 5.1", fontsize="medium")
figure.supylabel("CPU seconds", fontsize="medium")
shared_legend(figure)
show(
    figure,
    "Measured time against the theoretical count, on datasets that finished (thesis Figures 5.2 and A.1). "
    "Scatter means that the count misses something.",
    "Eight log-log scatter plots of seconds against operations.",
)


def exponents(rows, factors):
    fits = runtime.power_laws(rows, factors, alpha)
    fits["text"] = [f"{fit.exponent:.2f} ({fit.low:.2f} to {fit.high:.2f})" for fit in fits.itertuples()]
    by_method = fits.pivot(index="method", columns="factor", values="text")[factors]
    return by_method.join(fits.groupby("method")["r2"].first().rename("R²"))


for library, rows in ("skfeature", skfeature), ("fslib", ours):
    with attempt(f"A fit of {library}'s times"):
        fitted = exponents(rows, ["operations"]).rename(columns={"R²": "its R²"})
        fitted = fitted.join(exponents(rows, ["n", "m"]).rename(columns={"R²": "their R²"}))
        fitted = fitted.rename(columns={"operations": "slope", "n": "exponent of n", "m": "exponent of m"})
        fitted.insert(0, "Table 5.1", printed["complexity"])
        table(
            fitted,
            f"{library}: log time fitted on the log count, and on log n and log m. Intervals cover "
            f"{1 - alpha:.0%}.",
        )

# %% [markdown]
# Table 5.1 has no $n$ for Gini, CMIM, JMI or mRMR, although each must read every row. Where the exponent of
# $n$ is clearly above zero, that omission shows. A small table costs fslib little more than checking its
# input, which flattens its slopes. The next experiment avoids that.
#
# ## Scaling
#
# The recorded benchmark also grows a generated table to 10,000 rows by 1,000 columns, one side at a time.

# %%
figure, axes = panels(2, 2, 2.7, sharey=True, sharex="col")
growth = {}
for ax, ((library, side), rows) in zip(
    axes, recorded.query("series != 'datasets'").groupby(["library", "series"]), strict=True
):
    size = "n" if side == "rows" else "m"
    for method, each in rows[rows["finished"]].groupby("method", sort=False):
        ax.plot(each[size], each["seconds"], **look(method))
    fixed = "1,000 columns" if side == "rows" else "10,000 rows"
    ax.set(title=f"{library}, {fixed}", xscale="log", yscale="log", xlabel=side, ylabel="CPU seconds")
    if library == "skfeature":
        ax.axhline(machine["cap"], color="black", linestyle=":")
    growth[library, side] = rows[rows["finished"]].groupby("method").tail(4), size
shared_legend(figure)
show(
    figure,
    "Time against columns and against rows, for √m picks (thesis Figure E.1). A skfeature line ends where "
    "it passes the dotted cap; a missing line never came under it.",
    "Four log-log plots of selection time for two libraries.",
)
slopes = pd.DataFrame(
    {f"{library}, {side}": exponents(rows, [size])[size] for (library, side), (rows, size) in growth.items()}
)
table(
    slopes.reindex(printed.index),
    "Exponents over the last four sizes that finished, where there were three or more.",
)

# %% [markdown]
# An exponent of 1 means that twice the size takes twice the time. The greedy methods' exponent in columns is
# above 1 here, because the number of picks grows too. RFS iterates until it settles, so its time also
# depends on how hard the problem is.
#
# ## Linear time, from anchor rows
#
# ReliefF, SPEC and the Laplacian score compare every row with every other, so twice the rows take four times
# as long. The thesis asks for methods whose time is linear. All three scores are averages over rows, and an
# average can be estimated from a sample. With `n_anchors`, only that many random rows, the *anchors*, are
# compared with all the others. Twice the rows then take twice as long. The price is a noisier ranking:

# %% tags=["lesson"]
data = fslib.load_table(example)
X, y = pd.DataFrame(data.X).fillna(0), data.y

exact = fslib.ReliefF(n_features_to_select=10, task=data.task).fit(X, y)
sampled = fslib.ReliefF(n_features_to_select=10, task=data.task, n_anchors=100).fit(X, y)
print(len(set(exact.order_) & set(sampled.order_)), "of", len(exact.order_), "picks are the same")

# %% [markdown]
# One draw may be lucky, so we repeat it for each method and each number of anchors.

# %%
with attempt("That comparison"):
    draws = examples.anchor_agreement(data)
    figure, axes = panels(1, 2, 3.0, sharex=True)
    measures = {"overlap": "best quarter of columns found (%)", "correlation": "rank correlation"}
    for ax, (measure, title) in zip(axes, measures.items(), strict=True):
        for method, rows in draws.groupby("method", sort=False):
            spread = rows.groupby("anchors")[measure].agg(["mean", "min", "max"])
            ax.plot(spread["mean"], **look(method))
            ax.fill_between(
                spread.index, spread["min"], spread["max"], color=look(method)["color"], alpha=0.15
            )
        ax.set(xscale="log", xlabel="anchor rows", ylabel=title)
        ax.set_xticks(draws["anchors"].unique(), draws["anchors"].unique())
        ax.minorticks_off()
    shared_legend(figure)
    show(
        figure,
        f"Agreement with the exact ranking on {data.name} ({count(len(y), 'row')}). Lines are means of "
        f"{draws['seed'].nunique()} draws, and bands run from the worst to the best.",
        "Two plots of agreement against the number of anchors, with a line for each method.",
    )
    found = draws.groupby(["anchors", "method"], sort=False)["overlap"].mean()
    fewest, most = draws["anchors"].agg(["min", "max"])
    say(
        f"With {fewest} anchors, {label(found[fewest].idxmin())} agrees least: it finds "
        f"{found[fewest].min():.0f}% of its exact best quarter. With {most}, each method finds "
        f"{found[most].min():.0f}% or more."
    )

# %% [markdown]
# As in any poll, the error depends on the size of the sample, and hardly on the size of the table. Columns
# whose exact scores are close swap places first, and those are the swaps that matter least.
#
# ## What training saves
#
# The saving is the share of the baseline's time that a classifier no longer needs.

# %%
show(
    by_size(scores, "fit_saving", "training time saved (%)", split_tasks=False),
    "Training time saved, as a mean over datasets (thesis Figures 5.3 and C.1). Below zero, training got "
    "slower.",
    "Training time saved against subset size, with a line for each method and a panel for each classifier.",
)
savings = {
    name: scores.table.pivot_table(column, "classifier", "exponent").loc[scores.classifiers]
    for name, column in {"training": "fit_saving", "prediction": "predict_saving"}.items()
}
for name, saved in savings.items():
    table(saved.add_prefix("e = "), f"Mean {name} time saved, in percent.", ".0f")
at_smallest = savings["training"][smallest]
say(
    f"At exponent {smallest}, training saves "
    f"{series(f'{value:.0f}% for {label(name)}' for name, value in at_smallest.items())}."
)

# %% [markdown]
# KNN's times need care. scikit-learn builds a search tree for up to 15 columns, and above that merely
# stores the rows. So dropping columns can make KNN *slower* to train. An MLP trains until its loss settles,
# and fewer columns may need more passes.
#
# ## Accuracy against time

# %%
means = scores.table.groupby(["classifier", "method", "exponent"])[["fit_saving", "change"]].mean()
figure, axes = panels(1, len(scores.classifiers), 3.1, sharey=True)
for ax, classifier in zip(axes, scores.classifiers, strict=True):
    for method in scores.methods:
        path = means.loc[classifier, method]
        ax.plot(path["fit_saving"], path["change"], **look(method, markevery=[0]))
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_title(literal(label(classifier)))
axes[0].set_ylabel(f"change in {label(scores.metric)} (%)")
figure.supxlabel("training time saved (%)", fontsize="medium")
shared_legend(figure)
show(
    figure,
    f"Each line runs through the sizes, with its marker at the smallest, exponent {smallest}. Up and to "
    "the right is better.",
    "Change in score against training time saved, for each classifier and method.",
)

# %% [markdown]
# ## Does selection pay for itself?
#
# It pays if selecting once takes less time than it saves in one training. That is a strict test, since one
# selection can serve many fits.

# %%
shares = {}
for library, rows, exponent in ("fslib", ours, smallest), ("skfeature", skfeature, 0.5):
    with attempt(f"The comparison for {library}"):
        cases = runtime.payback(scores, rows, exponent)
        shares[library] = cases["pays"].mean()
        share = 100 * cases.pivot_table("pays", "method", "classifier").reindex(scores.methods).dropna()
        table(
            share[scores.classifiers],
            f"{library}: the percentage of datasets on which it pays, at exponent {exponent}.",
            ".0f",
        )
        if cases["unknown"].any():
            say(
                f"In {count(cases['unknown'].sum(), 'case')} both the selection and the saving passed the "
                "cap. They count as not paying."
            )
if machine["hardware"] not in scores.run.manifest.hardware:
    say("skfeature was timed on other hardware than this run, so its comparison is rough.")

# %% [markdown]
# ## Take-away
#
# An exponent belongs to a method, and a constant factor to its implementation. Before you give up on a method
# as too slow, find out which of the two is in your way.

# %%
both = (
    recorded.query("series == 'datasets' and finished")
    .pivot(index=["method", "dataset"], columns="library", values="seconds")
    .dropna()
)
ratios = (both["skfeature"] / both["fslib"]).groupby("method").median()
say(
    "The table's shape matters, and so does the implementation. In skfeature, "
    f"{series(theirs['finished'].mean().nsmallest(2).index)} most often run past {machine['cap']:g} s.",
    f"On the datasets that it finished, fslib is a median of {ratios.min():,.0f} "
    f"({label(ratios.idxmin())}) to {ratios.max():,.0f}",
    f"({label(ratios.idxmax())}) times faster. In this run the slowest on average is "
    f"{label(times['fslib mean (s)'].idxmax())},",
    f"at {times['fslib mean (s)'].max():.2g} s.",
    export="question-1",
)
in_rows = runtime.power_laws(growth["fslib", "rows"][0], ["n"]).set_index("method")["exponent"]
full = recorded.query("series == 'rows' and n == 10000").set_index(["library", "method"])
say(
    f"In rows, {series(in_rows.index[in_rows > 1.5], 'no methods')} scale with an exponent above 1.5, and "
    "the rest below it.",
    f"At 10,000 × 1,000, fslib takes from {full.loc['fslib', 'seconds'].min():.2g} to "
    f"{full.loc['fslib', 'seconds'].max():.2g} s.",
    f"skfeature finishes {full.loc['skfeature', 'finished'].sum()} of the {len(printed)} methods within "
    f"{machine['cap']:g} s.",
    export="question-2",
)
by_exponent = scores.table.groupby("exponent")["change"].mean()
say(
    f"At exponent {smallest} the mean change in {label(scores.metric)} is {by_exponent[smallest]:+.1f}%, "
    "and the largest saving in",
    f"training time is {label(at_smallest.idxmax())}'s, {at_smallest.max():.0f}%. At {largest} the change "
    f"is {by_exponent[largest]:+.1f}%.",
    "One training repays the selection in "
    f"{series(f'{share:.0%} of cases with {library}' for library, share in shares.items())}.",
    export="question-4",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why time in CPU seconds and not by the wall clock?
# 2. Why does leaving out the fits that hit the cap bias a fitted exponent downward?

# %% [markdown] tags=["solution"]
# 1. Wall time includes whatever else the machine was doing.
# 2. Among large tables, only those that happened to be quick remain.

# %% [markdown] tags=["exercise"]
# **By hand.** A method takes 2 s on 1,000 rows and 32 s on 4,000. What is its exponent in rows?

# %% tags=["solution"]
slope = np.log(32 / 2) / np.log(4000 / 1000)
print(slope)

# %% tags=["check"]
check(slope, np.polyfit(np.log([1000, 4000]), np.log([2, 32]), 1)[0])

# %% [markdown] tags=["exercise"]
# **In code.** Use `scores.table` to find the classifier that saves the most *seconds* of training on average.
# The columns are `base_fit_seconds` and `fit_seconds`. Is it the one that saves the largest share?

# %% tags=["solution"]
seconds_saved = scores.table.eval("base_fit_seconds - fit_seconds").groupby(scores.table["classifier"]).mean()
saves_most = seconds_saved.idxmax()
say(
    f"In seconds it is {label(saves_most)}. By share it is "
    f"{label(savings['training'].mean(axis=1).idxmax())}."
)

# %% tags=["check"]
check(
    saves_most,
    scores.table.groupby("classifier")[["base_fit_seconds", "fit_seconds"]].mean().dot([1, -1]).idxmax(),
)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `datasets` to the run's widest dataset alone. How do the savings compare with
# the means above?

# %% tags=["solution"]
widest = scores.datasets["n_features"].idxmax()
saved = scores.only(dataset=widest).table.pivot_table("fit_saving", "classifier", "exponent")
table(
    saved.add_prefix("e = "),
    f"Training time saved on dataset {widest}, in percent. A fit has a fixed cost, which matters less here.",
    ".0f",
)
