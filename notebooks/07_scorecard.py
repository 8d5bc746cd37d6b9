# %% [markdown]
# # The scorecard
#
# **Which of the two papers' claims reproduce, and which survive correction?**
#
# <!-- export: scorecard-answer -->
#
# *Aims:* turn a claim into a rule that can fail, and check printed numbers against each other.
# *Prerequisites:* [runtime](runtime.ipynb), [statistics](statistics.ipynb) and
# [guidelines](guidelines.ipynb). *Time:* 30 minutes.

# %% tags=["parameters"]
from fslib.chapter.options import Classifier, Datasets, Method, Probability, RunName, Settings

run: RunName = "thesis"  # The run to analyse
datasets: Datasets = []  # Only these datasets; any that the run lacks are run now
methods: list[Method] = []  # Only these methods; any that the run lacks are run now
classifiers: list[Classifier] = []  # Only these classifiers; any that the run lacks are run now
settings: Settings = []  # Changes to the protocol, such as bins or folds; these repeat the experiment
alpha: Probability = 0.05  # The significance level
corrected_run: RunName = "corrected"  # The run behind the column "after correction"
clustering_run: RunName = "clustering"  # The run for the second paper

# %%

from fslib.analysis import claims, metrics, runtime, thesis_tests
from fslib.analysis.figures import look, panels, shared_legend
from fslib.analysis.names import count, label, series
from fslib.chapter.display import attempt, bullets, check, say, show, table
from fslib.chapter.runs import describe, of_classes, open_scores
from fslib.data.known import known, suites
from fslib.data.published import published
from fslib.models.registry import THESIS_MODELS

scores = of_classes(open_scores(run, datasets, methods, classifiers, settings))
corrected = of_classes(open_scores(corrected_run))
recorded, machine = runtime.recorded_timings()
say(describe(scores), export="basis")

# %% [markdown]
# ## The thesis's claims
#
# Each claim of [the thesis](bibliography.md) gets one or more conditions, and the table counts those that it
# meets. A claim is **reproduced** if all hold, **partly** if at least a third do, and **not reproduced**
# otherwise. We chose that third, like the thresholds inside the conditions, after the results were known.
# So trust the count more than the word.
#
# A claim is **not testable** if the run lacks what it needs, or if conditions that stay open could change
# the verdict. Claims about selection time are judged on skfeature's recorded times, since that is what the
# thesis ran. Its slow fits were stopped at a cap, and two methods that both hit it cannot be put in order.
#
# The last column applies the same rule to [the corrected protocol](audit.ipynb), with fslib's times. It
# keeps the thesis's own tests; the audit has stricter ones. Read the slopes of time with care in both
# columns: a fixed cost on small tables flattens them, and so does leaving out the fits that hit the cap.

# %%
card = claims.scorecard(scores, recorded.query("library == 'skfeature'"), alpha)
after = claims.scorecard(corrected, runtime.run_timings(corrected, corrected.exponents[0]), alpha)
SURVIVES = {
    "reproduced": "holds",
    "partly": "partly holds",
    "not reproduced": "does not hold",
    "not testable": "not testable",
}
survival = after["verdict"].map(SURVIVES)
table(
    card.drop(columns="rule")
    .rename(columns={"met": "conditions met"})
    .assign(**{"after correction": survival + " (" + after["met"] + "): " + after["ours"]}),
    f"The thesis, claim by claim. The last column rests on {count(len(corrected.datasets), 'dataset')}, with "
    f"{series(corrected.classifiers)}.",
)
table(card[["rule"]], "The conditions behind each verdict.")

# %% [markdown]
# ## Bar by bar
#
# Verdicts are coarse. The author's repository also has charts of the mean change for each classifier, task,
# method and size. They accompany a follow-up paper, and may differ from the thesis's own. Their bars were
# read by pixel, to about a tenth of a point.

