# %% [markdown]
# # Which method should you use?
#
# **Can the shape of a dataset tell you which method to choose?** This is the thesis's question 5.
#
# <!-- export: question-5 -->
#
# <!-- export: advice -->
#
# *Aims:* derive guidelines as the thesis did, and test any guideline on data it has not seen.
# *Prerequisites:* [design cells](datasets.ipynb), and decision trees. *Time:* 45 minutes.

# %% tags=["parameters"]
from fslib.chapter.options import Classifier, Datasets, Method, Metric, Probability, RunName, Settings

run: RunName = "thesis"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
methods: list[Method] = []  # Only these methods; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
settings: Settings = []  # Changes to the protocol, such as bins or folds; these repeat the experiment
metric: Metric = "protocol"  # The score; by default the protocol's own
alpha: Probability = 0.05  # One less the coverage of intervals
development_run: RunName = "corrected"  # The run that rules are fitted to before they are validated
validation_run: RunName = "validation"  # The run of unseen datasets

# %%
from functools import partial

import pandas as pd

import fslib
from fslib.analysis import guidelines, paired
from fslib.analysis.figures import decision_tree, look, panels, shared_legend
from fslib.analysis.guidelines import ADVISED_EXPONENT, ADVISED_METHOD, CHOSEN_WITH
from fslib.analysis.names import count, label, literal, p_text, series
from fslib.analysis.scores import need
from fslib.chapter.display import attempt, check, say, show, table
from fslib.chapter.runs import dataset_names, describe, of_classes, open_scores

scores = of_classes(open_scores(run, datasets, methods, classifiers, settings, metric))
pairs = guidelines.by_pair(scores.without_random())
say(describe(scores))

# %% [markdown]
# ## The winners
#
# [The thesis](bibliography.md) names the best method for each dataset and classifier. We average over sizes,
# and show every method that ties.

# %%
won = guidelines.winners(pairs)
names = won.apply(
    lambda row: "all tie" if row.all() and len(row) > 1 else " = ".join(map(label, row.index[row])), axis=1
)
by_dataset = names.unstack("classifier")[scores.classifiers].sort_index(level="cell")
table(
    by_dataset.rename(index=dataset_names(scores), level="dataset"), "The winning method. † marks a stand-in."
)
outright = won[won.sum(axis=1) == 1].sum()
say(
    f"Of {count(len(won), 'case')}, {(won.sum(axis=1) > 1).sum()} are ties; on a narrow table many methods "
    "pick the same columns.",
    "Outright wins: "
    f"{series(f'{label(method)} {wins}' for method, wins in outright.sort_values(ascending=False).items())}.",
)

# %% [markdown]
# ## From winners to trees
#
# For each task and classifier, a decision tree learns the winner from three questions about the dataset. Tied
# winners share a vote, and where votes tie the better mean decides. In the thesis's design, a leaf can rest
# on as few as two datasets.

