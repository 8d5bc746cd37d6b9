"""Narrow a chapter's scores to what it can use, and say what they rest on."""

from fslib.analysis.benchmark import side_by_side
from fslib.analysis.names import count, label, series
from fslib.analysis.scores import Scores
from fslib.book.corrections import STEP_NAMES
from fslib.errors import NotApplicable
from fslib.evaluation.methods import CHANCE
from fslib.evaluation.metrics import METRICS
from fslib.study.protocol import PRESETS
from fslib.study.recorded import run_names
from fslib.study.run import load_run
from fslib.task_names import UNSUPERVISED


def open_benchmark(run: str) -> Scores:
    """Every task of a stored run, with each table's kind."""
    return side_by_side(load_run(*run_names(run)))


def at_powers(scores: Scores) -> Scores:
    """The scores at the thesis's sizes. A run without any gets a notice in place of the chapter."""
    if scores.scored_task == UNSUPERVISED:
        raise NotApplicable("This chapter is about predicting. For an unsupervised run, see “No labels”.")
    if not scores.exponents:
        raise NotApplicable(
            "This chapter follows the thesis, whose sizes are powers of the number of columns, and this run "
            "has none. The statistics chapter analyses any run."
        )
    return scores.only(exponent=scores.exponents)


def of_classes(scores: Scores) -> Scores:
    """The same, for a chapter that a regression cannot serve either."""
    if scores.is_regression:
        raise NotApplicable(
            "This chapter is about published results on classes, and was given a regression run. The "
            "statistics and audit chapters analyse a regression."
        )
    return at_powers(scores)


def about_engines(*joined: Scores) -> str:
    """Empty, unless these results come from more than one engine."""
    if len({engine for scores in joined for engine in scores.engines}) < 2:
        return ""
    return (
        "These results join MLPs from two engines, scikit-learn's and fslib's compiled one. Their scores "
        "compare, and their times do not."
    )


def under(scores: Scores) -> str:
    """The protocol's name, for the end of a caption."""
    return f"Protocol: {scores.run.protocol.name}."


def which_to_believe(scores: Scores) -> str:
    """Advice on the protocols ``thesis`` and ``corrected``; empty for any other."""
    mended = scores.run.protocol.differences(PRESETS["thesis"]).keys() & STEP_NAMES.keys()
    if scores.run.protocol.name.startswith("thesis") and not mended:
        return (
            "That protocol repeats the thesis's setup, flaws and all. The audit chapter mends it "
            "into the protocol “corrected”: where the two disagree, believe that one."
        )
    if scores.run.protocol.name == "corrected":
        return "That protocol mends the flaws in the thesis's, so believe it where the two disagree."
    return ""


def describe(scores: Scores) -> str:
    """What the results on a page rest on."""
    datasets = scores.datasets
    manifest = scores.run.manifest
    tasks = series(
        f"{number} {task}" for task, number in datasets["task"].value_counts().sort_index().items()
    )
    sentences = [
        f"These results use the protocol “{scores.run.protocol.name}”, scored by {label(scores.metric)} over "
        f"{manifest.protocol.folds} folds: {count(len(datasets), 'dataset')} ({tasks}), "
        f"{count(len(scores.methods), 'method')}, and {series(scores.classifiers)}.",
    ]
    if CHANCE in scores.methods:
        sentences.append("One of the methods picks columns at random.")
    sentences.append(which_to_believe(scores))
    if scores.is_regression:
        sentences.append(
            "This is a regression run. The thesis studied classes, so its findings are not tested here."
        )
    metric = METRICS[scores.metric]
    if metric.sign < 0:
        point = "a percent of the error with all features" if metric.in_target_units else "a hundredth"
        sentences.append(f"A gain is a fall in {metric.label}, and a point is {point}.")
    if datasets["stand_in"].any():
        sentences.append(
            f"The datasets {series(datasets['name'][datasets['stand_in']])} stand in for ones of the "
            "thesis's that we had no copy of."
        )
    own_only = [name for name in scores.methods if name not in scores.by_dataset(pooled=False)]
    if own_only:
        sentences.append(f"Left out of comparisons at equal sizes, for taking no size: {series(own_only)}.")
    sentences.append(about_engines(scores))
    if len(manifest.hardware) > 1:
        sentences.append(
            f"Timings come from different hardware, and are not comparable: {'; '.join(manifest.hardware)}."
        )
    return " ".join(filter(None, [*sentences, *scores.notes]))


def dataset_names(scores: Scores) -> dict[str, str]:
    """Names to show: with the id where two share a name, and a dagger on a stand-in."""
    datasets = scores.datasets
    twice = datasets["name"].duplicated(keep=False)
    return {
        key: row["name"] + (f" ({key})" if twice[key] else "") + (" †" if row["stand_in"] else "")
        for key, row in datasets.iterrows()
    }
