# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Selection today
#
# **For your kind of table and your model: should you select, with what, and how many columns will stay?**
#
# <!-- export: when-it-pays -->
#
# *Aims:* decide whether to select, follow the methods that ask a model, and read a leaderboard.
# *Prerequisites:* [the theory chapter](theory.ipynb), and decision trees. *Time:* 90 minutes.

# %% tags=["parameters"]
from fslib.book import Count, Method, Probability, RunName, Seed

contest_run: RunName = "contest"  # The contest of selectors at their own size
run: RunName = "modern"  # The benchmark at equal sizes
featured: Method = "auto"  # The method that is tested against the rest, and followed in detail
alpha: Probability = 0.05  # The significance level
finders: list[Method] = []  # The methods to try on generated tables; by default ten built-in ones
repeats: Count = 5  # Generated tables of each kind
seed: Seed = 0  # Seeds the generated data

# %%
import numpy as np
import pandas as pd

import fslib
from fslib.book import (
    Board,
    against_zero,
    at_equal_sizes,
    at_own_size,
    attempt,
    by_kind,
    causes,
    caution,
    contest,
    count,
    download_scores,
    download_table,
    how_it_did,
    label,
    leaderboards,
    mark,
    need,
    open_benchmark,
    plots,
    say,
    series,
    show,
    table,
    under,
    unseen,
    when,
    who_leads,
)

plots.use_style()
name = label(featured)
which = ""
advice = ""

# %% [markdown]
# ## The answer
#
# `fslib.AutoSelector` tries smaller and smaller subsets with your model, and keeps the smallest that does
# about as well as all columns. We froze its rule, and then tried it once on tables that played no part in its
# design. A model's *gain* is its score on held-out rows less its score with every column, in {term}`points`.
# The score is {term}`balanced accuracy`, or for a numeric target R². A *wide* table has 500 columns or more.

# %% tags=["lesson"]
from fslib.book import contest, open_benchmark

fresh = open_benchmark(contest_run)
results = contest.by_family(contest.entries(fresh))  # a row for each table, model and entrant
named = results.query("entrant == 'AutoSelector, model named'")
named.groupby(["width", "model"]).agg({"kept": "median", "gain": "mean"}).round(1)

# %% [markdown]
# {numref}`table-answer` turns that into an answer. Find your table and your model.

# %%
with attempt("An answer"):
    answer = contest.answer(results, alpha)
    table(
        contest.in_words(answer),
        f"Whether to select, and what to expect. “Yes” needs a {1 - alpha:.0%} interval above zero. Under "
        f"{contest.ENOUGH} tables there is no interval, and “try it” means only that each gained. The share "
        "kept is a median, and “worst” is the worst table's gain. Related tables count once. We worded these "
        f"verdicts after seeing the results. {under(fresh)}",
        name="answer",
        data=answer,
    )
    typical = named.groupby("model").agg({"kept": "median", "gain": "mean"})
    changes = series(
        f"{row.gain:+.1f} points for {leaderboards.model_in_words(row.Index)} (keeping {row.kept:.0f}%)"
        for row in typical.reindex(fresh.classifiers).dropna().itertuples()
    )
    n_new = count(len(fresh.datasets), "new table")
    outcome = f"On {n_new}, AutoSelector changed the score by a mean of {changes}."
    need({"knn", "linear", "boosting"} <= set(typical.index) and "wide" in answer.index, "it lacks a case")
    on_wide = answer.loc["wide"]
    of_named = contest.standings(named, alpha).droplevel("entrant")
    uncertainty = (of_named["high"] - of_named["low"]) / 2
    advice = when(
        "yes" not in set(answer["select?"])
        and (of_named["verdict"] == "not different").all()
        and typical.loc[["linear", "boosting"], "gain"].between(-1, 0).all()
        and typical.loc["knn", "gain"] > 1
        and uncertainty[["linear", "boosting"]].between(1, 2).all()
        and uncertainty["knn"] > 2,
        "Select if columns cost you something, and let your own model say how many must stay. On average "
        "it does not improve a linear model or boosting. KNN, which useless columns mislead, can gain. "
        f"{outcome} Each of those could be luck: they are uncertain by a point or two, and KNN's by more. "
        f"The worst table lost {-answer['worst'].min():.0f} points.",
        outcome,
    )
    say(
        when(
            (on_wide["kept"] < answer.loc["narrow", "kept"]).all() and on_wide["mean"].idxmax() == "knn",
            "A wide table can lose a larger share of its columns, and that is where KNN gains most.",
        ),
        f"But the wide rows rest on only {count(on_wide['tables'].max(), 'table')}, so read them beside "
        "the larger benchmark below. The narrow ones include tables with categories, and regressions.",
    )