# %%
closeness = ""
with attempt("The comparison with the published bars"):
    bars = thesis_tests.beside_published_bars(scores)
    figure, [ax] = panels(height=4.4)
    ax.axline((0, 0), slope=1, color="black", linewidth=0.8)
    for method, rows in bars.groupby("method", sort=False):
        ax.plot(rows["published"], rows["ours"], linestyle="", alpha=0.85, **look(method))
    ax.set(xlabel="published mean change (%)", ylabel="our mean change (%)")
    shared_legend(figure)
    show(
        figure,
        "One mark for each bar. On the line, we and the author agree exactly.",
        "A scatter plot of our mean changes against the published ones.",
    )
    gap = (bars["ours"] - bars["published"]).abs()
    n_published = len(published("accuracy-change"))
    covered = "all" if len(bars) == n_published else f"{len(bars)} of the"
    closeness = (
        f"Across {covered} {n_published} published bars, our values correlate with the author's at "
        f"r = {bars['ours'].corr(bars['published']):.3f}, and differ by {gap.mean():.2f} points on average."
    )
    by_method = gap.groupby(bars["method"]).mean()
    same_data = set(scores.datasets.index) in (set(suites()["study"]), set(suites()["published"]))
    say(
        closeness,
        f"The closest method is {label(by_method.idxmin())} ({by_method.min():.2f}), and the furthest "
        f"{label(by_method.idxmax())} ({by_method.max():.2f}).",
        "" if same_data else "This run is not on the study's datasets, so it has no reason to agree.",
    )

# %% [markdown]
# ## The second paper's claims
#
# [Vandana and Chikkamannur](bibliography.md) print precision $P$, recall $R$ and F-measure for their
# [clustering method](clustering.ipynb). For one class, $F$ is the harmonic mean of $P$ and $R$, which is
# never above their plain mean. Averaging over classes, with any weights, keeps that bound:
# $F \le (P + R) / 2$.

# %%
printed = metrics.with_f_ceiling(published("clustering"))
printed["dataset"] = printed["dataset"].map(lambda key: known()["name"].get(key, key))
bound = printed[["dataset", "classifier", "precision", "recall", "f_measure", "ceiling", "impossible"]]
table(
    bound.rename(columns={"f_measure": "F-measure", "ceiling": "(P + R) / 2"}),
    "The published Table 2, against that bound.",
    ".3f",
)
second = claims.clustering_scorecard(of_classes(open_scores(clustering_run)))
table(
    second.rename(columns={"met": "conditions met"}),
    "The second paper, claim by claim. It gives no subset sizes, so we use the smallest in our run.",
)

# %% [markdown]
# ## Misprints
#
# We list these so that nobody builds on them. None changes the thesis's argument.

# %%
theirs, z, anova = published("datasets").set_index("openml_id"), published("z-test"), published("anova")
both = theirs.join(corrected.datasets["class_balance"].rename("class_balance_ours"), how="inner")
off = both[(both["class_balance"] - both["class_balance_ours"]).abs() > 0.002]
interactions = anova[anova["effect"] == "interaction"]
bullets(
    [
        *(
            f"Table 4.7 prints a class balance of {row.class_balance} for {row.name}. The data give "
            f"{row.class_balance_ours:.4f}."
            for row in off.itertuples()
        ),
        f"The printed means, deviations and counts give Z = {thesis_tests.z_of(z):.2f}, and {z['z'][0]} is "
        "printed.",
        f"The ANOVAs name {len(THESIS_MODELS)} classifiers, but their effect has "
        f"{anova.groupby('effect')['df'].first()['classifier']} degrees of freedom, as three would. "
        f"A full design has {16 * 8 * 3 - 8 * 3} residual degrees with three, and {16 * 8 * 4 - 8 * 4} "
        f"with four; {series(anova['residual_df'].unique())} are printed.",
        f"The interaction's F is printed as {series(interactions['F'].unique())} for both tasks.",
    ]
)

# %% [markdown]
# - The entropies in equations 3.1 and 3.2 lack their minus sign, and RFS's objective (3.9) its $\gamma$.
# - ReliefF's miss weight (3.10) divides by $1 - p(c)$ of the other class. Kononenko's uses the row's own
#   class.
# - Table 4.4 repeats ranges of features under instances. Table 4.7's feature counts include the target.
# - Table 5.1 leaves the number of rows out of Gini, JMI, CMIM and mRMR.
# - CFS is said to return a ranking. As run, it returns a subset that is often smaller than the size asked
#   for.
# - In the second paper's Table 1, Ionosphere is 351 by 34, not 355 by 342, and Optdigits has 64 features,
#   not 6410.
#
# ## How our setup differs

