from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pingouin
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from fslib import guideline, load_run
from fslib.analysis import paired, stability
from fslib.analysis.critical_difference import critical_difference, tied_stretches
from fslib.analysis.leaderboard import at_equal_sizes
from fslib.analysis.scores import Untestable, scores_of
from fslib.book import guidelines, measures, reruns, runtime, thesis_tests
from fslib.book.corrections import waterfall
from fslib.data.published import load_published
from fslib.evaluation.metrics import confusion_counts

WIDE = pd.DataFrame(np.random.default_rng(0).normal([0, 1, 2], 1, (12, 3)), columns=list("abc"))


@pytest.fixture(scope="module")
def run():
    whole = load_run("corrected")
    kept = whole.datasets[::3]
    rows = whole.results["dataset"].isin(kept["dataset"]) & whole.results["classifier"].isin(["nb", "lda"])
    return replace(whole, results=whole.results[rows].reset_index(drop=True), datasets=kept)


def all_tests(run):
    scores = scores_of(run)
    wide = scores.by_dataset()
    return pd.concat(
        [paired.against_zero(wide), paired.against_random(wide), thesis_tests.anova(scores, "binary")]
    )


def test_scores_by_hand(run):
    key = run.datasets["dataset"].iloc[0]
    rows = run.results.query("dataset == @key and classifier == 'nb'")
    counts = [
        np.sum(rows.query(which)["confusion"].tolist(), axis=0)
        for which in ("method == 'jmi' and exponent == 0.5", "method == 'none'")
    ]
    ours, base = ((tn / (tn + fp) + tp / (tp + fn)) / 2 for tn, fp, fn, tp in counts)
    row = scores_of(run).only(dataset=key, classifier="nb", method="jmi", exponent=0.5).table.iloc[0]
    assert [row["difference"], row["change"]] == pytest.approx(
        [100 * (ours - base), 100 * (ours - base) / base]
    )


def test_row_order_and_other_analyses_change_nothing(run):
    before, first = run.results.copy(), all_tests(run)
    pd.testing.assert_frame_equal(
        all_tests(replace(run, results=run.results.sample(frac=1, random_state=0))), first
    )
    pd.testing.assert_frame_equal(all_tests(run), first)
    pd.testing.assert_frame_equal(run.results, before)


def test_a_missing_score_and_a_missing_row_are_the_same(run):
    blank = replace(
        run, results=run.results.assign(accuracy=run.results["accuracy"].mask(run.results.index == 7))
    )
    deleted = replace(run, results=run.results.drop(7))
    pd.testing.assert_frame_equal(all_tests(blank), all_tests(deleted))
    name = run.datasets.set_index("dataset").loc[run.results["dataset"][7], "name"]
    assert all(name in scores_of(each).notes[-1] for each in (blank, deleted))


def test_identical_methods_are_not_different():
    pairs = paired.pairwise(WIDE.assign(b=WIDE["a"]))
    assert pairs.loc[("a", "b"), "verdict"] == "not different" != pairs.loc[("a", "c"), "verdict"]
    assert np.isfinite(pairs["p"]).all()


def test_wilcoxon_holm_and_friedman_against_scipy():
    raw = stats.wilcoxon(WIDE).pvalue
    order = raw.argsort()
    assert list(paired.against_zero(WIDE)["p"].iloc[order]) == pytest.approx(
        np.maximum.accumulate(raw[order] * [3, 2, 1])
    )
    assert paired.friedman(WIDE)[0] == pytest.approx(
        stats.friedmanchisquare(*WIDE.to_numpy().T)[0] / (12 * 2)
    )
    with pytest.raises(Untestable, match="three datasets"):
        paired.friedman(WIDE.head(2))


def test_harmless_needs_evidence():
    table = paired.equivalence(
        pd.DataFrame({"tight": WIDE["a"] / 10, "vague": WIDE["a"] * 10, "gain": WIDE["c"] + 5}), 1
    )
    assert (list(table["harmless"]), list(table["equivalent"])) == ([True, False, True], [True, False, False])