# %% [markdown]
# ## The contest
#
# Would another selector serve you better? Each of these chose its own size, on the same folds:
#
# - `AutoSelector`, told the model or not. Without one, it must satisfy both a linear model and boosting.
# - *RFECV*, which is [recursive elimination](selection-today.ipynb#recursive-elimination) with the model,
#   stopped by cross-validation. It cannot serve KNN, which has no weights.
# - The [lasso](selection-today.ipynb#l1), with its penalty chosen by cross-validation.
# - [Boruta](selection-today.ipynb#boruta), with the forest that its documentation advises.
# - *auto's formula*. `auto` is the ranking method whose order `AutoSelector` follows. Alone, it stops by a
#   formula, and asks no model.
#
# We planned it for the linear model and boosting, and added KNN after seeing some of their results.
# Keeping more is the easiest way to lose less, so read the gain together with the share kept.

# %% tags=["lesson"]
import seaborn as sns

means = results.groupby(["model", "entrant"], as_index=False).agg({"kept": "median", "gain": "mean"})
grid = sns.relplot(
    means, x="kept", y="gain", col="model", hue="entrant", style="entrant", s=80, palette="colorblind"
)
grid = grid.refline(y=0).set_axis_labels("columns kept (%)", "mean gain (points)")
# %% tags=["site"]
show(
    plots.with_legend_above(grid),
    "Up and to the left is better. Keeping everything would be on the dashed line, at 100%.",
    "For each model, each entrant's mean gain against the share of columns that it keeps.",
    name="contest",
)

# %% [markdown]
# {numref}`table-contest` adds to {numref}`fig-contest` the uncertainty, the time, and the {term}`stability`,
# which is 1 if every fold picks the same columns, and 0 by chance.

# %%
with attempt("A table of the contest"):
    entrants = contest.standings(results, alpha)
    shown = {"mean": "mean gain", "bad": f"tables losing over {contest.BAD_LOSS}", "kept": "kept (%)"}
    table(
        entrants[["mean", "low", "high", "bad", "kept", "stability", "seconds"]].rename(columns=shown),
        f"Each entrant on {count(len(fresh.datasets), 'table')}, which count as "
        f"{results['family'].nunique()} since related ones count once. Longer tables were sampled down to "
        f"{fresh.run.protocol.max_rows:,} rows for everyone. Keeping everything gains 0, keeps 100%, and "
        f"takes no time. The share kept and the CPU time of one selection are medians. {under(fresh)}",
        "+z.1f",
        {"kept (%)": ".0f", "stability": "z.2f", "seconds": ".2g"},
        name="contest",
    )
    download_scores("selection-today-contest-scores", fresh, "the contest's scores")
    need({"lasso", "Boruta", "auto's formula"} <= set(results["entrant"]), "the run lacks a rival")
    deployed = entrants.query("classifier != 'knn'").groupby("entrant").mean(numeric_only=True)
    ours, lasso, formula = (deployed.loc[entrant] for entrant in (contest.NAMED, "lasso", "auto's formula"))
    say(
        when(
            (entrants["verdict"] == "not different").all(),
            "No entrant is shown to do better or worse than keeping everything, by Wilcoxon's test with "
            "Holm's correction, which is stricter than an interval alone. So these tables name no winner.",
        ),
        when(
            deployed["mean"].idxmax() == deployed["kept"].idxmax() == "lasso"
            and deployed["mean"].idxmin() == "auto's formula",
            "They do show a trade. With the linear model and boosting, the lasso is the safest, at "
            f"{lasso['mean']:+z.1f} points, because it keeps {lasso['kept']:.0f}% of the columns. The "
            f"formula keeps {formula['kept']:.0f}%, for {formula['mean']:+.1f}. AutoSelector lies between "
            f"them, with {ours['kept']:.0f}% for {ours['mean']:+.1f}.",
        ),
        when(
            ours["stability"] < 0.5 < deployed.loc["Boruta", "stability"],
            "Its weakness is stability: its picks change from fold to fold far more than Boruta's. So do not "
            "publish them as a finding.",
        ),
    )

# %% [markdown]
# We set aims for `AutoSelector` before the contest. {numref}`table-aims` has them all, met or not.

# %%
with attempt("A check of those aims"):
    aims = contest.aims(results)
    table(aims, "A case is one table with boosting or the linear model. Times are medians.", name="aims")
    is_time = aims.index.str.startswith("time")
    say(
        f"It met {aims['met'].sum()} of these {len(aims)} aims.",
        when(
            aims["met"][is_time].all() and aims["met"][~is_time].mean() < 0.5,
            "It is quicker than RFECV, but it keeps more columns than we hoped, and loses more. A size that "
            "is measured on a few hundred rows is itself noisy.",
        ),
    )

# %% [markdown]
# ## Today's methods
#
# The rest of this chapter is the background. Njoku's thesis tested eight {term}`filters <filter>`, mostly
# on narrow tables of plain numbers, with classifiers that few now deploy. Practice has moved. Tables have
# thousands of columns, or categories and missing values. The target is often a number, which makes the task a
# *regression*. And the usual way to select is to fit a model, and ask it what it used. We meet those methods
# first, and then race them all at equal sizes, on a larger benchmark.
#
# ## ANOVA F
#
# **Idea.** This filter is scikit-learn's default, and so the one to beat. A good column has class means that
# lie far apart, compared with the scatter inside a class. With $n$ rows and $c$ classes, a column $X$ scores:
#
# $$J(X) = \frac{\text{squares between} / (c - 1)}{\text{squares within} / (n - c)}$$
#
# **By hand.** One class has the values 1, 2, 3 and the other 4, 5, 6. Each row's class mean is 1.5 from the
# overall mean, which makes $6 \cdot 1.5^2 = 13.5$ between. The squares within add up to 4, so
# $J = 13.5 / (4 / 4)$.
#
# **Where it fails.** It sees only means, one column at a time. The second column below parts the classes
# perfectly, with one in the middle and one at both ends, and scores nothing.

