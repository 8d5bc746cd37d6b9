# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # False discoveries
#
# **You want to publish a list of genes, markers or risk factors. How many of them will be wrong?**
#
# <!-- export: discoveries-answer -->
#
# *Aims:* say which question a list answers, control its errors, and spot a confounder.
# *Prerequisites:* {term}`p-values <p-value>`, and fitting a straight line. *Time:* 75 minutes.

# %% tags=["parameters"]
from fslib.book import Outcomes, OwnDataset, Probability, Seed

fdr: Probability = 0.1  # The false discovery rate to ask for; 0.01, 0.05, 0.1 and 0.2 are recorded
seed: Seed = 0  # Seeds the tables that this page generates
outcomes: Outcomes = ""  # A folder from `fslib simulate`; empty means the recorded one
data: OwnDataset = ""  # A table of your own; empty means the recorded gene table
target: str = ""  # Its column to test against; empty means the last
adjust: list[str] = []  # Its covariates
group: str = ""  # Its column whose rows are not independent, such as a patient
drop: list[str] = []  # Its columns to leave out
transpose: bool = False  # Whether its file has a column for each sample

# %%
import numpy as np
import pandas as pd

from fslib.book import (
    InputError,
    attempt,
    count,
    discoveries,
    download_table,
    mark,
    need,
    plots,
    say,
    show,
    table,
    when,
)

if not data and (target or adjust or group or drop or transpose):
    raise InputError("Those parameters describe a table of your own. Name it too, with -p data FILE.")
plots.use_style()
held = ""

# %% [markdown]
# ## Three questions
#
# "Which columns matter?" can mean three things, and they have different answers.
#
# 1. **Which columns predict?** Any small set will do that loses nothing. The other chapters ask this.
# 2. **Which are associated with the target?** Each column is taken alone.
# 3. **Which matter given all the others?** Each must add something that no other column has.
#
# Here an illness is caused by a gene and by diet. The table also has a *twin*, which measures the same gene
# again, and an *echo*, which the gene drives and which causes nothing.

# %% tags=["lesson"]
import numpy as np
import pandas as pd

rng = np.random.default_rng(seed)
gene, diet, luck, error, rest, noise = rng.normal(size=(6, 400))
X = pd.DataFrame({"gene": gene, "twin": gene + error / 100, "echo": gene + rest})
X = X.assign(diet=diet, noise=noise)
illness = gene + diet + luck

# %% [markdown]
# We put each question to it. `FDRSelector` is this chapter's tool, and `adjust` names what is taken as given.

# %% tags=["lesson"]
import fslib

answers = pd.DataFrame(index=X.columns)
answers["predicts"] = fslib.AutoSelector(model="linear").fit(X, illness).get_support()
answers["associated"] = fslib.FDRSelector(0.01).fit(X, illness).get_support()
answers["given the others"] = [
    fslib.FDRSelector(0.01, adjust=X.columns.drop(name)).fit(X, illness).get_support().any() for name in X
]
answers

# %%
say(
    when(
        list(answers.sum()) == [2, 4, 1] and answers.loc["diet"].all() and answers.loc["echo"].sum() == 1,
        "To predict, either measure of the gene will do. Four columns are associated, the echo among them. "
        "Given the others only diet matters, since the gene and its twin each make the other needless.",
    ),
    "None of the three questions asks for the causes. Finding those takes an experiment, or knowledge that "
    "is not in the table.",
)

# %% [markdown]
# This chapter is mostly about the second question, which a table of a hundred rows can answer.
#
# ## Many tests at once
#
# A column of pure noise has a p-value under 0.05 one time in twenty. Among a thousand columns that is fifty
# false alarms. *Bonferroni's correction* divides 0.05 by the number of tests, so that even one false alarm is
# unlikely. But then many real columns are missed too.
#
# For a list there is a better bargain: let a stated share of it be wrong. That share, averaged over all the
# tables that you might have collected, is the {term}`false discovery rate`. An empty list counts as none
# wrong. The *Benjamini-Hochberg procedure* {cite:p}`benjamini1995` holds it to a chosen rate $\alpha$:
#
# 1. Sort the $m$ p-values.
# 2. Find the **last** place $k$ whose p-value is at most $\alpha k / m$.
# 3. Keep the first $k$ columns.
#
# Why does that work? About $m p$ columns of noise have a p-value under $p$. If $k$ columns do in all, the
# false share is about $m p / k$, and the rule keeps that under $\alpha$.
#
# **By hand,** with eight p-values and $\alpha = 0.1$:

# %% tags=["lesson"]
by_hand = pd.DataFrame({"p": [0.002, 0.03, 0.033, 0.045, 0.09, 0.3, 0.5, 0.8]}, index=range(1, 9))
by_hand["threshold"] = 0.1 * by_hand.index / 8
by_hand["under it"] = by_hand["p"] <= by_hand["threshold"]
by_hand["q"] = (by_hand["p"] * 8 / by_hand.index)[::-1].cummin()
by_hand.round(4)

# %% [markdown]
# The last place under its threshold is the fourth, so four columns are kept. The second stays too, though it
# misses its own threshold. A column's {term}`q-value` is the least rate at which it would be kept.
#
# Now a larger table, in which we know the truth: the first 20 of 1,000 columns are higher in the sick.

# %% tags=["lesson"]
sick = np.arange(100) % 2
is_real = np.arange(1000) < 20
X = rng.normal(size=(100, 1000)) + 0.8 * np.outer(sick, is_real)

selector = fslib.FDRSelector(fdr).fit(X, sick)
p = selector.p_values_
rules = {
    "p under 0.05": p < 0.05,
    "Bonferroni": p < 0.05 / 1000,
    "Benjamini-Hochberg": selector.get_support(),
}
counts = {name: [sum(kept & is_real), sum(kept & ~is_real)] for name, kept in rules.items()}
pd.DataFrame(counts, ["real", "false"]).T

# %%
loose, strict, between = counts.values()
say(
    when(
        loose[1] > loose[0] and between[0] > strict[0] and between[1] < between[0] / 3,
        "The first list is mostly noise. Bonferroni's is clean but short. The third finds more, at the price "
        "of a few errors.",
    ),
    "The rate is an average: one list's false share can be well above or below it.",
)

# %% [markdown]
# ## What is tested
#
# The procedure is only as good as its p-values. For each column, `FDRSelector` tests this *null hypothesis*:
#
# > The column, including whether it is missing, is independent of the target, given the covariates.
#
# A {term}`covariate` is a column that you want taken into account, and not discovered. The test goes so:
#
# 1. Each value becomes its *normal score*: the value that has its rank in a normal sample. Units, skew and
#    outliers then have no say. A category is {term}`one-hot encoded <one-hot encoding>`.
# 2. What the covariates explain is subtracted, from the column and from the target.
# 3. An {term}`F test <F statistic>` asks whether what is left of the two goes together. A second asks that
#    of the column's distance from its middle, which finds a difference in spread. Most of the
#    significance level goes to the first, so little is lost when a plain shift is all there is.
#
# It assumes that rows are independent, or that the `groups` you give are. It assumes that smooth curves
# describe what the covariates do. And Benjamini-Hochberg assumes that the tests are independent, or tend to
# agree, as those of correlated columns usually do. The test is blind to columns that matter only in pairs.
#
# ## The batch trap
#
# A laboratory measures its samples on two days. Most of the sick come on the second, and that day the machine
# reads 300 of the genes a little differently. As before, only the first 20 genes have to do with the illness.
# Before you run this, guess the share of false discoveries.

# %% tags=["lesson"]
day = np.where(rng.random(100) < 0.8, sick, 1 - sick)
drift = np.where(np.arange(1000) >= 700, rng.normal(0, 2, 1000), 0)
genes = pd.DataFrame(rng.normal(size=(100, 1000)) + 1.2 * np.outer(sick, is_real) + np.outer(day, drift))
genes = genes.add_prefix("gene ")

