# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The multiclass loss
#
# **Dropping columns seems to cost most when there are many classes. Could a better method avoid that?**
#
# <!-- export: multiclass-answer -->
#
# *Aims:* tell a poor choice of columns from too few of them, and learn how `auto` chooses.
# *Prerequisites:* [Selection today](selection-today.ipynb), and fitting a straight line. *Time:* 60 minutes.

# %% tags=["parameters"]
from fslib.book import Count, Positive, Probability, RunName, Seed

run: RunName = "modern"  # The run with wide tables
exhaustive_run: RunName = "exhaustive"  # The run with exhaustive search
parts_run: RunName = "parts"  # The run of auto with each part taken out
margin: Positive = 2.0  # A size is enough if it loses no more than this many points
alpha: Probability = 0.05  # The significance level
repeats: Count = 5  # Generated tables of each kind
seed: Seed = 0  # Seeds the generated data

# %%
import numpy as np
import pandas as pd
from scipy.stats import spearmanr

import fslib
from fslib.book import (
    at_equal_sizes,
    attempt,
    causes,
    count,
    download_scores,
    download_table,
    enough_columns,
    label,
    leaderboards,
    mark,
    need,
    open_benchmark,
    p_text,
    plots,
    say,
    series,
    show,
    table,
    under,
    unseen,
    when,
)

scores = open_benchmark(run)
exhaustive = leaderboards.EXHAUSTIVE
reduced_forms = list(leaderboards.REDUCED)
avoidable = ""
by_classes = ""

# %% [markdown]
# The thesis {cite:p}`njoku2021` found that selection costs accuracy on {term}`multiclass` tasks, and
# [the audit](audit.ipynb#do-binary-tasks-gain-and-multiclass-tasks-lose) tests that. It ends by asking for a
# method without this loss. There are two suspects. The methods may choose badly, or there may be no good
# choice, because the table needs more columns than it is allowed.
#
# ## More classes, more questions
#
# One pixel can tell a handwritten 0 from a 1: is there ink in the middle? It says little about 3 against 8.
# Here the same method picks 5 of 64 pixels, to tell apart more and more digits.

# %% tags=["lesson"]
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import fslib

lda = LinearDiscriminantAnalysis()
for classes in 2, 5, 10:
    X, y = load_digits(n_class=classes, return_X_y=True)
    five = cross_val_score(make_pipeline(fslib.JMI(5, robust=True), lda), X, y).mean()
    print(f"{classes:2} digits: {five:.0%} with 5 pixels, {cross_val_score(lda, X, y).mean():.0%} with all")

# %% [markdown]
# Two classes need one boundary. Ten classes make 45 pairs, and each pair has to differ in some column that
# was kept. So a loss here need not be the method's fault. To find out, we need the best choice that there is.
#
# ## Trying every subset
#
# On a table of a dozen columns we can try every subset. We score each by {term}`cross-validation` on the
# training rows, with the very model that will use it: [LDA](theory.ipynb#the-four-classifiers), a linear
# classifier. Then we test the winner on rows that played no part. This is *exhaustive search*. It overlooks
# no subset, so it goes wrong only where the training rows mislead it. That makes it our best guess at what
# any selector could do, though no strict limit.
#
# We ran it beside quicker methods, at the thesis's sizes. The tables are the thesis's smallest, which `auto`
# was designed on, and those of [our validation](guidelines.ipynb), which it was not. These are the
# {term}`points` that each method gains over all columns, where there are more than two classes:

# %% tags=["lesson"]
import pandas as pd

from fslib.book import label

searched = fslib.load_scores(exhaustive_run)
rows = searched.table.query("task == 'multiclass'")
gains = searched.by_family(rows.pivot_table("difference", "dataset", "method")).rename(columns=label)
pd.DataFrame({"mean": gains.mean(), "median": gains.median()}).sort_values("mean", ascending=False).round(1)

# %% [markdown]
# {numref}`fig-exhaustive` shows the tables behind those means.

