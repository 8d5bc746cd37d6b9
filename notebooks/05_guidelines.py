# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which method should you use?
#
# **Can the shape of a table tell you which method to choose?**
#
# <!-- export: question-5 -->
#
# <!-- export: advice -->
#
# *Aims:* derive guidelines as the thesis did, and test any guideline on data that it has not seen.
# *Prerequisites:* [design cells](datasets.ipynb), and decision trees. *Time:* 45 minutes.

# %% tags=["parameters"]
from fslib.book import Classifier, Datasets, Method, Metric, Probability, RunName, Settings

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

from fslib.book import (
    against_zero,
    attempt,
    count,
    dataset_names,
    describe,
    design,
    download_scores,
    download_table,
    guidelines,
    label,
    mark,
    need,
    of_classes,
    p_text,
    plots,
    say,
    series,
    show,
    table,
    under,
    when,
    widget,
)

# %% [markdown]
# The thesis that this book repeats {cite:p}`njoku2021` ends with two tables of guidelines. Look up your
# table's shape and your classifier, and they name a method. We rebuild those tables, and then do what the
# thesis could not: try them on new datasets.
#
# ## The winners
#
# The guidelines start from the best method in each *case*, which is one dataset with one classifier. We
# average over sizes, and count how often each method is best, alone or in a tie.

# %% tags=["lesson"]
import fslib

scores = fslib.load_scores(run, datasets, methods, classifiers, settings, metric)
results = scores.without_random().table
gains = results.pivot_table("difference", ["dataset", "classifier"], "method").round(9)
is_best = gains.eq(gains.max(axis=1), axis=0)
is_best.sum().sort_values(ascending=False).to_frame(f"best, of {len(gains)} cases").T

# %%
scores = of_classes(scores)
pairs = guidelines.by_pair(scores.without_random())
say(
    when(
        is_best.mean().max() < 0.5 and is_best.any().all(),
        "Every method is best somewhere, and none is best in even half the cases. So a rule that knew which "
        "to use where would be worth having.",
    ),
    f"In {count((is_best.sum(axis=1) > 1).sum(), 'case')} the best is a tie; on a narrow table many methods "
    "pick the same columns.",
)
say(describe(scores))
download_scores("guidelines-scores", scores, "these scores")
names = guidelines.winners(pairs).apply(lambda row: " = ".join(map(label, row.index[row])), axis=1)
names = names.unstack("classifier")[scores.classifiers].sort_index(level="cell")
download_table(
    names.rename(index=dataset_names(scores), level="dataset"),
    f"the winners of every case. † marks a stand-in. {under(scores)}",
    name="winners",
)

# %% [markdown]
# ## From winners to trees
#
# A table's shape is its {term}`design cell`: four answers of yes or no. {numref}`table-cut-offs` gives the
# cut-offs, which the thesis found by clustering a catalogue of datasets.

# %%
table(
    design.cut_offs().to_frame("is 1 for"),
    "The four digits of a cell, in order. So 1011 is multiclass, with few columns, many rows and a good "
    "balance.",
    name="cut-offs",
)

# %% [markdown]
# For each task and classifier, a decision tree learns the winner from the other three answers. Tied winners
# share a vote. {numref}`fig-trees` shows one classifier's trees. Bear in mind that the thesis has two
# datasets in a cell, so a leaf can rest on just those two.

# %%
show(
    plots.trees(guidelines.fit_trees(pairs), scores.classifiers[-1]),
    f"Our trees for {label(scores.classifiers[-1])}, to be read from the left (the thesis's Figures 5.6 and "
    f"B.1). {under(scores)}",
    "A decision tree for each task that leads from a dataset's shape to a method.",
    name="trees",
)

# %% [markdown]
# Reading the trees at every cell gives a table of guidelines. If we have repeated the thesis faithfully, ours
# should resemble the published ones. {numref}`table-guidelines` has both.

# %%
ours = guidelines.tree_rule(pairs)
theirs = guidelines.published_rule()
both = (
    pd.DataFrame({"ours": ours, "published": theirs})
    .dropna(subset="ours")
    .rename_axis(["cell", "classifier"])
)
entries = both.fillna("–").map(label).agg(" / ".join, axis=1).unstack()[scores.classifiers]
table(
    entries,
    f"Our entry / the published one (the thesis's Tables 5.2 and 5.3). {under(scores)}",
    name="guidelines",
    data=both,
)
with attempt("The comparison with the published tables"):
    match = guidelines.agreement(ours, theirs)
    say(
        f"They agree in {match['same']} of {match['entries']} entries, where chance would give "
        f"{match['chance']:.0f} ({p_text(match['p'])}).",
        when(
            match["p"] < alpha,
            "So we often find the same winners. But we used much the same datasets, and this says nothing "
            "yet about new ones.",
        ),
    )