naive = fslib.FDRSelector(fdr).fit(genes, sick)
print(len(naive.order_), "discoveries,", sum(naive.order_ >= 20), "of them false")

# %% [markdown]
# The test made no mistake. Those genes *are* associated with the illness in this table, through the day. The
# day is a {term}`confounder`. More rows would only find more of its markers, and held-out rows would confirm
# them, since they come from the same two days.
#
# The way out is to compare the sick with the healthy *within* each day. Put the day in the table, and name
# it:

# %% tags=["lesson"]
adjusted = fslib.FDRSelector(fdr, adjust=["day"]).fit(genes.assign(day=day), sick)
print(len(adjusted.order_), "discoveries,", sum(adjusted.order_ >= 20), "of them false")

# %% [markdown]
# {numref}`fig-batch` shows each gene's evidence, before and after.

# %% tags=["lesson"]
import seaborn as sns

kind = np.select([is_real, drift != 0], ["real", "moved by the day"], "noise")
kinds = ["noise", "moved by the day", "real"]
before = pd.Series(naive.scores_, name="−log₁₀ p, ignoring the day")
after = pd.Series(adjusted.scores_[:1000], name="−log₁₀ p, given the day")
axes = sns.scatterplot(x=before, y=after, hue=kind, style=kind, hue_order=kinds, style_order=kinds)

# %% tags=["site"]
show(
    axes.figure,
    "A point is a gene, and further from zero is stronger evidence. Left to right, the day's markers look as "
    "good as the real genes. Bottom to top, they are noise.",
    "Each gene's evidence without the day, against its evidence given the day.",
    name="batch",
)

# %%
wrong = [np.sum(fitted.order_ >= 20) / max(len(fitted.order_), 1) for fitted in (naive, adjusted)]
trap = when(
    wrong[0] > 0.75 and wrong[1] < 0.25,
    f"In our example, {wrong[0]:.0%} of the list was false until we adjusted for the batch, and "
    f"{wrong[1]:.0%} after.",
)
say(
    trap,
    "Adjusting costs some evidence, since only the samples that came on the unusual day tell the two apart.",
)

# %% [markdown]
# If *all* the sick had come on the second day, nothing could tell them apart:

# %% tags=["lesson"]
import textwrap

try:
    fslib.FDRSelector(fdr, adjust=["day"]).fit(genes.assign(day=sick), sick)
except ValueError as refusal:
    print(textwrap.fill(str(refusal), 36))

# %% [markdown]
# So mix the classes within each batch when you plan a study. Adjust for what came before the target, such as
# age, site and batch. Do not adjust for its consequences, which can create an association from none. And
# nothing here can adjust for a confounder that was not recorded.
#
# ## Does it hold?
#
# A promise about an average can be checked by making many tables. {numref}`table-simulated` lists our kinds.

# %%
table(
    discoveries.designs(),
    "The designs. Unless it says otherwise, a table has 100 rows, two classes, and 1,000 columns of which 20 "
    "are real.",
    name="simulated",
)

# %% [markdown]
# The rival is the usual *linear test*, a t test of each column's slope, also with Benjamini-Hochberg. It gets
# the covariate as a straight line, and a patient's visits as their mean. {term}`Power` is the share of the
# real columns that are found.

# %% tags=["lesson"]
from fslib.book import discoveries

tables = discoveries.load_outcomes(outcomes).query("rate == @fdr")  # a row for each table and method
ours = tables.query("method == 'fdr'").groupby("design")
rates = ours["false share"].agg(["size", "mean", "sem"])
rates["holds"] = rates["mean"] <= fdr + 2 * rates["sem"]
rates.round(3)

# %% [markdown]
# The column *sem* is the standard error of that mean. {numref}`fig-evidence` adds the rival, and the power.