# %%
download_scores("multiclass-loss-exhaustive-scores", searched, "these scores")
with attempt("A comparison with exhaustive search"):
    need({exhaustive, "jmi", "auto"} <= set(searched.methods), "the run lacks that search, JMI or auto")
    many = at_equal_sizes(searched.only(task="multiclass"), alpha)
    show(
        plots.standings(many),
        f"The {count(len(many.scores.datasets), 'multiclass table')} of up to "
        f"{many.scores.datasets['n_features'].max()} columns. A dot is a table, or a family of related ones, "
        f"and the bar is the interval of their mean. Compare the search with the quick methods. "
        f"{under(searched)}",
        "Gains over all columns for each method, with exhaustive search among them.",
        name="exhaustive",
    )
    loss = -many.standings["mean"]
    lead = many.against_the_rest(exhaustive)
    download_table(
        lead.rename(label).rename_axis("exhaustive search less"),
        "how far exhaustive search is ahead of each method, in points.",
        name="exhaustive-lead",
    )
    middle = many.standings["median"]
    over_jmi = lead.loc["jmi"]
    losses = (
        f"The filter JMI loses a mean of {loss['jmi']:.1f} points, and trying every subset loses "
        f"{loss[exhaustive]:.1f}. The median losses are {-middle['jmi']:.1f} and {-middle[exhaustive]:.1f}."
    )
    lead_over_jmi = (
        f"The search leads JMI by {over_jmi['mean']:.1f} points, with an interval from "
        f"{over_jmi['low']:+.1f} to {over_jmi['high']:+.1f}."
    )
    avoidable = when(
        many.standings.loc[exhaustive, "verdict"] == "worse" and over_jmi["low"] < 0 < over_jmi["high"],
        f"On small tables, even trying every subset does not avoid the loss. {losses} {lead_over_jmi} So we "
        "cannot say how much of the loss a better choice wins back, if any.",
        f"{losses} {lead_over_jmi}",
    )
    level = loss.index[loss < loss[exhaustive] + 0.5].drop(exhaustive)
    say(
        avoidable,
        when(
            len(level),
            f"The search's mean is within half a point of that of {series(level)}, which try only a few "
            "subsets.",
        ),
    )
    lengths = many.scores.datasets["n_instances"]
    long = at_equal_sizes(many.scores.only(dataset=lengths.index[lengths >= 1000]), alpha)
    long_loss = -long.standings["mean"]
    on_long = (
        f"On the {count(len(long.scores.datasets), 'table')} of 1,000 rows or more, the search loses "
        f"{long_loss[exhaustive]:.1f} points, auto {long_loss['auto']:.1f} and JMI {long_loss['jmi']:.1f}."
    )
    say(
        when(
            long_loss.idxmin() == exhaustive and long_loss[exhaustive] > long_loss["jmi"] / 2,
            "A small table can mislead a search, so long ones are the fairer test of what is possible. There "
            "the search has the smallest mean loss, and it still loses over half as much as JMI.",
        ),
        on_long,
    )

# %% [markdown]
# Now see the same two methods' mean gain on those tables, by the depth of the cut. Each column below is a
# {term}`size exponent`: 0.5 keeps the square root of the number of columns, and 0.9 keeps most of them.

# %% tags=["lesson"]
by_size = searched.by_family(rows.pivot_table("difference", "dataset", ["method", "size"])).mean()
by_size.rename(label).unstack().filter(["exhaustive search", "JMI"], axis=0).round(1)

# %% [markdown]
# ## Size against the number of classes
#
# Wider tables have too many subsets to try. But they let us ask the other question: how many columns are
# enough? {numref}`fig-size-and-classes` follows one method, `auto`, through tables that are wide enough for
# every size.