# %% tags=["lesson"]
from sklearn.feature_selection import f_classif

rows = [[1, -1], [2, 0], [3, 1], [4, -8], [5, 4], [6, 4]]
print(f_classif(rows, [0, 0, 0, 1, 1, 1])[0])

# %% [markdown]
# ## L1
#
# **Idea.** Fit a linear model, and charge for the size of each weight $w$. A column must then earn its
# charge $\lambda$, or get a weight of exactly zero. This is the *lasso* {cite:p}`tibshirani1996`, an
# {term}`embedded method`. For classes, another measure of error takes the place of the squares.
#
# $$\min_w \; \frac{1}{2n} \sum_{\text{rows}} (y - x \cdot w)^2 + \lambda \sum_j |w_j|$$
#
# **By hand.** If the columns are uncorrelated and have variance 1, each weight moves toward zero by
# $\lambda$, and stops there. So with $\lambda = 0.5$, the weights 3, 2 and 0.2 become 2.5, 1.5 and 0.

# %% tags=["lesson"]
from itertools import product

import pandas as pd
from sklearn.linear_model import Lasso

X = pd.DataFrame(product([-1, 1], repeat=3), columns=["a", "b", "c"])
y = 3 * X["a"] + 2 * X["b"] + 0.2 * X["c"]
print(Lasso(0.5).fit(X, y).coef_)

# %% [markdown]
# **Where it fails.** It sees only straight lines. And of two near copies it tends to keep one, so a zero does
# not mean that a column is irrelevant.
#
# ## Recursive elimination
#
# **Idea.** Fit a linear model, drop the columns with the smallest weights, and fit again. This is *RFE*
# {cite:p}`guyon2002`. Fitting again matters, because a weight depends on which other columns are there.
#
# **By hand.** Add a copy of *a* to that table. The two share its weight of 3, so each looks lighter than *b*.
# Once one is dropped, the other gets it all back.

# %% tags=["lesson"]
from sklearn.feature_selection import RFE
from sklearn.linear_model import Ridge

X["copy"] = X["a"]
ridge = Ridge(0.001)
print("weights:", ridge.fit(X, y).coef_.round(1))
print("the last one left:", RFE(ridge, n_features_to_select=1).fit(X, y).get_feature_names_out()[0])

# %% [markdown]
# **Where it fails.** It too sees only straight lines, and it needs many fits.
#
# ## Forests and boosting
#
# **Idea.** A decision tree picks a column at every split. A column's *importance* is all the
# [Gini impurity](theory.ipynb#gini) that its splits remove, each weighted by its share of the rows. A
# *forest* averages many trees, grown on random samples of the rows and columns. *Boosting* grows trees in
# turn, each on the errors of those before; we use LightGBM {cite:p}`ke2017`. Trees can follow curves, and
# some columns that matter in combination.
#
# $$J(X) = \sum_{\text{splits on } X} \text{share} \cdot \text{impurity lost}$$
#
# **By hand.** Take all eight combinations of A, B and C, with the class A and (B or C). The impurity starts
# at $\frac{30}{64}$, and splitting on A leaves
# $\frac{12}{64}$. So A gets $\frac{18}{30}$ of that tree's importance.
#
# **Where it fails.** A column with many values offers many thresholds, and one of them will look good by luck
# {cite:p}`strobl2007`. Here only the first column has any bearing on the class.

# %% tags=["lesson"]
import numpy as np
from sklearn.ensemble import RandomForestClassifier

rng = np.random.default_rng(seed)
X = pd.DataFrame({"useful, two values": rng.integers(2, size=300), "noise, many values": rng.random(300)})
y = rng.random(300) < 0.2 + 0.6 * X["useful, two values"]
forest = RandomForestClassifier(50, random_state=seed)
pd.DataFrame({"importance": forest.fit(X, y).feature_importances_}, X.columns).round(2)

# %% [markdown]
# ## Boruta
#
# **Idea.** How much importance is more than luck? *Boruta* {cite:p}`kursa2010` adds a *shadow* of
# each column, a copy with its rows permuted, which is useless by construction. A column scores a hit if it
# beats the best shadow. After some rounds, it is kept if it has more hits than tossing a coin would plausibly
# give. So Boruta chooses its own size.
#
# **By hand.** Ten hits in ten rounds would come from a coin once in $2^{10} = 1024$ times. Here are ten
# rounds for that useful column, which comes first, and eleven columns of noise.