# %% [markdown]
# ## Does following a rule help?
#
# We need a way to score a rule. Its {term}`regret` in one case is how many {term}`points` it falls short of
# the method that turned out best there. Smaller is better. And we need datasets that the rule has never seen.
# So we froze every rule, and only then ran a second set, the *validation* datasets.
#
# The dullest rule ignores the shape, and always uses one method. This is the mean regret of each such rule on
# the validation datasets, where a {term}`family` of related ones counts once:

# %% tags=["lesson"]
validation = fslib.load_scores(validation_run, metric=metric)
new_gains = validation.table.pivot_table("difference", ["dataset", "classifier"], "method")
best = new_gains.drop(columns="random", errors="ignore").max(axis=1)
regrets = new_gains.rsub(best, axis=0).groupby("dataset").mean()
validation.by_family(regrets).mean().sort_values().round(2).to_frame("regret").T

# %%
validation = of_classes(validation)
say(describe(validation))
download_scores("guidelines-validation-scores", validation, "the validation scores")

# %% [markdown]
# A guideline is worth having only if it does better than that. Here is the regret of the thesis's. For each
# case we look up the method that its tables name, and take that method's shortfall.

# %% tags=["lesson"]
published = fslib.load_published("guidelines")
published["cell"] = published["task"].map({"binary": "0", "multiclass": "1"})
for digit in "features", "instances", "class_balance":
    published["cell"] += published[digit].astype(str)

shortfall = new_gains.rsub(best, axis=0).melt(value_name="regret", ignore_index=False).reset_index()
shortfall["cell"] = shortfall["dataset"].map(validation.datasets["cell"])
followed = shortfall.merge(published, on=["cell", "classifier", "method"])
by_dataset = followed.groupby("dataset")["regret"].mean()
print(f"following the thesis: {validation.by_family(by_dataset).mean():.2f}")

# %% [markdown]
# To be fair, the one fixed method must be named
# beforehand too, so we take the best on the thesis's datasets, here called the *development* datasets.
# {numref}`table-regret` compares each rule with it by {term}`Wilcoxon's test`.

# %%
development = of_classes(fslib.load_scores(development_run, metric=metric))
unseen = validation.datasets[~validation.datasets.index.isin(development.datasets.index)]
unrelated = unseen.index[~unseen["family"].isin(development.datasets["family"])]
shared = [name for name in development.classifiers if name in validation.classifiers]
comparable = development.only(classifier=shared or development.classifiers)
frozen = comparable.only(
    classifier=[name for name in shared if name in guidelines.CHOSEN_WITH] or comparable.classifiers
)
answer = "These runs cannot test a guideline."
with attempt("The validation"):
    need(len(unrelated) > 1, "it needs two or more datasets that are unrelated to the development run's")
    test = guidelines.by_pair(validation.only(dataset=unseen.index))
    fixed = guidelines.fixed_method(guidelines.by_pair(frozen), test)
    by_case = guidelines.regrets(guidelines.by_pair(comparable), test, with_published=True, fixed=fixed)
    by_dataset = by_case.groupby("dataset").mean()
    regret = validation.by_family(by_dataset)
    leads = against_zero(
        regret.drop(columns="one fixed method").rsub(regret["one fixed method"], axis=0), alpha
    )
    summary = against_zero(regret, alpha)[["mean", "low", "high"]].rename(columns={"mean": "regret"})
    summary["without relatives"] = validation.by_family(by_dataset.loc[unrelated]).mean()
    table(
        summary.join(
            leads[["verdict", "p"]].rename(columns={"verdict": "against the fixed method"})
        ).rename_axis("rule"),
        f"Mean regret on unseen datasets, in points, with {1 - alpha:.0%} intervals. A family counts once. "
        "The fixed method is "
        f"{label(fixed)}. {len(unseen) - len(unrelated)} datasets share a source with a development one, so "
        f"we also score without those relatives. {under(validation)}",
        name="regret",
    )
    mean = regret.mean()
    figures = (
        f"On {len(by_dataset)} new datasets, following the thesis's guidelines fell "
        f"{mean['published tables']:.2f} points short of the best method on average. Always using one "
        f"method, chosen beforehand, fell {mean['one fixed method']:.2f} short."
    )
    no_better = leads.loc["published tables", "verdict"] != "better"
    answer = when(
        no_better,
        f"Not that we can show. {figures} A table's shape does not seem to say which method will win.",
        figures,
    )
    say(
        when(
            no_better and leads.loc["refitted trees", "verdict"] != "better",
            "Neither the published tables nor our own trees beat the one fixed method. What the trees "
            "learnt about their datasets does not carry over to new ones.",
        ),
        when(
            mean["no selection"] < mean["one fixed method"],
            "On average, keeping every column does better than any of them. It is not one of the methods, "
            "so in a case where it beats them all its regret is below zero.",
        ),
    )
    lacking = sorted({cell for cell, _ in theirs} - set(unseen["cell"]))
    if lacking:
        say(f"These datasets leave {count(len(lacking), 'design cell')} untested ({series(lacking)}).")

