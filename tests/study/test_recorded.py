"""The recorded runs. Some are in format 1, which every later release must open."""

import pytest

from fslib import load_run
from fslib.analysis.benchmark import side_by_side
from fslib.analysis.scores import scores_of
from fslib.book.parameters import STEP_RUNS
from fslib.data import expand
from fslib.evaluation.methods import METHODS, THESIS_METHODS
from fslib.evaluation.resolve import resolve_methods
from fslib.models.registry import THESIS_MODELS
from fslib.sources import RUNS
from fslib.study.experiment import folds_of, prepared
from fslib.study.protocol import PRESETS
from fslib.study.recorded import recorded_runs
from fslib.study.verify import verify
from fslib.yardsticks import BORUTA, MCFS, NDFS

CONTEST = "fslib.yardsticks.contest"
SUITES = {
    "validation": "validation",
    "clustering": "clustering",
    "modern": "modern",
    "parts": "modern",
    "exhaustive": "searchable",
    "contest": "fresh",
    "unsupervised": "unsupervised",
}
LIKE_THE_THESIS = sorted({*recorded_runs()} - {*SUITES} | {"validation"})


def test_the_contest_has_every_entrant():
    scores = side_by_side(load_run("contest"))
    assert (len(scores.methods), scores.classifiers, scores.sizes) == (
        9,
        ["knn", "linear", "boosting"],
        ["own"],
    )


@pytest.mark.parametrize(("method", "number"), [("fslib:AutoSelector", 0), (f"{CONTEST}:auto_for_linear", 3)])
def test_the_size_rule_still_picks_as_when_it_was_frozen(mirror, method, number):
    run = load_run("contest")
    table = prepared(run.manifest.source_of("6332").load(mirror), run.protocol)
    [found] = folds_of(table, run.protocol)[number].selections(resolve_methods([method]).values())
    stored = run.selections.query("dataset == '6332' and fold == @number and method == @method")
    assert found["columns"] == list(stored["columns"].item())


@pytest.mark.parametrize("name", recorded_runs())
def test_each_is_whole(name):
    scores = side_by_side(load_run(name))
    assert (set(scores.datasets.index), scores.notes) == (set(expand(SUITES.get(name, "study"))), [])
    assert name not in LIKE_THE_THESIS or set(scores.methods) >= set(THESIS_METHODS)


@pytest.mark.parametrize("name", sorted({*LIKE_THE_THESIS} - {"engines/seed-2"}))
def test_the_studys_runs_have_all_four_classifiers(name):
    assert scores_of(load_run(name)).classifiers == list(THESIS_MODELS)


def test_the_benchmark_has_every_method_and_model():
    scores = side_by_side(load_run("modern"))
    newer = {"auto", "plain-jmi", "anova", "l1", "forest", "boosting", "rfe", "random"}
    packages = {BORUTA, "fslib.yardsticks.packages:MRMRSelection"}
    assert set(scores.methods) == {*THESIS_METHODS, *newer, *packages}
    assert set(scores.classifiers) == {"linear", "knn", "boosting"}


def test_the_benchmark_without_labels_has_every_method_and_clusterer():
    scores = scores_of(load_run("unsupervised"))
    assert set(scores.methods) == {"auto", "variance", "laplacian", "spec", "random", MCFS, NDFS}
    assert (scores.classifiers, scores.sizes) == (["kmeans", "ward"], ["10", "20", "50"])


@pytest.mark.parametrize("dataset", ["42", "orl"])
def test_auto_without_labels_still_picks_as_in_its_run(mirror, dataset):
    run = load_run("unsupervised")
    table = prepared(run.manifest.source_of(dataset).load(mirror), run.protocol)
    found = folds_of(table, run.protocol)[0].selections([METHODS["auto"]])
    stored = run.selections.query("dataset == @dataset and fold == 0 and method == 'auto'")
    expected = dict(zip(stored["size"], map(list, stored["columns"]), strict=True))
    assert {picks["size"]: list(picks["columns"]) for picks in found} == expected


def test_the_engines_runs_change_one_thing_at_a_time():
    slow, quick, reseeded = (load_run(name) for name in ("thesis", "engines/compiled", "engines/seed-2"))
    assert [scores_of(run).engines for run in (slow, quick, reseeded)] == [["sklearn"], *[["compiled"]] * 2]
    assert quick.protocol == slow.protocol
    assert list(reseeded.protocol.differences(quick.protocol)) == ["seed"]


def test_the_steps_change_one_field_at_a_time():
    protocols = [load_run(name).protocol for name in STEP_RUNS]
    assert (protocols[0], protocols[-1]) == (PRESETS["thesis"], PRESETS["corrected"])
    changed = [
        list(after.differences(before)) for before, after in zip(protocols, protocols[1:], strict=False)
    ]
    assert all(len(fields) == 1 for fields in changed[:-1])
    assert sorted(sum(changed, [])) == sorted(protocols[-1].differences(protocols[0]))


def test_together_they_are_under_60_mb():
    assert sum(path.stat().st_size for path in RUNS.rglob("*") if path.is_file()) < 60e6


@pytest.mark.parametrize(
    "name",
    [
        "thesis",
        "corrected",
        "engines/compiled",
        "validation",
        "seeds/3",
        "modern",
        "exhaustive",
        "unsupervised",
    ],
)
def test_a_sample_recomputes(mirror, name):
    verdict = verify(load_run(name), mirror, sample=6)
    assert (verdict.recomputed, verdict.problems) == (6, [])


@pytest.mark.parametrize(("dataset", "number"), [("311", 3), ("311", 4), ("lymphoma", 1)])
def test_auto_picks_as_recorded_where_a_pick_earns_its_credit_late(mirror, dataset, number):
    run = load_run("modern")
    table = prepared(run.manifest.source_of(dataset).load(mirror), run.protocol)
    found = folds_of(table, run.protocol)[number].selections([METHODS["auto"]])
    stored = run.selections.query("dataset == @dataset and fold == @number and method == 'auto'")
    expected = dict(zip(stored["size"], map(list, stored["columns"]), strict=True))
    assert {picks["size"]: list(picks["columns"]) for picks in found} == expected