# %%
download_scores("multiclass-loss-scores", scores, "the benchmark's scores")
with attempt("A comparison of sizes"):
    of_auto = scores.only(method="auto", task=["binary", "multiclass"])
    n_sizes = of_auto.table.groupby("dataset")["size"].nunique()
    of_auto = of_auto.only(dataset=n_sizes.index[n_sizes == len(of_auto.sizes)])
    enough = enough_columns(of_auto, margin)
    n_classes = of_auto.datasets["n_classes"]
    need(n_classes.nunique() > 1 and len(enough), "it needs tables with different numbers of classes")
    show(
        plots.size_and_classes(of_auto, enough),
        f"Left: the mean gain, with {series(of_auto.classifiers)}; “own” is the size that auto chose. Right: "
        f"the smallest size that loses no more than {margin:g} points. A larger dot is several tables. "
        f"{under(scores)}",
        "Gain against size for tables with few and many classes, and the size needed against the classes.",
        name="size-and-classes",
    )
    need(enough.nunique() > 1, "every table needs the same size")
    families = pd.concat([n_classes, enough.rank()], axis=1).groupby(of_auto.datasets["family"]).mean()
    rho, p = spearmanr(families)
    two = enough[n_classes == 2].quantile(0.5, "higher")
    several = enough[n_classes >= 7].quantile(0.5, "higher")
    link = f"The size needed and the number of classes have a rank correlation of {rho:.2f} ({p_text(p)})."
    by_classes = when(
        rho > 0 and p < alpha and 2 * two <= several < np.inf,
        f"How many columns are kept does matter. On wider tables with two classes, a median of {two:.0f} "
        f"columns was enough. With seven classes or more, the median was {several:.0f}.",
    )
    own = of_auto.table.query("size == 'own'").groupby("dataset")[["n_selected", "difference"]].mean()
    own = own[n_classes[own.index] >= 7].mean()
    say(
        by_classes,
        "Tables vary a lot, and we tried only the sizes "
        f"{series(size for size in of_auto.sizes if size != 'own')}.",
        link,
        when(
            own["difference"] > -1,
            f"Stopping by its credit, auto keeps a mean of {own['n_selected']:.0f} columns of the many-class "
            f"tables, and changes the score by {own['difference']:+.1f} points.",
        ),
    )

# %% [markdown]
# ## How auto works
#
# So a good method must do two things: spend each pick on a distinction that is still missing, and go on
# while there are any. `fslib.AutoSelector`, called `auto` in commands, is our attempt.
#
# **Idea.** Predict the class by a straight line in the columns picked so far, and look at what is left over:
# the *residual*. Pick the column that explains most of that. With many classes there is a residual for each,
# so once one class is told apart, the picks go to the others. The core is *orthogonal least squares*
# {cite:p}`chen1989`. A column's **gain** $g$ is the share of the target's variance that it would newly
# explain. A useless column gains something by luck: on $n$ rows, about $1/n$ of what is left.
#
# **By hand.** In [the eight-row table](theory.ipynb#measuring-information), the class is A and (B or C), so
# it is 1 in three rows and has variance $\frac{15}{64}$. Its mean is 0 where A is 0, and $\frac34$ where A
# is 1. Each is $\frac38$ from the overall mean, so A explains $\frac9{64}$, a gain of $\frac35$. After that,
# a copy of A gains nothing.
#
# Now B. It is uncorrelated with A, so picking A changed nothing for it. The class's mean is $\frac14$ where B
# is 0, and $\frac12$ where B is 1. Each is $\frac18$ from $\frac38$, so B explains $(\frac18)^2 =
# \frac1{64}$. Its gain is $\frac1{64} \div \frac{15}{64} = \frac1{15}$.
#
# Here is a harder table. Three columns matter: one by its slope, one by a curve, and one only as a partner
# of the first. We take *slope* as picked, and work out the gains for the next step.

# %% tags=["lesson"]
import numpy as np
import pandas as pd

rng = np.random.default_rng(seed)
X = pd.DataFrame(rng.normal(size=(500, 4)), columns=["slope", "curve", "partner", "noise"])
y = 2 * X["slope"] + X["curve"] ** 2 + X["slope"] * X["partner"] + rng.normal(size=500)
residual = y - np.polyval(np.polyfit(X["slope"], y, 1), X["slope"])
terms = {"the column": X, "its square": X**2, "times slope": X.mul(X["slope"], axis=0)}
gains = {name: term.corrwith(residual) ** 2 * residual.var() / y.var() for name, term in terms.items()}
pd.DataFrame(gains).round(3)