# %%
differences = [
    f"{name} stands in for {known().loc[known().loc[key, 'stands_in_for'], 'name']}."
    for key, name in scores.datasets.query("stand_in")["name"].items()
]
differences += [
    f"This run does not include {label(name)}." for name in THESIS_MODELS if name not in scores.classifiers
]
if any(record.origin == "mirror" for record in scores.run.manifest.datasets.values()):
    differences.append(
        "The data came from a mirror. In the recorded runs, some files have fewer decimals than OpenML's, "
        "and isolet was rebuilt from its source, so its row order may differ."
    )
differences.append(
    "We used scikit-learn "
    f"{series(dict.fromkeys(each['scikit-learn'] for each in scores.run.manifest.versions))}; the thesis "
    "is from 2021."
)
differences.append(
    "skfeature was timed in its skfeature-chappers edition, on one fold, and stopped after "
    f"{machine['cap']:g} s."
)
with attempt("A count of CFS's subsets"):
    cfs = scores.only(method="cfs").table
    asked = (cfs["dataset"].map(scores.datasets["n_features"]) ** cfs["exponent"]).round()
    say(
        f"In this run CFS keeps fewer columns than asked in {(cfs['n_selected'] < asked).mean():.0%} of "
        "cases."
    )
bullets(differences)

# %% [markdown]
# - The selectors are fslib's, tested to agree with skfeature's up to ties. We give a tie to the column
#   further left; skfeature breaks ties otherwise, and not always repeatably. Where every column ties, that
#   decides all.
# - A constant column comes last in JMI, CMIM and mRMR.
# - We score plain accuracy, as the text defines it. The author's scripts call balanced accuracy with its
#   arguments swapped.
# - We average the five sizes to get one point. The text does not say how it did.
# - CFS runs on every dataset. In the thesis it did not finish on one.
# - Times are CPU seconds on one thread, not wall time. Classifiers get columns in table order.
#
# ## Take-away
#
# "Did it reproduce?" has two answers: whether the numbers come out again, and whether the conclusions drawn
# from them hold. Report both.


# %%
def tally(verdicts):
    return series(f"{number} {verdict}" for verdict, number in verdicts.value_counts().items())


say(
    closeness,
    f"The thesis's {len(card)} claims: {tally(card['verdict'])}.",
    f"After correction, {(survival == 'holds').sum()} hold in full.",
    f"In the second paper, {count(printed['impossible'].sum(), 'row')} of {len(printed)} in the results "
    "table cannot be right as printed.",
    export="scorecard-answer",
)

# %% [markdown]
# ## Quiz and exercises
#
# 1. Why is "no effect" the easiest kind of claim to reproduce?
# 2. Can the correlation with the published bars be 1 while every bar is wrong?

# %% [markdown] tags=["solution"]
# 1. Any test with too little power reproduces it.
# 2. Yes, if all are shifted or stretched alike. That is why we also give the mean difference.

# %% [markdown] tags=["exercise"]
# **By hand.** One row prints a precision of 0.211 and a recall of 0.973. For a single class, what is $F$?

# %% tags=["solution"]
f_measure = 2 * 0.211 * 0.973 / (0.211 + 0.973)
print(f"{f_measure:.3f}")

# %% tags=["check"]
from statistics import harmonic_mean

check(f_measure, harmonic_mean([0.211, 0.973]))

# %% [markdown] tags=["exercise"]
# **In code.** `published("accuracy-change")` holds the author's bars. Which method has the best mean on
# multiclass tasks there? Does that match the thesis's text?

# %% tags=["solution"]
multiclass = (
    published("accuracy-change")
    .query("task == 'multiclass'")
    .groupby("method")["accuracy_change_percent"]
    .mean()
)
best_published = multiclass.idxmax()
say(f"The charts' best three are {series(multiclass.nlargest(3).index)}. The text names CFS and CMIM.")

# %% tags=["check"]
check(
    best_published,
    published("accuracy-change")
    .pivot_table("accuracy_change_percent", "method", "task")["multiclass"]
    .idxmax(),
)

# %% [markdown] tags=["exercise"]
# **Change a parameter.** Set `alpha` to 0.001. Which verdicts change?

# %% tags=["solution"]
strict = claims.scorecard(scores, recorded.query("library == 'skfeature'"), 0.001)
say(
    "; ".join(
        f"{claim}: now {verdict}"
        for claim, verdict in strict["verdict"][strict["verdict"] != card["verdict"]].items()
    )
    or "None does."
)