def test_the_thesis_tests_against_their_formulas(run):
    scores = scores_of(run)
    points = thesis_tests.points(scores)
    welch = stats.ttest_ind(*(rows["change"] for _, rows in points.groupby("task")), equal_var=False)
    assert thesis_tests.z_test(scores)[1] == pytest.approx(welch.statistic)
    data = points.query("task == 'binary'")
    between = data.groupby("method")["change"].transform("mean").var(ddof=0) / 7
    within = (data["change"] - data.groupby(["method", "classifier"])["change"].transform("mean")).var(
        ddof=0
    ) / (len(data) - 16)
    assert thesis_tests.anova(scores, "binary").loc["method", "F"] == pytest.approx(between / within)
    with pytest.raises(Untestable, match="one task"):
        thesis_tests.z_test(scores.only(task="binary"))


def test_a_classifier_effect_goes_with_the_classifier_behind_it():
    scores = scores_of(load_run("thesis")).only(exponent=0.5)
    table = scores.table.assign(change=scores.table["change"] + 100 * (scores.table["classifier"] == "knn"))
    effect = thesis_tests.anova_without_each(replace(scores, table=table), "binary")["classifier"]
    assert effect["knn"] < 10 and (effect.drop("knn") > 1000).all()


def test_chapters_and_leaderboards_count_a_family_once_by_its_mean():
    scores = scores_of(load_run("corrected"))
    apart, pooled = scores.by_dataset(pooled=False), scores.by_dataset()
    assert list(pooled.loc["heart"]) == pytest.approx(list(apart.loc[["1565", "1512"]].mean()))
    assert pooled.loc["1061"].equals(apart.loc["1061"]) and len(pooled) == len(apart) - 3
    assert at_equal_sizes(scores).gains[pooled.columns].equals(pooled)


@pytest.mark.parametrize(
    ("subsets", "index"), [(["ab", "ab", "ac"], 1 / 3), (["ab", "ab"], 1), (["ab", "cd"], -1)]
)
def test_nogueira_by_hand(subsets, index):
    assert stability.nogueira(subsets, 4) == pytest.approx(index)


def test_random_subsets_are_unstable_and_like_nothing(run):
    scores = scores_of(run)
    assert stability.stability(scores, 0.5)["random"].mean() == pytest.approx(0, abs=0.1)
    assert stability.likeness(scores, 0.5).loc["random", "jmi"] == pytest.approx(0, abs=0.15)


def test_regret_by_hand():
    def pairs(rows):
        index = pd.MultiIndex.from_tuples(
            [(str(at), cell, "nb") for at, cell in enumerate(rows)], names=["dataset", "cell", "classifier"]
        )
        return pd.DataFrame(rows.values(), index, pd.Index(["cfs", "jmi", "random"], name="method"))

    train, test = (
        pairs({"0000": [1, 0, 0], "0001": [0, 5, 0]}),
        pairs({"0000": [2, -1, -4], "0001": [1, 3, 9]}),
    )
    assert guidelines.regrets(train, test, with_published=True).to_dict("list") == {
        "published tables": [3, 2],  # JMI, then CFS
        "refitted trees": [0, 0],
        "one fixed method": [3, 0],
        "random subsets": [6, -6],
        "no selection": [2, 3],
    }
    frozen = guidelines.regrets(train, test, with_published=False, fixed=train.columns[0])
    assert list(frozen["one fixed method"]) == [0, 2]


def test_a_family_is_never_on_both_sides():
    scores = scores_of(load_run("corrected"))
    seen = guidelines.leave_family_out(
        scores, lambda train, test: test.assign(twin="377" in train.index.get_level_values("dataset"))
    )
    seen = seen.sort_index()
    assert not seen.loc["1004", "twin"].any() and seen.loc["1015", "twin"].all()


def test_guideline():
    assert guideline(2000, 100, 3, 0.5, "lda") == ("relieff", "jmi", 63)
    assert guideline(100, 5, classifier="tree").published is None


def test_a_power_law_is_recovered():
    n, m = np.random.default_rng(0).integers(10, 1000, (2, 20))
    timings = pd.DataFrame(
        {"method": "spec", "n": n, "m": m, "c": 2, "k": 3, "seconds": 1e-9 * n**2 * m, "finished": True}
    )
    assert list(runtime.power_laws(timings, ["n", "m"])["exponent"]) == pytest.approx([2, 1])
    assert list(runtime.power_laws(timings, ["operations"])["exponent"]) == pytest.approx([1])


def test_a_waterfall_adds_up(run):
    steps = waterfall([scores_of(load_run("thesis")), scores_of(run)]).groupby("task")
    assert list(steps["shift"].sum()) == pytest.approx(list(steps["level"].last()))
    assert list(steps["step"].last()) == ["balanced accuracy"] * 2


