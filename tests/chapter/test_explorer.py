from dataclasses import replace

from fslib import load_run
from fslib.analysis.scores import scores_of
from fslib.chapter.explorer import downloads, explorer


def test_unfinished_regressions_do_not_stop_the_page():
    run = load_run("modern")
    scores = scores_of(replace(run, results=run.results[run.results["r2"].isna()]))
    assert "scores-part.csv" in downloads({"part": scores})
    assert "<script" in explorer({"part": scores})
