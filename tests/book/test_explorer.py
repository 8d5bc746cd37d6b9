from dataclasses import replace

from seaborn.utils import relative_luminance

from fslib import load_run, load_scores
from fslib.analysis.names import colour
from fslib.analysis.scores import scores_of
from fslib.book.explorer import downloads, explorer, on_dark


def test_unfinished_regressions_do_not_stop_the_page():
    run = load_run("modern")
    scores = scores_of(replace(run, results=run.results[run.results["r2"].isna()]))
    assert "scores-part.csv" in downloads({"part": scores})
    assert "<script" in explorer({"part": scores})


def test_no_two_series_share_a_colour_and_none_fades_in_the_dark():
    light = [colour(method) for method in load_scores("modern").methods]
    dark = [on_dark(shade) for shade in light]
    assert len(set(light)) == len(set(dark)) == len(light)
    contrast = (relative_luminance(dark) + 0.05) / (relative_luminance("#121212") + 0.05)
    assert contrast.min() > 4.5  # as WCAG asks of text