# %%
with attempt("A comparison with the linear test"):
    need(len(tables), f"nothing was recorded at a rate of {fdr:g}")
    need({"fdr", "linear"} <= set(tables["method"]), "the outcomes lack one of the two")
    pair = tables.query("method in ['fdr', 'linear']")
    show(
        plots.false_discoveries(pair, fdr),
        "Means over the tables of each design, with bars of two standard errors. Left of the line, the "
        "promise is kept.",
        "For each design, the false discovery rate and the power of FDRSelector and of a linear test.",
        name="evidence",
    )
    download_table(tables, "the outcome of each table and method.", name="discovery-outcomes")
    power = pair.pivot_table("power", "design", "method")
    linear_rate = pair.query("method == 'linear'").groupby("design")["false share"].mean()
    need(len(rates) == len(discoveries.designs()), "it describes all the designs")
    share = (power["fdr"] / power["linear"])[discoveries.LINEAR]
    held = when(
        rates["holds"].all(),
        f"In {rates['size'].sum():,} simulated tables of {len(rates)} kinds, FDRSelector kept to a stated "
        f"rate of {fdr:.0%} in every kind, within two standard errors. Its highest was "
        f"{rates['mean'].max():.1%}.",
        f"FDRSelector kept to the stated rate in {rates['holds'].sum()} of {len(rates)} simulated designs.",
    )
    say(
        held,
        f"Where a linear test is right, it has {share.min():.0%} to {share.max():.0%} of that test's power.",
        when(share.min() >= 0.9, "That meets our aim of 90%."),
        when(
            (power.loc[["skewed", "spread"], "fdr"] > 10 * power.loc[["skewed", "spread"], "linear"]).all(),
            f"It finds {power.loc['skewed', 'fdr']:.0%} of the skewed signals and "
            f"{power.loc['spread', 'fdr']:.0%} of the differences in spread, which the linear test all but "
            "misses.",
        ),
        when(
            (linear_rate[["age", "mutations"]] > 2 * fdr).all(),
            "The linear test finds more with age and with mutations, but there it breaks its promise: its "
            f"false discovery rates are {linear_rate['age']:.0%} and {linear_rate['mutations']:.0%}.",
        ),
    )

# %% [markdown]
# ## Stability selection and knockoffs
#
# Two other methods promise an error rate, and both ask a model, so both can see columns work together.
#
# **Stability selection** {cite:p}`meinshausen2010` runs a selector on many random halves of the rows, and
# keeps the columns that it picks in most. It promises a bound on the expected *number* of false picks, if
# the noise columns are all alike and the selector is no worse than guessing. The package ipss
# {cite:p}`melikechi2025` makes q-values from a tighter bound. By default its selector is boosting.
#
# **Knockoffs** {cite:p}`candes2018` answer the third question. Each column gets a fake twin, which goes with
# the other columns just as it does, and is made without looking at the target. A lasso then weighs both. A
# needless column beats its twin as often as it loses, so the number that lose badly estimates how many win by
# luck. That controls the false discovery rate, if you know the columns' joint distribution. The package
# hidimstat takes it to be normal, and estimates it. At a rate of 0.1, its list is empty or has ten or more.
#
# Both are slow, so they met only the first few tables of each design. {numref}`table-promises` compares all
# three on those. Each ran at its defaults, with any covariate as one more column. Neither rival takes groups.

# %% tags=["lesson"]
met = tables.merge(tables.query("method == 'ipss'")[["design", "table"]]).query("method != 'linear'")
met.groupby("method")[["false share", "power", "seconds"]].mean().round(2)

