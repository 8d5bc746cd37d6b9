"""The book's style, and the figures that take more than a few lines of seaborn."""

from fslib.analysis.critical_difference import critical_difference
from fslib.analysis.figures import standings, use_style
from fslib.book.plots.benchmark import by_model, causes_found, for_each_model, leaderboards, size_and_classes
from fslib.book.plots.clustering import confusions, relevance_and_redundancy, rivals
from fslib.book.plots.datasets import binning, cell_draw, cells, experiment, factors, funnel
from fslib.book.plots.diagrams import waterfall
from fslib.book.plots.discoveries import false_discoveries
from fslib.book.plots.guidelines import size_and_method, trees
from fslib.book.plots.no_labels import clusters, over_random
from fslib.book.plots.results import advice_curves, by_size, gains, steadiness
from fslib.book.plots.runtime import against_theory, anchors, scaling, sparse_scaling, times, trade_off
from fslib.book.plots.search import escape, optimism, paths
from fslib.book.plots.style import labelled, markers, palette, with_legend_above
from fslib.book.plots.theory import boundaries, extraction, peaking, useless

__all__ = [
    "use_style", "labelled", "palette", "markers", "with_legend_above",
    "useless", "peaking", "extraction", "boundaries",
    "funnel", "factors", "cells", "cell_draw", "experiment", "binning",
    "times", "scaling", "sparse_scaling", "against_theory", "anchors", "trade_off",
    "by_size", "gains", "steadiness", "waterfall", "critical_difference", "trees", "size_and_method",
    "paths", "escape", "optimism", "relevance_and_redundancy", "confusions", "rivals",
    "standings", "leaderboards", "by_model", "for_each_model", "causes_found", "size_and_classes",
    "advice_curves", "false_discoveries", "clusters", "over_random",
]  # fmt: skip
