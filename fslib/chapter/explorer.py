"""The results explorer: one Vega-Lite chart, bundled so that it needs no network."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
import vl_convert

from fslib.analysis.names import colour, label
from fslib.analysis.scores import Scores
from fslib.chapter.runs import dataset_names

_CHOICES = ("protocol", "task", "classifier", "dataset")


def explorer_page(runs: Sequence[Scores]) -> str:
    frames = {
        each.run.protocol.name: each.table.assign(dataset=each.table["dataset"].map(dataset_names(each)))
        for each in reversed(runs)
    }
    rows = pd.concat(frames, names=["protocol"]).reset_index("protocol")
    methods = list(dict.fromkeys(method for each in runs for method in each.methods))
    rows = rows.assign(method=rows["method"].map(label), classifier=rows["classifier"].map(label))
    rows = rows[[*_CHOICES, "method", "exponent", "difference"]].round(2)
    options = {name: ["all", *sorted(rows[name].unique())] for name in _CHOICES}
    options["protocol"] = list(dict.fromkeys(each.run.protocol.name for each in runs))
    data = rows.assign(**{name: rows[name].map(options[name].index) for name in _CHOICES})
    menus = [
        alt.param(name, 0, alt.binding_select(options=list(range(len(shown))), labels=shown, name=f"{name} "))
        for name, shown in options.items()
    ]
    chosen = [
        "datum.protocol == protocol",
        *(f"{name} == 0 || datum.{name} == {name}" for name in _CHOICES[1:]),
    ]
    gain, title = "mean(difference):Q", "points gained over all features"
    chart = (
        alt.Chart(
            alt.InlineData(data.to_csv(index=False), alt.DataFormat(type="csv")),
            width="container",
            height=330,
        )
        .mark_line(point=True)
        .encode(
            alt.X("exponent:O", title="size exponent").axis(labelAngle=0),
            alt.Y(gain, title=title),
            alt.Color("method:N")
            .scale(domain=list(map(label, methods)), range=list(map(colour, methods)))
            .legend(orient="top", columns=3, title=None, labelFontSize=12),
            tooltip=["method:N", "exponent:O", alt.Tooltip(gain, title=title, format="+.2f")],
        )
        .add_params(*menus)
        .transform_filter(" && ".join(f"({test})" for test in chosen))
        .configure_axis(labelFontSize=12, titleFontSize=12)
    )
    library = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    spec = chart.to_json(indent=None).replace("<", "\\u003c")
    return (
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Results explorer</title>'
        "<style>body{font:15px sans-serif;background:white;margin:8px} .vega-bind{margin:6px 0}"
        ".vega-bind-name{display:inline-block;width:6em} select{max-width:60%}</style>"
        '<main><div id="menus"></div><div id="chart" '
        f'style="width:100%"></div></main><script>{library}</script>'
        f'<script>vegaEmbed("#chart", {spec}, '
        f'{{actions: false, renderer: "svg", bind: "#menus"}})</script></html>'
    )
