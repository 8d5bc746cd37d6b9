"""What a leaderboard says in plain words."""

import pandas as pd

from fslib.analysis import paired
from fslib.analysis.leaderboard import TOO_FEW, Board, datasets_needed
from fslib.analysis.names import count, label, p_text, series
from fslib.analysis.scores import Untestable
from fslib.task_names import noun_for

_THIN = 15  # datasets


def title(board: Board) -> str:
    task = noun_for(board.scores.scored_task).capitalize()
    return f"{task}, at {'each method’s own size' if board.at_own_size else 'equal sizes'}"


def basis(board: Board) -> str:
    scores = board.scores
    datasets = count(len(scores.datasets), "dataset")
    if len(board.gains) < len(scores.datasets):
        datasets += f", which count as {len(board.gains)} since some are related"
    opening = (
        f"This rests on {datasets}. Gains are points of {label(scores.metric)} over all columns, averaged "
        f"over {series(scores.classifiers)}"
    )
    if board.at_own_size:
        return f"{opening}. A method that keeps more has it easier here, so read the columns kept too."
    return f"{opening}, and over the sizes {series(scores.sizes)}."


def caution(board: Board) -> str:
    """Empty, unless the datasets are too few for the tests."""
    n, n_methods = board.gains.shape
    needed = datasets_needed(max(n_methods * (n_methods - 1) // 2, 1), board.alpha)
    if n < needed:
        what = "all these methods apart" if n_methods > 1 else "anything"
        return (
            f"There are too few datasets to tell {what}. Even if one side wins every time, that takes "
            f"{needed} unrelated ones, and the runs share {n}."
        )
    if n < _THIN:
        return f"With {n} unrelated datasets, only a nearly unbroken run of wins can pass a test."
    return ""


def who_leads(board: Board) -> str:
    """Who leads, and whom the tests cannot tell from the leader."""
    ranks = board.standings["rank"]
    first = ranks.index[0]
    if len(ranks) < 2:
        return f"{label(first)} is the only method."
    verdicts = board.against_the_rest(first)["verdict"]
    tied = list(verdicts.index[verdicts != "better"])
    lead = f"{label(first)} has the best mean rank, and is shown to beat every other method."
    if tied:
        lead = (
            f"{len(tied) + 1} methods are tied at the top. {label(first)} has the best mean rank, but is not "
            f"shown to beat {series(tied)}."
        )
    try:
        p = paired.friedman(board.gains)[1]
    except Untestable:
        return lead
    found = "finds that some of them do" if p < board.alpha else "cannot show that any do"
    return (
        f"{lead} Friedman’s test asks only whether any of all the methods differ, and {found} ({p_text(p)})."
    )


def how_it_did(board: Board, method: str, tests: pd.DataFrame) -> str:
    """A method's place, and whom its tests against the rest show it to beat or lose to."""
    ranks = board.standings["rank"]
    number = (ranks < ranks[method]).sum() + 1
    jointly = ", jointly" if (ranks == ranks[method]).sum() > 1 else ""
    place = f"{label(method)} is number {number} of {len(ranks)} by mean rank{jointly}."
    if (tests["verdict"] == TOO_FEW).all():
        needed = datasets_needed(len(tests), board.alpha)
        return f"{place} That may be luck: testing it against the others takes {needed} unrelated datasets."
    better = tests.index[tests["verdict"] == "better"]
    worse = tests.index[tests["verdict"] == "worse"]
    return f"{place} It is shown to beat {series(better, 'no method')}, and to lose to {series(worse)}."