def test_a_waterfall_averages_the_shift_of_one_dataset(run):
    before = scores_of(run)
    key = before.datasets.query("task == 'binary'").index[1]
    hit = before.table["dataset"] == key
    table = before.table.assign(
        change=before.table["change"] - 30 * hit, difference=before.table["difference"] - 12 * hit
    )
    step = waterfall([before, replace(before, table=table)]).query("task == 'binary'").iloc[-1]
    binary = (before.datasets["task"] == "binary").sum()
    assert list(step[["shift", "points", "median shift"]]) == pytest.approx([-30 / binary, -12 / binary, 0])


def test_winner_changes_by_hand(run):
    scores = scores_of(run)

    def won_by(seed, *methods):
        manifest = run.manifest.model_copy(update={"protocol": run.protocol.changed({"seed": seed})})
        table = scores.table.assign(difference=scores.table["method"].isin(methods) * 1.0)
        return replace(scores, run=replace(run, manifest=manifest), table=table)

    # Of the three pairs of seeds, only the first and the last have no winner in common.
    changes = reruns.winner_changes([won_by(1, "jmi"), won_by(2, "jmi", "cfs"), won_by(3, "cfs")])
    assert list(changes.unique()) == pytest.approx([1 / 3])


def test_the_gap_between_reruns_by_hand(run):
    before = scores_of(run).only(method=["jmi", "cfs"], classifier="nb", exponent=0.5)
    first, second = before.datasets.index[:2]
    before = before.only(dataset=[first, second])
    is_jmi = before.table["method"] == "jmi"
    before = replace(before, table=before.table.assign(difference=is_jmi * 1.0))
    # JMI led by a point on both. It gains one more on the first, and loses three on the second.
    moves = is_jmi * before.table["dataset"].map({first: 1, second: -3})
    table = before.table.assign(score=before.table["score"] + moves / 100, difference=is_jmi + moves)
    gap = reruns.rerun_gap(before, replace(before, table=table[::-1]))
    assert list(gap) == pytest.approx([50, -0.5, 1, 3, 50])


def test_the_advice_is_scored_for_each_classifier(run):
    scores = scores_of(run)
    advised = scores.table.eval("method == 'jmi' and exponent == 0.9")
    table = scores.table.assign(difference=advised * scores.table["classifier"].map({"nb": 2, "lda": -2}))
    tests = paired.against_zero(guidelines.advice_gains(replace(scores, table=table)))
    assert tests["verdict"].to_dict() == {"nb": "better", "lda": "worse"}


def test_precision_recall_and_f_against_scikit_learn():
    truth, predicted = np.random.default_rng(0).integers(0, [[4], [3]], (2, 50))
    expected = precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)[:3]
    assert list(measures.from_confusion(confusion_counts(truth, predicted, 4)).values()) == pytest.approx(
        expected
    )
    assert list(np.flatnonzero(measures.with_f_ceiling(load_published("clustering"))["impossible"])) == [
        2,
        4,
        8,
        9,
    ]


def test_no_bar_of_the_diagram_spans_a_pair_that_differs():
    ranks = pd.Series({"a": 1.0, "b": 2, "c": 3, "d": 4})
    pairs = pd.DataFrame({"verdict": ["better"]}, pd.MultiIndex.from_tuples([("b", "c")]))
    [ax] = critical_difference(ranks, pairs).axes
    bars = [line.get_xdata() for line in ax.lines if line.get_linewidth() == 3]
    assert sorted((min(bar), max(bar)) for bar in bars) == [(1, 2), (3, 4)]


@given(st.sets(st.sampled_from(list(combinations(range(6), 2))), min_size=1))
def test_the_diagrams_bars_against_brute_force(differing):
    tied = [
        (first, last)
        for first, last in combinations(range(6), 2)
        if differing.isdisjoint(combinations(range(first, last + 1), 2))
    ]
    longest = [(a, b) for a, b in tied if sum(c <= a and b <= d for c, d in tied) == 1]
    pairs = pd.DataFrame({"verdict": "better"}, pd.MultiIndex.from_tuples(differing))
    assert tied_stretches(pd.RangeIndex(6), pairs) == longest


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_against_pingouin(p_values):
    assert paired._holm(p_values) == pytest.approx(pingouin.multicomp(p_values, method="holm")[1])