# %% [markdown]
# As plain columns, none gains much. The curve shows in its square, and the partner in
# its product with the first pick. So `auto` lets each column offer several *terms*. Its main one
# is the column with each value replaced by its place in order, which no outlier can distort. A category
# offers its levels instead, and a column with missing values also offers where they are.
# Every class weighs the same. That is the plain method, and there are four more parts:
#
# - **Polynomials.** A column also offers three polynomial terms, the first of them like its square.
# - **Products.** It offers its product with each of the first ten picks.
# - **A threshold.** With thousands of terms, some gain by luck. So a term earns *credit* only for its gain
#   above a level $b$, which noise passes in about one table of ten. On 500 rows and 100 columns, that is
#   about 3% of what is left to explain. A term that gains 10% of it then earns 7%, and one that gains 2%
#   earns nothing.
# - **Memory.** When nothing earns credit, it prefers a column that once did.
#
# $$\text{credit}(X) = \sum_{\text{its terms}} \max(g - b,\, 0)$$
#
# $$J(X) = \text{credit}(X) + \frac{R(X) + G(X)}{20}$$
#
# The column with the largest $J$ is picked. Its credit decides, and the rest is divided by 20 so that it
# mostly breaks ties. $R$ is the most credit that the column ever had, and $G$ is its main term's gain, less
# what noise would average.
#
# That gives an order. For the size, `fslib.AutoSelector` asks a linear model and boosting how many of the
# columns they need, as [Your data](your-data.ipynb#score-against-size) explains. The benchmark's `auto` asks
# no model, and stops about when no column has credit.

# %% tags=["lesson"]
auto = fslib.AutoSelector().fit(X, y)
print(list(X.columns[auto.order_]))

# %% [markdown]
# ## What each part adds
#
# We take the parts out, one at a time and all together. {numref}`fig-parts` shows the effect on
# [the generated tables](selection-today.ipynb#finding-the-true-causes) of the last chapter.

# %%
found = causes.recovery(["auto", *reduced_forms], repeats, seed)
hits = causes.means(found[~found["own"]], "found")
false = causes.means(found[found["own"]], "false")
show(
    plots.causes_found(hits),
    f"How many of the {causes.CAUSES} true causes are among {causes.CAUSES} picks, as a mean over "
    f"{count(repeats, 'table')} of each kind.",
    "A grid of auto and its reduced forms by kinds of generated table, shaded by the causes found.",
    name="parts",
)
hits = hits.rename(label)
false = false.rename(label)
say(
    when(
        hits.loc["no polynomials", "curved"] < hits.loc["auto", "curved"] - 1
        and hits.loc["no products", "partners"] < hits.loc["auto", "partners"] - 1,
        "Without polynomials it misses the curved causes, and without products it misses the partners.",
    ),
    when(
        hits.loc["no threshold", "few rows"] < hits.loc["auto", "few rows"] - 1,
        "Without the threshold, lucky terms crowd out the causes where rows are few.",
    ),
    when(
        false.loc["no threshold", "straight"] > 10 * max(false.loc["auto", "straight"], 1),
        "The threshold also tells it when to stop.",
    ),
    f"Stopping by its credit on the straight table, auto makes {false.loc['auto', 'straight']:.1f} false "
    f"picks, and {false.loc['no threshold', 'straight']:.0f} with no threshold.",
)

# %% [markdown]
# Those tables were made to need such parts. {numref}`table-parts` asks whether real ones do.

# %%
with attempt("A measure of each part"):
    reduced = unseen(open_benchmark(parts_run))
    download_scores("multiclass-loss-parts-scores", reduced, "these scores")
    need({"auto", *reduced_forms} <= set(reduced.methods), "the run lacks auto, or one of its reduced forms")
    board = at_equal_sizes(reduced.only(method=["auto", *reduced_forms]), alpha)
    worth = board.against_the_rest("auto").rename(
        lambda name: label(name).removeprefix("no ").replace("none of the", "all")
    )
    table(
        worth.rename_axis("part"),
        f"The points that each part adds at equal sizes, with {series(reduced.classifiers)}, on the "
        f"{len(reduced.datasets)} tables that played no part in the design. {under(reduced)}",
        name="parts",
    )
    together = worth.loc["all four"]
    gains = (
        f"At equal sizes, all four together add a mean of {together['mean']:.1f} points, and a median of "
        f"{together['median']:z.1f}."
    )
    say(
        when(
            (worth["verdict"] != "better").all() and together["mean"] < 1,
            f"Mostly they do not. {gains} No part is shown to help, so the plain method does most of the "
            "work. Polynomials and products are insurance for the odd table that needs them, and the "
            "threshold lets auto choose a size. For memory we have no evidence here.",
            gains,
        )
    )