# %%
with attempt("A comparison with those two"):
    need({"fdr", "ipss", "knockoffs"} <= set(met["method"]), "the outcomes lack one of them at this rate")
    means = met.pivot_table(["false share", "power"], "design", "method")
    false = means["false share"]
    power = means["power"].dropna(how="all")
    table(
        discoveries.side_by_side(met),
        "The share of the associated columns found, and in brackets the false discovery rate, over "
        f"{count(met['table'].nunique(), 'table')} of each design. So few leave each rate rough. Knockoffs "
        "were too slow for the wide design.",
        name="promises",
        data=means.set_axis(map(", ".join, means.columns), axis=1),
    )
    need(len(means) == len(discoveries.designs()), "it describes all the designs")
    overall = met.groupby("method")["false share"].agg(["mean", "sem"])
    in_blocks = (
        met.query("design == 'blocks'").groupby("method")[["selected", "causes_found", "causes"]].mean()
    )
    seconds = met.query("design == 'wide'").groupby("method")["seconds"].mean()
    say(
        when(
            (power["fdr"] > power.drop(columns="fdr").max(axis=1)).all(),
            "FDRSelector found the most of those in every design, as its question is the easier one.",
        ),
        f"Over all the designs, the false discovery rate was {overall.loc['ipss', 'mean']:.0%} for stability "
        f"selection, and {overall.loc['knockoffs', 'mean']:.0%} for knockoffs, with standard errors of up to "
        f"{100 * overall['sem'].max():.0f} points.",
        when(
            set(false["knockoffs"].nlargest(3).index) == {"batch", "mutations", "visits"},
            "Knockoffs did worst with the batch, the mutations and the visits, where the rows are not "
            "independent draws from one normal distribution.",
        ),
    )
    ours_in_blocks, stable, knocked = (in_blocks.loc[method] for method in ("fdr", "ipss", "knockoffs"))
    say(
        when(
            max(stable["selected"], knocked["selected"]) < 0.7 * ours_in_blocks["selected"]
            and min(stable["causes_found"], knocked["causes_found"]) > 0.8 * stable["causes"],
            "The blocks show what the rivals are for. Every column in a cause's block is associated, and "
            "only the cause matters given the others.",
        ),
        f"Of the {stable['causes']:.0f} causes, stability selection has {stable['causes_found']:.0f} in a "
        f"list of {stable['selected']:.0f}, and knockoffs {knocked['causes_found']:.0f} in "
        f"{knocked['selected']:.0f}. FDRSelector has {ours_in_blocks['causes_found']:.0f} in "
        f"{ours_in_blocks['selected']:.0f}.",
    )
    say(
        f"At 100 rows by 5,000 columns, FDRSelector takes {seconds['fdr']:.2g} s of CPU time, and ipss "
        f"{seconds['ipss']:.2g} s in the same run.",
        when(seconds["fdr"] < seconds["ipss"] / 10, "That meets our aim of a tenth."),
    )

# %% [markdown]
# ## A real gene table
#
# Prostate-GE has the activity of thousands of genes, in samples of tumours and of normal tissue. From a file,
# one command gives the list, and reads back what it assumed:
#
# ```bash
# fslib select prostate-ge.csv.gz --target class --fdr 0.1 > genes.csv
# ```
#
# Add `--adjust batch,age` for covariates, `--group patient` for repeated samples, and `--transpose` if each
# gene is a row. The book holds no dataset, so it reads the recorded result of that test. Set the parameter
# `data` to test a table of your own.

# %% tags=["lesson"]
if not data:
    tests = discoveries.recorded_halves()
else:
    yours = fslib.load_table(data, target=target or None, group=group or None, drop=drop, transpose=transpose)
    tests = discoveries.tested_on_halves(yours, adjust)
listed = tests.query("q <= @fdr")
print(f"{len(listed):,} of {len(tests):,} columns, in {listed['cluster'].nunique():,} clusters")

# %% [markdown]
# Genes that rise and fall together are one finding, and not many. So each discovery joins the *cluster* of a
# better one with which its squared correlation is 0.5 or more. Those are in `clusters_`.
#
# Would another set of patients give the same list? We split the rows into two halves, test each, and repeat
# that ten times. {numref}`table-genes` has the best column of the best clusters.

# %% tags=["lesson"]
in_half = tests.filter(like="half") <= fdr
first, second = in_half.iloc[:, ::2].to_numpy(), in_half.iloc[:, 1::2].to_numpy()
again = 2 * (first & second).sum() / max(first.sum() + second.sum(), 1)
print(f"a half's list has {in_half.sum().min():,} to {in_half.sum().max():,} columns")
print(f"{again:.0%} of it is in the other half's list")