# %% tags=["lesson"]
wider = np.hstack([X, rng.random((300, 10))])
hits = 0
for _ in range(10):
    with_shadows = np.hstack([wider, rng.permuted(wider, axis=0)])
    importance = forest.set_params(max_depth=5).fit(with_shadows, y).feature_importances_
    hits += importance[:12] > importance[12:].max()
print("hits:", hits)

# %% [markdown]
# **Where it fails.** It looks for every relevant column, so it keeps all the copies. Noise that happens to
# fit this sample fits it in every round, and can pass too. And it is slow.
#
# ## The benchmark
#
# Besides these, the race has [the thesis's eight](theory.ipynb#a-map-of-the-methods), random subsets, and
# three more:
#
# - `auto` is this book's own method, which [the next chapter](multiclass-loss.ipynb#how-auto-works) teaches.
# - *mrmr-selection* is a popular package. It divides a column's F by its mean correlation with earlier picks.
# - *Plain JMI* cuts columns into bins of equal width, as the thesis did. The other filters get sturdier input
#   here. Numbers count only by their order, and a missing value or a category counts as a value of its own.
#
# The methods *forest* and *boosting* keep the columns of most importance to those models. The whole recipe is
# the {term}`protocol` `modern`.
#
# {numref}`table-kinds` describes the tables, and [a page of its own](tables.md) lists them. A *mixed* one has
# categories or missing values. One gene table counts as wide for its few rows. Gains are in points, as
# before.

# %% tags=["lesson"]
scores = open_benchmark(run)  # as fslib.load_scores, but with classes and regressions side by side

# %%
kinds = by_kind(scores)
table(leaderboards.kinds(kinds), f"The tables by kind, with the rows used. {under(scores)}", name="kinds")
sizes = [size for size in scores.sizes if size != "own"]
basis = (
    f"The benchmark has {count(len(scores.datasets), 'table')}, {count(len(scores.methods), 'method')}, and "
    f"these models: {series(scores.classifiers)}."
)
sized = scores.table.loc[scores.table["size"] != "own", "method"].unique()
sizeless = [method for method in scores.methods if method not in sized]
if sizeless:
    basis += f" Only {len(sized)} methods meet at equal sizes, as {series(sizeless)} cannot be given a size."
say(
    basis,
    f"Each method picks on the training rows of {scores.run.protocol.folds} folds, at the sizes "
    f"{series(sizes)}, where a table is wider than that.",
    *scores.notes,
)
download_scores("selection-today-scores", scores)

# %% [markdown]
# ## The leaderboard
#
# Keeping more columns is the easiest way to a better score, so methods must meet at equal sizes, and are
# ordered by their {term}`mean rank`. Boruta
# takes no size, so it joins later. We designed `auto` while looking at some of these tables, which flatters
# it there. So we use only the others. It was frozen before it met them.

# %% tags=["lesson"]
on_new_tables = scores.table.query("split == 'test'")
sized = on_new_tables.query("size != 'own'")
gains = scores.by_family(sized.pivot_table("difference", "dataset", "method"))
ranks = gains.round(9).rank(axis=1, ascending=False)
leaders = pd.DataFrame({"mean rank": ranks.mean(), "mean gain": gains.mean()})
leaders.sort_values("mean rank").head().round(1)

# %% [markdown]
# {numref}`fig-leaders` and {numref}`table-leaders` have all the methods.

# %%
with attempt("A leaderboard"):
    new = unseen(scores)
    board = at_equal_sizes(new, alpha)
    show(
        plots.standings(board),
        f"The methods by mean rank, best first, on {count(len(new.datasets), 'table')}. A dot is a table, or "
        "a family of related ones, averaged over models and sizes. The bar is the interval of their mean. "
        f"Compare the differences between methods with that spread. {under(scores)}",
        "Gains over all columns for each method, as dots for tables and an interval for their mean.",
        name="leaders",
    )
    table(
        leaderboards.summary(board),
        "The same in numbers. The rank is its mean place on a table. Stability is 1 if every fold picks the "
        "same columns, and 0 by chance. The share kept and the time for one selection are medians.",
        ".1f",
        leaderboards.FORMATS,
        name="leaders",
    )
    means = board.standings["mean"]
    say(
        when(
            means.max() < 0,
            "At these sizes every method loses on average, and a good one is one that loses little.",
        ),
        who_leads(board),
        caution(board),
    )
    seen = scores.datasets.drop(new.datasets.index)
    unrelated = new.datasets.index[~new.datasets["family"].isin(seen["family"])]
    say(
        f"These are {len(new.datasets)} of the {len(scores.datasets)} tables. Related ones form a family and "
        f"count once, which makes {len(board.gains)}. If we also leave out the "
        f"{len(new.datasets) - len(unrelated)} with a relative among those that we looked at, the best mean "
        f"rank goes to {leaderboards.winner(at_equal_sizes(new.only(dataset=unrelated)))}."
    )

# %% [markdown]
# A rank says who tends to come first, and not by how much. {numref}`table-lead` takes one method, and
# subtracts each of the others from it, table by table. The interval is for the mean alone. The verdict is
# stricter: it is from {term}`Wilcoxon's test`, which goes by ranks, with {term}`Holm's correction` for making
# many comparisons. So an interval can miss zero while the verdict is “not different”, which means that no
# difference is shown.