# %% [markdown]
# ## Where it fails
#
# **Columns that matter only together.** It tries products with its picks, so one of a pair has to be picked
# on its own merit. Here neither has any.

# %% tags=["lesson"]
X = rng.normal(size=(500, 30))
y = X[:, 7] * X[:, 19] > 0
print("auto picks", fslib.AutoSelector(2).fit(X, y).order_, "and ReliefF", fslib.ReliefF(2).fit(X, y).order_)

# %%
say(
    "The causes are columns 7 and 19.",
    when(
        hits.loc["auto", "pairs"] < 1,
        f"On the generated tables of such pairs, auto finds {hits.loc['auto', 'pairs']:.1f} causes of "
        f"{causes.CAUSES}. If you suspect them, try ReliefF, which compares whole rows.",
    ),
)

# %% [markdown]
# **Near copies.** It is meant for prediction, where a second noisy measurement of a cause seldom hurts. So
# the columns with credit are no list of causes.

# %%
say(f"Where each cause has five look-alikes, it makes {false.loc['auto', 'look-alikes']:.0f} false picks.")

# %% [markdown]
# **Stopping too soon.** If a signal is spread thinly over many columns, none of them clears the threshold.
# {numref}`table-worst` lists the real tables on which stopping by credit did worst, for this reason or
# another. That is why `fslib.AutoSelector` compares each size with keeping everything.

# %%
with attempt("A list of its worst tables"):
    own_size = scores.only(method="auto", size="own")
    worst = own_size.table.groupby("dataset")[["n_selected", "difference"]].mean().nsmallest(5, "difference")
    about = own_size.datasets.loc[worst.index, ["name", "n_instances", "n_features"]]
    table(
        about.join(worst).set_axis(["table", "rows", "columns", "kept", "gain"], axis=1).set_index("table"),
        f"Where auto's own size did worst, in points over all columns. {under(scores)}",
        ".1f",
        {"kept": ".0f"},
        name="worst",
    )

# %% [markdown]
# ## Take-away
#
# Before blaming the method, ask whether any subset of that size would do. More classes need more columns, so
# [let your model measure the size](selection-today.ipynb#the-answer).

# %%
say(avoidable, by_classes, export="multiclass-answer")

# %% [markdown]
# ## Quiz and exercises
#
# 1. Exhaustive search tries every subset. How can a quicker method still beat it on new rows?
# 2. A table has 16 classes of equal size, and columns that hold only 0 or 1. Why can no method do well with
#    three of them?

# %% [markdown] tags=["solution"]
# 1. The search finds the subset that is best on the training rows. Among thousands, that is partly the
#    luckiest, and a method with less freedom has less room for luck.
# 2. Three such columns make at most eight different rows, so at most eight classes can ever be predicted.

# %% [markdown] tags=["exercise"]
# **By hand.** In the eight-row table, take the term that is 1 where B or C is 1, and 0 elsewhere. What is its
# gain as a first pick? Its two groups differ in size, so weigh each by its share of the rows.

# %% tags=["solution"]
# The class's mean is 1/2 in the six rows where the term is 1, and 0 in the other two.
explained = 6 / 8 * (1 / 2 - 3 / 8) ** 2 + 2 / 8 * (0 - 3 / 8) ** 2
first_gain = explained / (15 / 64)
print(f"{first_gain:.3f}, more than B and C have together")

# %% tags=["check"]
mark("multiclass-loss 1", first_gain)

# %% [markdown] tags=["exercise"]
# **In code.** Fit `fslib.AutoSelector(model="linear")` to `load_digits` with two classes, and with all ten.
# How many more columns does it keep for ten?

# %% tags=["solution"]
selector = fslib.AutoSelector(model="linear")
kept = [len(selector.fit(*load_digits(n_class=n, return_X_y=True)).order_) for n in (2, 10)]
more = kept[1] - kept[0]
print(f"{kept[1]} less {kept[0]} is {more}. Each further class brings more distinctions to make.")

# %% tags=["check"]
mark("multiclass-loss 2", more)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `margin` to 5. Which way must each table's needed size move?

# %% tags=["solution"]
print("Down, or not at all: a size that was within the old margin is within a wider one too.")
