"""The page itself. Users' text is HTML, and not part of a picture, so the browser's fonts draw any script."""

from base64 import b64encode
from io import BytesIO
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib import rc_context
from matplotlib.figure import Figure

from fslib import __version__
from fslib.advice.recommend import Advice
from fslib.data import Table
from fslib.report import curves, words

_SHOWN = 30  # columns; the rest are folded
_STYLE: Any = {
    "font.size": 11,
    "svg.fonttype": "none",
    "svg.hashsalt": "",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def _chart(advice: Advice) -> bytes:
    with rc_context(_STYLE):
        figure, svg = Figure((6.2, 3.9), layout="constrained"), BytesIO()
        curves.draw(figure.subplots(), advice)
        figure.legend(loc="outside upper center", ncols=3, frameon=False)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def render(table: Table, advice: Advice, model: str, script: str, as_json: str) -> str:
    template = Environment(loader=PackageLoader("fslib", "."), autoescape=True).get_template(
        "report/page.html"
    )
    rows = list(words.column_table(advice).itertuples(name=None))
    return template.render(
        table=table,
        advice=advice,
        model=model,
        words=words,
        curves=curves,
        chart=b64encode(_chart(advice)).decode(),
        shown=rows[:_SHOWN],
        folded=rows[_SHOWN:],
        script=script,
        json=b64encode(as_json.encode()).decode(),
        version=__version__,
    )