# %%
with attempt("A test of one method against the rest"):
    board = at_equal_sizes(unseen(scores), alpha)
    need(featured in board.gains and len(board.scores.methods) > 1, f"the run lacks {name} or any rival")
    lead = board.against_the_rest(featured)
    table(
        lead.rename(label),
        f"How far {name} is ahead of each method, in points. Wins, ties and losses count families.",
        name="lead",
    )
    beaten = lead.index[lead["verdict"] == "better"]
    level = lead.index[lead["verdict"] == "not different"]
    closest = list(level[:2])
    without_relatives = leaderboards.winner(at_equal_sizes(board.scores.only(dataset=unrelated)))
    margins = series(f"{lead.loc[rival, 'mean']:.1f}" for rival in closest)
    median_margins = series(f"{lead.loc[rival, 'median']:z.1f}" for rival in closest)
    which = when(
        board.gains.columns[0] == featured and len(beaten) > len(level) > 1,
        f"At equal sizes, {name} is tied with {series(map(leaderboards.method_in_words, closest))} at the "
        f"top of {len(board.standings)} methods, on {len(board.scores.datasets)} tables that it was not "
        f"designed on. It leads them by a mean of {margins} points, and a median of {median_margins}, which "
        f"could be luck. Without the tables that have a relative among those it was designed on, "
        f"{without_relatives} comes first. In all, {name} was shown to beat {len(beaten)} methods, and "
        f"cannot be told from {len(level)} others.",
        how_it_did(board, featured, lead),
    )
    say(which)
with attempt("A check of our aims for auto"):
    board = at_equal_sizes(unseen(scores), alpha)
    need({"auto", "plain-jmi", "boosting"} <= set(board.gains), "the run lacks it, or one of its two rivals")
    lead = board.against_the_rest("auto")
    seconds = board.scores.by_dataset("select_seconds", pooled=False)
    quicker = (seconds["boosting"] / seconds["auto"]).median()
    leads = lead.loc[["plain-jmi", "boosting"], "mean"]
    say(
        "Before we began, we aimed for auto to lead plain JMI by 2.5 points, and boosting importance by 1.5. "
        f"The leads are {leads.iloc[0]:.1f} and {leads.iloc[1]:.1f}. We also wanted it five times as quick "
        f"as boosting importance, and the median ratio over tables is {quicker:.0f}.",
        when(
            (leads < [2.5, 1.5]).all() and quicker > 5,
            "So it met the aim for time, and missed both for accuracy.",
        ),
    )

# %% [markdown]
# ## For each kind of table, and each model
#
# One average can hide a specialist. {numref}`fig-kinds` splits the results by kind. From here on we use all
# the tables, so read a small lead of `auto`'s with caution.

# %%
with attempt("A leaderboard for each kind"):
    boards = {kind: at_equal_sizes(of_kind, alpha) for kind, of_kind in kinds.items()}
    overall = at_equal_sizes(scores, alpha)
    show(
        plots.leaderboards(boards, list(overall.gains)),
        "Each method's mean gain and its interval, with the number of unrelated tables in brackets. The "
        "methods are in the order of their rank over all tables. Each panel has its own scale. "
        f"{under(scores)}",
        "For each kind of table, the methods' mean gains with intervals.",
        name="kinds",
    )
    leaders = series(f"{leaderboards.winner(board)} on {kind} tables" for kind, board in boards.items())
    spreads = pd.Series(
        {kind: np.ptp(board.standings["mean"].quantile([0.25, 1])) for kind, board in boards.items()}
    )
    say(
        f"The best mean rank goes to {leaders}.",
        when(
            set(spreads.nlargest(2).index) == {"wide", "regression"} and len(spreads) == 4,
            "The choice of method matters most on wide tables and in regressions. On the others, the good "
            "methods are close together.",
        ),
    )
    leaderboards.offer(boards, "kind", name="leaders-by-kind")
    need("regression" in boards and "anova" in boards["regression"].gains, "it describes F on regressions")
    of_numbers = boards["regression"].standings["mean"]
    best_three = of_numbers.index[:3]
    say(
        when(
            set(best_three) == {"auto", "forest", "boosting"} and of_numbers["anova"] < -10,
            f"On the {count(len(kinds['regression'].datasets), 'regression')}, the methods that can follow a "
            f"curve lead: {series(map(leaderboards.method_in_words, best_three))} gain a mean of "
            f"{of_numbers[best_three].min():.1f} to {of_numbers[best_three].max():.1f} points of R² over all "
            f"columns. The F statistic of a straight line loses {-of_numbers['anova']:.0f} points. These are "
            "few tables, and auto was designed on some of them.",
            f"On the regressions, the best mean rank goes to {leaderboards.winner(boards['regression'])}.",
        ),
        export="regression-answer",
    )

# %% [markdown]
# {numref}`table-models` splits them by the model that uses the columns.

