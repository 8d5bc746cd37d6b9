"""The results explorer: one Vega-Lite chart, bundled so that it needs no network."""

import json
from collections.abc import Sequence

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
        {
            "name": name,
            "value": 0,
            "bind": {
                "input": "select",
                "options": list(range(len(shown))),
                "labels": shown,
                "name": f"{name} ",
            },
        }
        for name, shown in options.items()
    ]
    chosen = " && ".join(
        ["datum.protocol == protocol", *(f"({name} == 0 || datum.{name} == {name})" for name in _CHOICES[1:])]
    )
    mean = {
        "aggregate": "mean",
        "field": "difference",
        "type": "quantitative",
        "title": "points gained over all features",
    }
    palette = {"domain": list(map(label, methods)), "range": list(map(colour, methods))}
    chart = {
        "width": "container",
        "height": 330,
        "data": {"values": data.to_csv(index=False), "format": {"type": "csv"}},
        "params": menus,
        "transform": [{"filter": chosen}],
        "mark": {"type": "line", "point": True},
        "encoding": {
            "x": {
                "field": "exponent",
                "type": "ordinal",
                "title": "size exponent",
                "axis": {"labelAngle": 0},
            },
            "y": mean,
            "color": {
                "field": "method",
                "scale": palette,
                "legend": {"orient": "top", "columns": 3, "title": None},
            },
            "tooltip": [{"field": "method"}, {"field": "exponent"}, {**mean, "format": "+.2f"}],
        },
        "config": {"axis": {"labelFontSize": 12, "titleFontSize": 12}, "legend": {"labelFontSize": 12}},
    }
    library = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    spec = json.dumps(chart).replace("<", "\\u003c")
    return (
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Results explorer</title>'
        "<style>body{font:15px sans-serif;background:white;margin:8px} .vega-bind{margin:6px 0}"
        ".vega-bind-name{display:inline-block;width:6em} select{max-width:60%}</style>"
        '<main><div id="menus"></div><div id="chart" '
        f'style="width:100%"></div></main><script>{library}</script>'
        f'<script>vegaEmbed("#chart", {spec}, '
        f'{{actions: false, renderer: "svg", bind: "#menus"}})</script></html>'
    )