# %%
with attempt("A list"):
    need(len(listed), "no column is a discovery, which is a valid answer")
    report = listed[["q", "cluster"]].assign(halves=in_half.mean(axis=1))
    report["columns in its cluster"] = report.groupby("cluster")["q"].transform("size")
    leaders = report.drop_duplicates("cluster").drop(columns="cluster")
    table(
        leaders.head(8),
        f"The first findings in {tests.attrs['name']}, from {tests.attrs['rows']:,} rows. “Halves” is the "
        "share of halves that find the column too.",
        ".0%",
        {"q": ".1g"},
        name="genes",
    )
    firm = report.query("halves == 1")
    download_table(report, "the whole list.", name="gene-list")
    top, bottom = report["halves"].head(20).mean(), report["halves"].tail(len(report) // 4 + 1).mean()
    say(
        when(
            again < 0.75 and top > 0.9 and bottom < 0.5 and in_half.sum().max() > 2 * in_half.sum().min(),
            f"The top of the list is firm, and its end is not. A half finds {top:.0%} of the first twenty "
            f"columns again, and {bottom:.0%} of the last quarter. That does not make those false: half the "
            "rows have less power. But a second study of the same size will not give the same list, nor one "
            "of the same length. A length that swings so far suggests that many columns move together, as "
            "an unrecorded batch would make them.",
        ),
        f"The lists of all the halves have {count(len(firm), 'column')} in common, in "
        f"{count(firm['cluster'].nunique(), 'cluster')}. Put those forward, with the rest as a supplement.",
    )
if not data:
    say(
        "What can be defended here is that these genes differ between the two sets of samples. Our copy has "
        "no column for the batch or the patient, so we cannot rule out the trap above, and a paper would "
        "have to. It numbers its genes, and does not name them."
    )

# %% [markdown]
# ## Take-away
#
# Say which question your list answers, at what rate, and given which covariates. Report clusters, and how the
# list changes with the rows. An empty list is an answer.

# %%
say(
    "On average, the share that you allow, if you test for it. One list can be better or worse.",
    held,
    "A discovery shows association, and not cause, and only given the confounders that you name.",
    trap,
    export="discoveries-answer",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. A gene has a q-value of 0.09. Is the chance that it is false 9%?
# 2. A list was found in one half of the rows, and confirmed in the other. Can it still be a batch's markers?
# 3. Thirty patients each gave ten samples. What goes wrong without `groups`?

# %% [markdown] tags=["solution"]
# 1. No. About 9% of the list down to that gene is false. The gene is the weakest of those, so its own chance
#    is higher.
# 2. Yes. Both halves have the same batches, so both have the same confounding.
# 3. The test takes 300 rows for 300 pieces of evidence, where there may be only 30. Its p-values are then
#    far too small.

# %% [markdown] tags=["exercise"]
# **By hand.** Five p-values are 0.03, 0.035, 0.07, 0.075 and 0.6. How many does Benjamini-Hochberg keep, at a
# rate of 0.1?

# %% tags=["solution"]
n_kept = 4  # the thresholds are 0.02, 0.04, 0.06, 0.08 and 0.1, and the fourth is the last that is met
print(n_kept)

# %% tags=["check"]
mark("false-discoveries 1", n_kept)

# %% [markdown] tags=["exercise"]
# **In code.** In the table below, age raises the risk and many of the markers. One marker has a link to the
# risk beyond age. Which? Give its name.

# %% tags=["lesson"]
clinic, risk = discoveries.clinic()
clinic.shape

# %% tags=["solution"]
given_age = fslib.FDRSelector(0.01, adjust=["age"]).fit(clinic, risk)
marker = clinic.columns[given_age.order_[0]]
print(f"{marker}; without adjusting, {len(fslib.FDRSelector(0.01).fit(clinic, risk).order_)} are found")

# %% tags=["check"]
mark("false-discoveries 2", marker)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `fdr` to 0.01. What happens to the power, and to the gene list? Does the lower
# rate get you out of the batch trap?

# %% [markdown] tags=["solution"]
# The power falls, and the list loses its end. The trap stays: the day's markers are truly associated, and
# many have tiny p-values.