# %%
with attempt("A leaderboard for each model"):
    models = {model: at_equal_sizes(scores.only(classifier=model), alpha) for model in scores.classifiers}
    table(
        overall.by_model(), f"The mean gain with each model, in points. {under(scores)}", ".1f", name="models"
    )
    leaders = series(
        f"{leaderboards.winner(board)} with {leaderboards.model_in_words(model)}"
        for model, board in models.items()
    )
    say(
        f"The best mean rank goes to {leaders}.", "A few large losses can make the order by mean gain differ."
    )
    leaderboards.offer(models, "model", name="leaders-by-model")

# %% [markdown]
# ## Choosing the size too
#
# {numref}`table-own-size` has the benchmark's methods that choose their own size. Unlike [some of the
# contest's entrants](selection-today.ipynb#the-contest), none of them asks the model that will use the
# columns. Here `auto` stops by its formula, when no column beats chance.

# %%
with attempt("A comparison of own sizes"):
    own = {kind: at_own_size(of_kind, alpha) for kind, of_kind in kinds.items()}
    table(
        pd.concat({kind: leaderboards.summary(board) for kind, board in own.items()}, names=["tables"]),
        f"Each method at the size that it chose. {under(scores)}",
        ".1f",
        leaderboards.FORMATS,
        name="own-size",
    )
    kept = pd.DataFrame({kind: board.standings["kept"] for kind, board in own.items()})
    if {"l1", leaderboards.BORUTA} <= set(kept.index) and {"narrow", "wide"} <= set(kept):
        narrow = kept["narrow"]
        say(
            when(
                narrow[["l1", leaderboards.BORUTA]].min() > 50,
                f"On a narrow table, L1 and Boruta hardly select: they keep {narrow['l1']:.0f}% and "
                f"{narrow[leaderboards.BORUTA]:.0f}% of the columns.",
            )
        )

# %% [markdown]
# ## When does it pay?
#
# The benchmark has more tables than the contest, wide ones above all. It shows what selecting does to a model
# that has no say in the size. This is the median gain, over every method and size but the random subsets:

# %% tags=["lesson"]
rows = scores.without_random().table
rows.pivot_table("difference", "classifier", "task", aggfunc="median").round(1)

# %% [markdown]
# That includes poor methods and harsh cuts. Here is one good method, at the size that it chose:

# %% tags=["lesson"]
own = on_new_tables.query("method == @featured and size == 'own'")
by_model = scores.by_family(own.pivot_table("difference", "dataset", "classifier"))
pd.DataFrame({"mean": by_model.mean(), "median": by_model.median()}).round(1)

# %% [markdown]
# {numref}`fig-pays` follows that method through the other sizes, and {numref}`table-pays` tests it at its
# own.

# %%
with attempt("A test of when selection pays"):
    followed = scores.only(method=featured)
    show(
        plots.by_model(by_kind(followed)),
        f"The median gain with the columns that {name} picks. Above the line, selecting helped. A larger "
        f"size covers only the tables that are wider than it. {under(scores)}",
        "For each kind of table, each model's median gain against the number of columns kept.",
        name="pays",
    )
    chosen = at_own_size(unseen(followed), alpha)
    gains = chosen.gains_by_model(featured)
    share = chosen.standings["kept"].iloc[0]
    tests = against_zero(gains, alpha)
    table(
        tests.rename_axis("classifier"),
        f"{name} at its own size against all columns, in points, on tables that auto was not designed on.",
        name="pays",
    )
    changes = series(
        f"{test.mean:+.1f} points with {leaderboards.model_in_words(test.Index)} (median {test.median:+.1f})"
        for test in tests.itertuples()
    )
    outcome = (
        f"At a size set without asking the model, {name} typically keeps {share:.0f}% of the columns. "
        f"The mean change is {changes}."
    )
    pays = when(
        tests["verdict"].to_dict() == {"knn": "better", "linear": "worse", "boosting": "worse"}
        and tests["median"].min() > -2,
        "On these tables selecting pays for KNN, which useless columns mislead. The other two models can "
        f"ignore such columns by themselves, and selecting costs them. {outcome}",
        outcome,
    )
    say(pays, "A few extreme tables can move a mean, and not a median.")

# %% [markdown]
# It also depends on the table. {numref}`table-pays-by-kind` splits those gains by kind.

# %%
with attempt("A split of those gains by kind"):
    parts = by_kind(unseen(scores.only(method=featured)))
    n_tables = [len(part.datasets) for part in parts.values()]
    typical = pd.DataFrame(
        {kind: at_own_size(part).gains_by_model(featured).median() for kind, part in parts.items()}
    )
    table(
        typical.rename_axis("classifier"),
        f"The median gain with {name} at its own size, on the same tables. The smallest kind has only "
        f"{min(n_tables)} of them.",
        "z.1f",
        name="pays-by-kind",
    )
    need(
        {"knn", "linear"} <= set(typical.index) and "wide" in typical, "it describes KNN and the linear model"
    )
    say(
        when(
            typical.loc["knn"].idxmax() == typical.loc["linear"].idxmin() == "wide"
            and typical.loc["linear", "wide"] < -1 < 1 < typical.loc["knn", "wide"],
            "Wide tables are where KNN gains most, and also where the linear model loses most. So the "
            "same columns can be a good choice for one model, and a poor one for another.",
        )
    )