# %%
trees = guidelines.fit_trees(pairs)
for digit, task in enumerate(["binary", "multiclass"]):
    if task in scores.tasks:
        figure, axes = panels(-(-len(scores.classifiers) // 2), 2, 2.5)
        for ax in axes:
            ax.axis("off")
        for ax, classifier in zip(axes, scores.classifiers, strict=False):
            decision_tree(ax, trees[str(digit), classifier], ["many\nfeatures?", "many\nrows?", "balanced?"])
            ax.set_title(f"{literal(label(classifier))}, {task}", weight="bold")
        show(
            figure,
            f"Our trees for {task} tasks (thesis Figures 5.6 and B.1). Read from the left; the table below "
            "has the same answers.",
            f"A decision tree for each classifier that leads from a {task} dataset's shape to a method.",
        )

# %% [markdown]
# Reading each tree at its eight corners gives the thesis's Tables 5.2 and 5.3. If those tables describe
# something real, ours should resemble them.

# %%
ours, theirs = guidelines.tree_rule(pairs), guidelines.published_rule()
entries = {
    key: f"{label(method)} / {label(theirs.get(key, '–'))}" + " ✓" * (method == theirs.get(key))
    for key, method in ours.items()
}
entries = pd.Series(entries).unstack()[scores.classifiers].rename_axis("cell")
table(
    entries,
    "Our entry / the published one. A cell's digits are: multiclass, many features, many rows, balanced.",
)
agreement = ""
with attempt("The comparison with the published tables"):
    match = guidelines.agreement(ours, theirs)
    agreement = (
        f"Our refitted tables agree with {match['same']} of {match['entries']} published entries. "
        f"Shuffled, they would agree with {match['chance']:.1f} ({p_text(match['p'])})."
    )
    say(agreement)

# %% [markdown]
# ## Does following a rule help?
#
# A rule's **regret** on a dataset is how many points it scores below the method that was best there. Nobody
# can reach zero by choosing a method, since the best is known only afterwards. But "no selection" can fall
# below zero, where keeping everything beats every method. A rule is worth having if its regret is smaller
# than that of simpler rules.
#
# It must be scored on datasets that it was not fitted to. We first leave out one *family* of related datasets
# at a time, and refit both the trees and the choice of one fixed method on the rest.

# %%
held_out = partial(guidelines.regrets, with_published=False)
development = of_classes(open_scores(development_run, metric=metric))
for source in scores, development:
    with attempt(f"The test under “{source.run.protocol.name}”"):
        regret = (
            guidelines.leave_family_out(source, held_out).groupby("classifier").mean().loc[source.classifiers]
        )
        table(
            regret,
            f"Mean regret in points of {label(source.metric)}, leaving out a family at a time, under "
            f"“{source.run.protocol.name}”.",
        )

# %% [markdown]
# The published tables were fitted to the study's own datasets, so they need new ones. For this we froze
# every rule, and only then ran the validation datasets.

# %%
validation = of_classes(open_scores(validation_run, metric=metric))
unseen = validation.datasets[~validation.datasets.index.isin(development.datasets.index)]
strangers = unseen.index[~unseen["family"].isin(development.datasets["family"])]
shared = [name for name in development.classifiers if name in validation.classifiers]
comparable = development.only(classifier=shared or development.classifiers)
frozen = comparable.only(
    classifier=[name for name in shared if name in CHOSEN_WITH] or comparable.classifiers
)
lacking = sorted({cell for cell, _ in theirs} - set(unseen["cell"]))
say(
    describe(validation),
    f"They leave {count(len(lacking), 'design cell')} untested ({series(lacking)}).",
    f"{len(unseen) - len(strangers)} are relatives of the development datasets, so we also score without "
    "them.",
    *(
        f"{label(name)} was not run on them, so its tables get only the test above."
        for name in dict.fromkeys([*scores.classifiers, *development.classifiers])
        if name not in validation.classifiers
    ),
)
tables_verdict = ""
with attempt("The validation"):
    need(len(strangers) > 1, "it needs two or more datasets that are unrelated to the development run's")
    test = guidelines.by_pair(validation.only(dataset=unseen.index))
    fixed = guidelines.fixed_method(guidelines.by_pair(frozen), test)
    by_case = guidelines.regrets(guidelines.by_pair(comparable), test, with_published=True, fixed=fixed)
    regret = by_case.groupby("dataset").mean()
    gaps = paired.against_zero(
        regret.drop(columns="one fixed method").rsub(regret["one fixed method"], axis=0), alpha
    )
    bounds = pd.DataFrame(
        {rule: paired.bootstrap_interval(regret[rule], alpha) for rule in regret}, ["from", "to"]
    ).T
    summary = pd.concat(
        [regret.mean().rename("regret"), bounds, regret.loc[strangers].mean().rename("without relatives")],
        axis=1,
    )
    table(
        summary.join(
            gaps[["verdict", "p"]].rename(columns={"verdict": "against the fixed method"})
        ).rename_axis("rule"),
        f"Mean regret on unseen datasets over {series(validation.classifiers)}, in points, with "
        f"{1 - alpha:.0%} intervals. The fixed method is {label(fixed)}, the best on the development run "
        f"with {series(frozen.classifiers)}.",
    )
    mean, verdict = regret.mean(), gaps.loc["published tables", "verdict"]
    relation = "not distinguishable from" if verdict == "not different" else f"{verdict} than"
    tables_verdict = (
        f"On {len(regret)} unseen datasets the published tables have a regret of "
        f"{mean['published tables']:.2f} points, our refitted trees "
        f"{mean['refitted trees']:.2f}, and always using {label(fixed)} {mean['one fixed method']:.2f}. By "
        "a paired test, the published tables are "
        f"{relation} "
        "that one method."
    )
    say(tables_verdict)

# %% [markdown]
# The thesis has a table for each classifier, and an average could hide one that works. So each gets its own
# test.

# %%
with attempt("That test"):
    tabled = [name for name in validation.classifiers if any(name == key[1] for key in theirs)]
    need(tables_verdict and tabled, "it needs the validation above, with one of the thesis's classifiers")
    lead = (by_case["one fixed method"] - by_case["published tables"]).droplevel("cell").unstack()[tabled]
    tests = paired.against_zero(lead, alpha)
    table(
        by_case.groupby("classifier")
        .mean()
        .loc[tabled, ["published tables", "refitted trees", "one fixed method"]]
        .join(tests[["p", "verdict"]]),
        "Mean regret on unseen datasets with each classifier, in points. The test compares the published "
        "table with the fixed method, and p is adjusted.",
    )
    ahead = tests.index[tests["verdict"] == "better"]
    say(
        f"The published table beats always using {label(fixed)} with {series(ahead)}."
        if len(ahead)
        else f"No classifier's published table is shown to beat always using {label(fixed)}."
    )

# %% [markdown]
# ## Our advice
#
# We fixed one method and one size from the `corrected` run of the study's datasets with NB, KNN and LDA,
# before running any validation dataset. We looked for a cheap method that did well both over all sizes and at
# the size that lost least. Here is how that choice fares.

# %%
figure, axes = panels(1, 2, 3.2, sharey=True)
sources = {"development": comparable, "validation": validation}
for ax, (title, source) in zip(axes, sources.items(), strict=True):
    curves = source.table.pivot_table("difference", "exponent", "method")
    for method in source.methods:
        ax.plot(curves[method], **look(method), linewidth=2.8 if method == ADVISED_METHOD else 1)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set(
        title=f"{title}: {count(len(source.datasets), 'dataset')}",
        xlabel="size exponent e, for $m^e$ of $m$ features",
        xticks=source.exponents,
    )
axes[0].set_ylabel(f"points of {label(validation.metric)} gained")
shared_legend(figure)
show(
    figure,
    f"The mean gain over keeping all features, with {series(comparable.classifiers)}. Compare the gap "
    f"between sizes with the gap between methods. The thick line is {label(ADVISED_METHOD)}.",
    "Mean difference from the baseline against subset size for each method, on the development and "
    "validation datasets.",
    export="headline-figure",
)
advice = (
    f"Our advice is {label(ADVISED_METHOD)}, keeping m^{ADVISED_EXPONENT} of m features; this validation "
    "run cannot score it."
)
HEADERS = {"mean": "mean gain (points)", "low": "from", "high": "to"}
with attempt("A score for our advice"):
    new = validation.only(dataset=unseen.index)
    best_choice = (
        new.without_random()
        .table.groupby(["dataset", "classifier"])["difference"]
        .max()
        .clip(lower=0)
        .groupby("dataset")
        .mean()
    )
    gains = new.only(method=ADVISED_METHOD).table.pivot_table("difference", "dataset", "exponent")
    need(ADVISED_EXPONENT in gains, "the run lacks that size")
    sizes = paired.against_zero(gains, alpha)[["mean", "low", "high", "median"]].assign(
        regret=gains.rsub(best_choice, axis=0).mean()
    )
    sizes["features kept"] = (
        new.table["n_selected"]
        .div(new.table["dataset"].map(unseen["n_features"]))
        .groupby(new.table["exponent"])
        .mean()
    )
    table(
        sizes.rename(columns=HEADERS),
        f"{label(ADVISED_METHOD)} on the unseen datasets. Regret here is against the best method and size, "
        "or all features if that is better.",
        formats={"exponent": "g", "features kept": ".0%"},
    )
    advised, cut = sizes.loc[ADVISED_EXPONENT], sizes.iloc[0]
    followed = guidelines.advice_gains(new)
    tests = paired.against_zero(followed, alpha)
    table(
        tests.rename(columns=HEADERS),
        "The advice with each classifier, on the unseen datasets. Wins, ties and losses count datasets; p is "
        "adjusted.",
    )
    cases = followed.stack()
    largest, titles = cases.nlargest(3), dataset_names(new)
    if len(cases) > 10 and largest.min() > 0:
        say(
            "A mean can lean on a few cases. The three largest gains, in points, are",
            series(f"{gain:.0f} ({titles[key]}, {label(name)})" for (key, name), gain in largest.items())
            + ".",
            f"Without them the mean is {cases.drop(largest.index).mean():+.1f}.",
        )
    costs = [
        f"With {label(row.Index)} the loss is significant: {row.mean:+.1f} points, and worse on {row.losses} "
        f"of the {len(followed)}."
        for row in tests.query("verdict == 'worse'").itertuples()
    ]
    advice = " ".join(
        [
            f"If you need fewer columns, use {label(ADVISED_METHOD)}, cut gently to m^{ADVISED_EXPONENT} "
            f"of m, and check the result with your own classifier. On {len(gains)} unseen datasets that kept "
            f"{advised['features kept']:.0%} of the columns. It changed {label(new.metric)} by a median of "
            f"{advised['median']:+.1f} points, and a mean of {advised['mean']:+.1f} "
            f"({advised['low']:+.1f} to {advised['high']:+.1f}), over {series(new.classifiers)}.",
            *costs,
            f"Cutting to m^{cut.name} changed it by a median of {cut['median']:+.1f}, and a mean of "
            f"{cut['mean']:+.1f}.",
        ]
    )
    say(
        f"The advice's regret against the best choice in hindsight is {advised['regret']:.1f} points, and "
        f"that of keeping everything {best_choice.mean():.1f}."
    )
with attempt("A comparison of classifiers"):
    table(
        paired.against_zero(guidelines.advice_gains(development), alpha).rename(columns=HEADERS),
        "The same on the development datasets, from which the advice was chosen.",
    )

# %% [markdown]
# `fslib.guideline` gives both answers for any shape. To measure the choice on your own table instead, see
# [Your data](your-data.ipynb).

# %% tags=["lesson"]
print(fslib.guideline(n_instances=2000, n_features=50, n_classes=3, class_balance=0.9, classifier="knn"))

# %% [markdown]
# ## Take-away
#
# A guideline is a model, and can overfit like any other. Test it on new datasets, against the dullest rule
# you can think of.

# %%
say(agreement, tables_verdict or "These runs cannot validate a guideline.", export="question-5")
say(advice, export="advice")

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why leave out a family, and not one dataset?
# 2. Why is regret a better yardstick than how often a rule names the winner?

# %% [markdown] tags=["solution"]
# 1. Relatives share rows or sources. With one left in the training set, the test is not on new data.
# 2. Naming the runner-up may cost a hundredth of a point or ten points. Only regret tells those apart.

# %% [markdown] tags=["exercise"]
# **By hand.** On three datasets, method P scores 90, 70 and 80, and method Q scores 89, 69 and 88. P wins
# more often. What is the mean regret of always using P, to two decimals?

# %% tags=["solution"]
regret_of_p = (0 + 0 + 8) / 3
print(f"P: {regret_of_p:.2f}, Q: {(1 + 1 + 0) / 3:.2f}")

# %% tags=["check"]
check(
    regret_of_p,
    pd.DataFrame({"P": [90, 70, 80], "Q": [89, 69, 88]})
    .apply(lambda row: row.max() - row["P"], axis=1)
    .mean(),
)

# %% [markdown] tags=["exercise"]
# **In code.** Score the trees on the very datasets they were fitted to, with `guidelines.regrets(pairs,
# pairs, with_published=False)`. What is their mean regret? Compare it with the first regret table.

# %% tags=["solution"]
in_sample = guidelines.regrets(pairs, pairs, with_published=False)["refitted trees"].mean()
print(f"{in_sample:.2f} points. The gap to the held-out regret is what the trees memorised.")

# %% tags=["check"]
check(in_sample, held_out(pairs, pairs)["refitted trees"].mean())

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Switch `metric` to the other score. How many of our entries stay the same?

# %% tags=["solution"]
from fslib.analysis.scores import scores_of

other = scores_of(scores.run, "accuracy" if scores.metric == "balanced_accuracy" else "balanced_accuracy")
again = guidelines.agreement(guidelines.tree_rule(guidelines.by_pair(other.without_random())), ours)
print(f"{again['same']} of {again['entries']}, from the very same predictions")