# %% [markdown]
# The thesis has guidelines for each classifier, and an average could hide a set that works. So each gets its
# own test, in {numref}`table-regret-by-classifier`.

# %%
with attempt("That test"):
    tabled = [name for name in validation.classifiers if any(name == key[1] for key in theirs)]
    need(len(unrelated) > 1 and tabled, "it needs the validation above, with one of the thesis's classifiers")
    lead = (by_case["one fixed method"] - by_case["published tables"]).droplevel("cell").unstack()[tabled]
    tests = against_zero(validation.by_family(lead), alpha)
    rules = ["published tables", "refitted trees", "one fixed method"]
    means = (
        validation.by_family(by_case[rules].droplevel("cell").unstack()).mean().unstack(0).loc[tabled, rules]
    )
    table(
        means.join(tests[["p", "verdict"]]),
        "Mean regret on unseen datasets with each classifier. The test compares the published table with "
        f"the fixed method. {under(validation)}",
        name="regret-by-classifier",
    )
    ahead = list(tests.index[tests["verdict"] == "better"])
    say(
        when(
            not ahead,
            f"None of them is shown to beat always using {label(fixed)}.",
            f"The published table beats always using {label(fixed)} with {series(ahead)}.",
        )
    )
with attempt("A test within the first datasets"):
    held_out = partial(guidelines.regrets, with_published=False)
    within = {}
    for first in scores, development:
        within[first.run.protocol.name] = guidelines.leave_family_out(first, held_out)
    download_table(
        pd.concat(within, names=["protocol"]).groupby(["protocol", "classifier"]).mean(),
        "a second test, without new data: mean regret when each family of related datasets is left out in "
        "turn, and the rules are fitted to the rest.",
        name="regret-leaving-out",
    )

# %% [markdown]
# ## Our advice
#
# We have one piece of advice: [measure the size with your own model](selection-today.ipynb#the-answer). Where
# you cannot, and have only the thesis's eight methods, here is a rule of thumb.
#
# If the shape cannot choose the method, what is left to choose? The size. In {numref}`fig-size-and-method`,
# compare the climb of each line with the distances between the lines.

# %%
show(
    plots.size_and_method({"development": comparable, "validation": validation}),
    f"The mean gain over keeping all columns, with {series(comparable.classifiers)}. The thick line is "
    f"{label(guidelines.ADVISED_METHOD)}. {under(validation)}",
    "Mean difference from the baseline against subset size for each method, on the development and "
    "validation datasets.",
    name="size-and-method",
)

# %% [markdown]
# In numbers, for the methods that use the labels:

# %% tags=["lesson"]
with_labels = validation.table.query("method not in ('spec', 'random')")
apart = {}
for factor in "size", "method":
    means = validation.by_family(with_labels.pivot_table("difference", "dataset", factor)).mean()
    apart[factor] = means.max() - means.min()
    print(f"the best and the worst {factor} are {apart[factor]:.1f} points apart")

# %%
size_first = when(
    apart["size"] > 2 * apart["method"],
    "How many columns you keep matters more than which method picks them. On new datasets, the gentlest "
    f"and the deepest cut are {apart['size']:.1f} points apart. Leaving out SPEC, the best and the worst "
    f"method are {apart['method']:.1f} apart.",
)
say(size_first, export="size-first")

# %% [markdown]
# So the rule of thumb is one method and a gentle cut: [JMI](theory.ipynb#jmi), at a {term}`size exponent` of
# 0.9. At that size the methods that use the labels are close, and several would do. The fixed method above
# was the best *on average over all sizes*. JMI is quick, and did well both on average and at this size. We
# chose it on the development datasets, with NB, KNN and LDA, before running any validation dataset. This is
# its median gain on the validation datasets, in points, at each size:

# %% tags=["lesson"]
jmi = validation.table.query("method == 'jmi'")
by_size = jmi.pivot_table("difference", "dataset", ["classifier", "exponent"])
validation.by_family(by_size).median().unstack().round(1)

# %% [markdown]
# {numref}`table-advice` tests that size with each classifier. The interval is for the mean. The
# verdict is from Wilcoxon's test, which goes by ranks, so the two can disagree.