# %% [markdown]
# ### Does it help boosting at all?
#
# Boosting picks a column at every split, so it is already a selector. Perhaps another method or size can
# still add to that. We test each against all columns, on all the tables.

# %%
with attempt("A test for boosting"):
    boosted = scores.without_random().only(classifier="boosting")
    trials = pd.concat(
        {size: against_zero(Board(boosted.only(size=size)).gains, alpha) for size in boosted.sizes}
    )
    helped = (trials["verdict"] == "better").sum()
    hurt = (trials["verdict"] == "worse").sum()
    best_size, best = trials["mean"].idxmax()
    most = trials["mean"].max()
    say(
        when(helped == 0 and most < 1, "Not that we can show."),
        f"Of {len(trials)} choices of method and size, {helped or 'none'} made boosting better by our test, "
        f"and {hurt or 'none'} made it worse. The best mean gain, picked with hindsight, is {most:+z.1f} "
        f"points, for {leaderboards.method_in_words(best)} at the size “{best_size}”.",
    )
with attempt("A test for boosting on wide tables"):
    boosted = scores.only(classifier="boosting", method=featured, kind="wide")
    on_wide = at_own_size(boosted, alpha).standings.iloc[0]
    say(
        when(
            on_wide["low"] > -1 and on_wide["kept"] < 10,
            f"But a wide table can shrink at almost no cost. There {name} keeps a median of "
            f"{on_wide['kept']:.0f}% of the columns, and boosting's score changes by {on_wide['mean']:+.1f} "
            f"points, with an interval from {on_wide['low']:+.1f} to {on_wide['high']:+.1f}.",
        )
    )

# %% [markdown]
# ### Can the table tell you?
#
# The thesis asks whether other properties of a dataset should guide the choice. We fixed four beforehand: the
# rows, the rows per column, the share of columns that are categories, and the *redundancy*, which is the mean
# absolute correlation between numeric columns within a class.
#
# Each property gets to make one rule for each model: select on one side of a threshold, and keep everything
# on the other. The threshold is fitted with one family of tables left out, and tried on that family, in turn.
# Its rival is the dullest rule, fitted in the same way: always select, or never. Here is the mean gain that
# each rule earns, in points.

# %% tags=["lesson"]
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

at_own = scores.table.query("method == @featured and size == 'own'")
paid = scores.by_family(at_own.pivot_table("difference", "dataset", "classifier"))
clues = scores.by_family(leaderboards.properties(scores)).reindex(paid.index)
clues["dullest"] = 0  # a constant offers no threshold
stump = DecisionTreeRegressor(max_depth=1, min_samples_leaf=5)
earned = {}
if len(paid) > 10:
    for model, clue in product(paid.columns, clues.columns):
        expected = cross_val_predict(stump, clues[[clue]], paid[model], cv=LeaveOneOut())
        earned[clue, model] = paid[model].where(expected > 0, 0)
    print(pd.DataFrame(earned).mean().unstack().round(1))

# %%
with attempt("A test of those rules"):
    need(earned, "it needs over ten unrelated tables, and a method that chooses its size")
    by_rule = pd.DataFrame(earned)
    over_dullest = by_rule.drop(columns="dullest", level=0).sub(by_rule["dullest"], level=1)
    tests = against_zero(over_dullest, alpha).rename_axis(["property", "classifier"])
    n_shown = (tests["verdict"] == "better").sum()
    n_same = (over_dullest == 0).all().sum()
    say(
        when(
            n_shown == 0 and tests["mean"].max() < 0.1 and n_same > len(tests) / 2,
            f"None of the four predicts whether selection pays. Over {len(by_rule)} families of tables, "
            f"{n_same} of the {len(tests)} rules made from them came down to “always select” or “never”, and "
            "the others did no better. A property may still bear on how much is gained or lost, but whether "
            "there is a gain depends on the model.",
            f"Of the {len(tests)} rules made from them, {n_shown or 'none'} beat “always select” or “never”.",
        ),
        f"These gains are those of {name}, at the size that it chose without asking the model.",
        export="properties-answer",
    )
    download_table(tests, f"each rule's lead over the dullest. {under(scores)}", name="properties")

# %% [markdown]
# ## Finding the true causes
#
# People also select in order to learn which columns matter. On real tables nobody knows the answer, so we
# make tables in which we do. In each kind of {numref}`table-designs`, four columns *a* to *d* make a signal,
# and the class says whether signal plus noise is high or low. {numref}`fig-causes` shows who finds them.

