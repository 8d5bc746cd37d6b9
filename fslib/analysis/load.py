"""Open the scores of a run, computing what it lacks."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fslib.analysis.scores import Scores, scores_of
from fslib.study.live import LIVE_RUNS, run_for


def load_scores(
    run: str = "corrected",
    datasets: Sequence[str] = (),
    methods: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    settings: Sequence[str] | Mapping[str, Any] = (),
    metric: str = "protocol",
) -> Scores:
    """A run's cross-validated scores, ready for pandas. What the run lacks is computed, in ``_build/runs``.

    Parameters
    ----------
    run : str
        A recorded run's name, or a folder. Several, with commas between, are joined.
    datasets : list of str
        Only these OpenML ids, embedded names, paths or suites. Empty means all that the run has.
    methods : list of str
        Only these methods. Empty means all.
    classifiers : list of str
        Only these models. Empty means all.
    settings : dict or list of str
        Changes to the protocol, such as ``{"bins": 5}``. These repeat the experiment.
    metric : str
        The score. By default the protocol's own.
    """
    root = Path(os.environ.get(LIVE_RUNS, "_build/runs"))
    progress = LIVE_RUNS not in os.environ  # a build has shown it already
    found = run_for(
        run, datasets, methods, classifiers, settings, metric=metric, root=root, progress=progress
    )
    return scores_of(found, None if metric == "protocol" else metric)
