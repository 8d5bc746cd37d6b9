"""The results explorer: every score of some runs, a Vega-Lite chart, and the script that joins them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from itertools import cycle
from pathlib import Path
from typing import Any

import altair as alt
import pandas as pd
import seaborn as sns
import vl_convert
from matplotlib.colors import to_hex

from fslib.analysis.load import load_scores
from fslib.analysis.names import colour, label
from fslib.analysis.scores import Scores
from fslib.book.display import link
from fslib.book.downloads import as_csv, each_task
from fslib.book.runs import dataset_names
from fslib.pages.writer import embedded
from fslib.study.recorded import recorded_runs
from fslib.study.sizes import OWN

# With a shape and a dash, no two series look alike, whatever their colours.
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]
_DASHES = [[1, 0], [7, 3], [2, 3]]
_LEAST_LUMINANCE = 0.25  # on the dark theme's background, a contrast of 5 to 1


def _contents(first: Scores) -> dict[str, Any]:
    """Each dataset and classifier's gains, as a grid of methods by sizes, and the share kept at own size."""
    tasks = each_task(first)
    scores = replace(first, table=pd.concat([task.table for task in tasks], ignore_index=True))
    rows = scores.table.assign(kept=100 * scores.share_kept)
    cases = ["task", "dataset", "classifier"]
    gains = rows.pivot(index=cases, columns=["method", "size"], values="difference")
    gains = gains.reindex(columns=pd.MultiIndex.from_product([scores.methods, scores.sizes]))
    kept = rows[rows["size"] == OWN].pivot(index=cases, columns="method", values="kept")
    metrics = " or ".join(label(task.metric) for task in tasks)
    return {
        "about": f"Protocol: {scores.run.protocol.name}. Score: {metrics}.",
        "methods": [label(method) for method in scores.methods],
        "sizes": scores.sizes,
        "families": scores.datasets["family"].to_dict(),
        "labels": {
            "dataset": dataset_names(scores),
            "classifier": {name: label(name) for name in scores.classifiers},
        },
        "cases": json.loads(gains.to_json(orient="split", double_precision=6)),
        "kept": json.loads(
            kept.reindex(gains.index, columns=scores.methods).to_json(orient="values", double_precision=2)
        ),
    }


def on_dark(shade: str) -> str:
    """The same hue, light enough to be seen on the dark theme."""
    towards_white = sns.blend_palette([shade, "white"], 21)
    return to_hex(next(mix for mix in towards_white if sns.utils.relative_luminance(mix) >= _LEAST_LUMINANCE))


def _chart(methods: list[str]) -> dict[str, Any]:
    gain = "points gained over all columns"
    labels = [label(name) for name in methods]
    legend = alt.Legend(orient="top", columns=2, title=None, values={"expr": "shown"})
    colours = [{"expr": f"colours[{at}]"} for at in range(len(labels))]  # the script sets them for the theme
    shapes = [shape for shape, _ in zip(cycle(_SHAPES), labels, strict=False)]
    dashes = [dash for dash, _ in zip(cycle(_DASHES), labels, strict=False)]
    base = alt.Chart(alt.NamedData("gains"), width="container", height=320).encode(
        alt.X("size:O", title="columns kept", sort=None).axis(labelAngle=0),
        alt.Y("gain:Q", title=gain),
        alt.Color("method:N", legend=legend).scale(domain=labels, range=colours),
    )
    lines = base.mark_line().encode(
        alt.StrokeDash("method:N", legend=None).scale(domain=labels, range=dashes)
    )
    points = base.mark_point(size=110, filled=True, opacity=1).encode(
        alt.Shape("method:N", legend=legend).scale(domain=labels, range=shapes),
        tooltip=["method:N", "size:O", alt.Tooltip("gain:Q", title=gain, format="+.2f")],
    )
    return (
        (lines + points)
        .add_params(alt.param("shown", []), alt.param("colours", [colour(name) for name in methods]))
        .configure(background="transparent")
        .configure_axis(labelFontSize=12, titleFontSize=12)
        .configure_legend(labelFontSize=12, symbolSize=130, symbolStrokeWidth=0)
        .to_dict()
    )


def every_run() -> dict[str, Scores]:
    """The recorded runs, with the two main ones first."""
    return {name: load_scores(name) for name in dict.fromkeys(["corrected", "thesis", *recorded_runs()])}


def explorer(runs: Mapping[str, Scores]) -> str:
    """HTML that needs no network. The first run is the one shown at first."""
    methods = list(dict.fromkeys(method for scores in runs.values() for method in scores.methods))
    data = {
        "chart": _chart(methods),
        "colours": {"light": list(map(colour, methods)), "dark": [on_dark(colour(name)) for name in methods]},
        "runs": [[name, _contents(scores)] for name, scores in runs.items()],
    }
    library = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    scripts = (
        f"(() => {{{library}\n}})();",  # or its short names would clash with the page's
        f"const RESULTS = {json.dumps(data)};\n{Path(__file__).with_suffix('.js').read_text('utf-8')}",
    )
    tags = (f'<script src="{embedded(script.encode(), "text/javascript")}"></script>' for script in scripts)
    return '<div class="explorer"></div>' + "".join(tags)


def downloads(runs: Mapping[str, Scores]) -> str:
    """HTML that offers each run's scores as CSV."""
    items = []
    for name, scores in runs.items():
        file = f"scores-{name.replace('/', '-')}.csv"
        items.append(
            f"<li>{link(file, file, as_csv(scores), 'text/csv')}: {escape(scores.run.protocol.name)}</li>"
        )
    return f"<ul>{''.join(items)}</ul>"