# %%
keeps = series(f"{round(m**guidelines.ADVISED_EXPONENT)} of {m}" for m in (20, 100))
advice = (
    f"As a rule of thumb among the thesis's eight methods, choose {label(guidelines.ADVISED_METHOD)}, and "
    f"cut gently. Raise your number of columns to the power {guidelines.ADVISED_EXPONENT}, and keep that "
    f"many: {keeps}."
)
with attempt("A score for the rule of thumb"):
    new = validation.only(dataset=unseen.index)
    followed = guidelines.advice_gains(new)
    tests = against_zero(followed, alpha)
    table(
        tests,
        "The rule of thumb against all columns, on unseen datasets, in points. Wins, ties and losses count "
        f"families. {under(new)}",
        name="advice",
    )
    advised = new.only(method=guidelines.ADVISED_METHOD).table.pivot_table(
        "difference", "dataset", "exponent"
    )
    typical = new.by_family(advised).median()
    gentle = typical[guidelines.ADVISED_EXPONENT]
    deep = typical.iloc[0]
    worse = tests.query("verdict == 'worse'")
    kinds = {"lda": "a linear classifier (LDA)", "mlp": "a neural network (MLP)"}
    losses = series(
        f"{-row.mean:.1f} for {kinds.get(row.Index, label(row.Index))}" for row in worse.itertuples()
    )
    deep_mean = new.by_family(advised).mean().iloc[0]
    small_price = abs(gentle) < 0.5 and deep < -1 and len(worse) and worse["mean"].between(-3, 0).all()
    advice += " " + when(
        small_price and typical.index[0] == 0.5,
        f"We tried this on {len(advised)} new datasets. On the typical one it made no difference, though it "
        f"is not free for every model: the mean loss in points was {losses}. Cutting down to the square root "
        f"cost {-deep:.1f} points on the typical dataset, and {-deep_mean:.1f} on average.",
        f"On {len(advised)} unseen datasets its median gain was {gentle:+.1f} points.",
    )
    cases = followed.stack()
    kept = new.only(method=guidelines.ADVISED_METHOD, exponent=guidelines.ADVISED_EXPONENT).share_kept.mean()
    overall = (
        f"Over all classifiers, the median gain is {gentle:+.1f} points, and the mean {cases.mean():+.1f}."
    )
    if len(cases) > 10:
        rest = cases.drop(cases.nlargest(3).index)
        overall += f" Without its three largest gains the mean is {rest.mean():+.1f}."
    say(
        overall,
        when(
            small_price,
            f"The rule keeps {kept:.0%} of the columns on average. So it is a way to trim a table at a "
            "small cost, which depends on the classifier. It is no way to a much smaller table, or to a "
            "better model.",
        ),
    )
with attempt("A comparison of classifiers"):
    download_table(
        against_zero(guidelines.advice_gains(development), alpha),
        f"the same on the development datasets, from which the rule was chosen. {under(development)}",
        name="advice-in-development",
    )

# %% [markdown]
# `fslib.guideline` gives that method and size for any shape, with the thesis's entry beside them.

# %% tags=["lesson"]
fslib.guideline(n_instances=2000, n_features=50, n_classes=3, class_balance=0.9, classifier="knn")

# %% [markdown] tags=["site"]
# Or enter your table's shape here. The {term}`class balance` is 1 for classes of equal size.

# %% tags=["site"]
widget("guide", guidelines.form_data())

# %% tags=["site", "unseen"]
say(
    f"The thesis's guidelines, and the choice of {label(guidelines.ADVISED_METHOD)} among its eight "
    f"methods, were tested on {count(len(unseen), 'further dataset')} under the protocol "
    f"“{validation.run.protocol.name}”.",
    export="validation-basis",
)

# %% [markdown]
# ## Take-away
#
# A guideline is a model, and can overfit like any other. Test it on new datasets, against the dullest rule
# you can think of.

# %%
say(answer, export="question-5")
say(advice, export="advice")

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why leave out a family of related datasets, and not one dataset?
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
mark("guidelines 1", regret_of_p)

# %% [markdown] tags=["exercise"]
# **In code.** In `fslib.load_scores("thesis").table`, average `difference` over sizes for each dataset,
# classifier and method. What is the mean regret of always using `rfs`, over those cases, to two decimals?

# %% tags=["solution"]
cases = fslib.load_scores("thesis").table.pivot_table("difference", ["dataset", "classifier"], "method")
regret_of_rfs = (cases.max(axis=1) - cases["rfs"]).mean()
print(f"{regret_of_rfs:.2f}")

# %% tags=["check"]
mark("guidelines 2", regret_of_rfs)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Switch `metric` between `accuracy` and `balanced_accuracy`. The predictions are the
# very same. How often is the winner the same?

# %% tags=["solution"]
winners = []
for name in "accuracy", "balanced_accuracy":
    rows = fslib.load_scores("thesis", metric=name).table
    winners.append(rows.pivot_table("difference", ["dataset", "classifier"], "method").idxmax(axis=1))
print(f"The same in {(winners[0] == winners[1]).mean():.0%} of the thesis's cases")
