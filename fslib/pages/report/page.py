"""The page itself. Users' text is HTML, and not part of a picture, so the browser's fonts draw any script."""

from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from fslib.advice.result import Advice
from fslib.pages import writer
from fslib.pages.report import curves
from fslib.pages.report.words import Wording

_SHOWN = 30  # columns; the rest are folded
_STYLE: Any = {"font.size": 11, "svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}


def _chart(advice: Advice) -> bytes:
    with rc_context(_STYLE):
        figure = Figure((6.2, 3.9), layout="constrained")
        curves.draw(figure.subplots(), advice)
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
        return writer.drawn(figure, "svg")


def render(words: Wording, script: str) -> bytes:
    rows = list(words.column_table().itertuples(name=None))
    return writer.render(
        "report/page.html",
        words=words,
        chart=_chart(words.advice),
        shown=rows[:_SHOWN],
        folded=rows[_SHOWN:],
        script=script,
    )