# %%
table(causes.designs(), "The generated tables. All their other columns are noise.", name="designs")
usual = ["auto", "anova", "relieff", "cfs", "cmim", "jmi", "l1", "rfe", "forest", "boosting"]
found = causes.recovery(finders or usual, repeats, seed)
with attempt("A count of the causes found"):
    need(not found["own"].all(), "none of these methods takes a size")
    hits = causes.means(found[~found["own"]], "found")
    show(
        plots.causes_found(hits),
        f"How many of the {causes.CAUSES} causes are among {causes.CAUSES} picks, as a mean over "
        f"{count(repeats, 'table')} of each kind. The remaining picks are false.",
        "A grid of methods by kinds of generated table, shaded by the causes found.",
        name="causes",
    )
    need(set(usual) <= set(hits.index), "it describes the usual ten methods")
    straight = ["anova", "l1", "rfe"]
    trees = ["forest", "boosting"]
    say(
        when(
            hits.loc[straight, "curved"].max() < 1 and hits.loc[trees, "curved"].min() > 3,
            "Each method finds the kind of cause that it was built for. Those that fit straight lines miss a "
            "curve, which trees find.",
        ),
        when(
            hits.loc[["l1", "rfe"], "look-alikes"].min() > hits.loc[trees, "look-alikes"].max() + 1,
            "But trees are fooled by look-alikes, where a linear model can tell the original from its copy.",
        ),
        when(
            hits.loc["auto"].drop("pairs").min() > 3.5,
            "The method auto does both, though we built it with such tables in mind.",
        ),
        when(
            hits["pairs"].idxmax() == "relieff" and hits["pairs"].drop("relieff").max() < 1,
            "Only ReliefF finds columns that matter in pairs alone.",
        ),
    )

# %% [markdown]
# That was with the true number given. {numref}`table-false-picks` leaves the size to the method. For
# classes, our L1 has a fixed charge. A higher one would keep fewer columns.

# %%
with attempt("A count of false picks"):
    need(found["own"].any(), "none of these methods chooses its own size")
    right, false = (causes.means(found[found["own"]], value) for value in ("found", "false"))
    table(
        (right.map("{:.1f}".format) + " true, " + false.map("{:.1f} false".format)).T.rename_axis("table"),
        "Causes found, and false picks, at the size that each method chose. A method must keep at least one.",
        name="false-picks",
        data=pd.concat([right.T.add_suffix(" found"), false.T.add_suffix(" false")], axis=1).rename_axis(
            "table"
        ),
    )
    on_noise = false[causes.NO_CAUSE]
    say(
        "Where there is no cause at all, the number of columns kept is "
        f"{series(f'{number:.0f} for {label(name)}' for name, number in on_noise.items())}.",
        when(
            on_noise.max() > 10 and false["look-alikes"].min() > causes.CAUSES,
            "Among look-alikes, every method keeps more copies than there are causes. So being picked is no "
            "proof that a column is a cause.",
        ),
    )

# %% [markdown]
# For a list with a known error rate, see [False discoveries](false-discoveries.ipynb).
#
# ## Take-away
#
# **Our advice:** select for a smaller table, and do not expect a better score. Name your model to
# `AutoSelector`, and check what that costs on your own table, as [Your data](your-data.ipynb) shows.

# %%
say(advice, export="when-it-pays")
say(which, export="which-method")

# %% tags=["site", "unseen"]
with attempt("A figure for the front page"):
    need(len(named), "the run is no contest")
    show(
        plots.for_each_model(named.pivot_table("gain", "family", "model"), alpha),
        "What AutoSelector did to each model's score. A dot is a table, or the mean of related ones. The "
        f"diamond is their mean, and the bar its {1 - alpha:.0%} interval. Right of the line, the model got "
        "better.",
        "For each model, the points gained on each table after selection, and their mean.",
        export="headline-figure",
        name="for-each-model",
    )
say(
    f"The findings under “What to do” rest on a contest on {count(len(fresh.datasets), 'new table')}, and on "
    "our own benchmark.",
    basis,
    export="modern-basis",
)
table(leaderboards.tables(fresh), "The contest's tables.", name="contest-tables", export="contest-tables")
table(leaderboards.tables(scores), "The tables, by kind.", name="benchmark-tables", export="benchmark-tables")

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why can a useless column hurt KNN more than it hurts a tree?
# 2. A method keeps nine columns in ten, and has the best mean score. Is it the best selector?

# %% [markdown] tags=["solution"]
# 1. Every column counts in KNN's distance. A tree need never split on it.
# 2. That does not follow: it has hardly selected. Compare it with the others at the same size.

# %% [markdown] tags=["exercise"]
# **By hand.** One class has the values 1 and 3, and the other 5 and 7. What is the column's F?

# %% tags=["solution"]
between, within = 4 * 2**2, 4 * 1**2
f_value = (between / 1) / (within / 2)
print(f_value)

# %% tags=["check"]
mark("selection-today 1", f_value)

# %% [markdown] tags=["exercise"]
# **In code.** In `fslib.load_scores("modern").table`, keep the rows of the method `cmim` at the size `"10"`.
# Which `classifier` has the lowest mean `difference`, and so misses the other columns most?

# %% tags=["solution"]
rows = fslib.load_scores("modern").table.query("method == 'cmim' and size == '10'")
lowest = rows.groupby("classifier")["difference"].mean().idxmin()
print(lowest)

# %% tags=["check"]
mark("selection-today 2", lowest)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `featured` to `cmim`. Which figures and tables change, and which cannot?

# %% tags=["solution"]
print("Those that test or follow the featured method change. The leaderboards treat all alike, and do not.")
