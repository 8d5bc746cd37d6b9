"""Kinds of figure that only the book draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fslib.analysis.figures import ACCENT, INK, panels
from fslib.analysis.names import colour, label, literal


def heatmap(ax: Axes, table: pd.DataFrame, unit: str, digits: int | None = 2, **options: Any) -> None:
    named = table.rename(index=lambda name: literal(label(name)), columns=lambda name: literal(label(name)))
    numbers = {"annot": digits is not None, "fmt": f".{digits}f", "annot_kws": {"size": 8}}
    sns.heatmap(named, ax=ax, **{"cmap": "Blues", "cbar_kws": {"label": unit}, **numbers, **options})
    ax.set(xlabel="", ylabel="")
    ax.grid(False)
    ax.tick_params(axis="y", rotation=0)


def decision_tree(ax: Axes, tree: Any, questions: Sequence[str]) -> None:
    """Draw a fitted tree of yes-or-no questions from left to right, merging branches that agree."""
    nodes = tree.tree_
    n_leaves = 0

    def answers(node: int) -> set[str]:
        if nodes.children_left[node] < 0:
            return {tree.classes_[nodes.value[node].argmax()]}
        return answers(nodes.children_left[node]) | answers(nodes.children_right[node])

    def draw(node: int, depth: int) -> tuple[float, float]:
        nonlocal n_leaves
        methods = answers(node)
        if len(methods) == 1:
            method = methods.pop()
            text = literal(label(method))
            edge = colour(method)
            place = (3.0, float(n_leaves))
            n_leaves += 1
        else:
            children = [draw(child[node], depth + 1) for child in (nodes.children_right, nodes.children_left)]
            text = questions[nodes.feature[node]]
            edge = "#999999"
            place = (depth, (children[0][1] + children[1][1]) / 2)
            for answer, (x, y) in zip(("yes", "no"), children, strict=True):
                ax.plot([depth, depth, x], [place[1], y, y], color="#999999", linewidth=0.8)
                ax.text(
                    depth + 0.4,
                    y,
                    answer,
                    size=7,
                    va="center",
                    ha="left",
                    bbox={"fc": "white", "lw": 0, "pad": 1},
                )
        box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": edge, "lw": 2 if place[0] == 3 else 0.8}
        ax.text(*place, text, ha="center", va="center", size=7.5, bbox=box)
        return place

    draw(0, 0)
    ax.set(xlim=(-0.45, 3.4), ylim=(n_leaves - 0.4, -0.6))
    ax.axis("off")


def _brief(step: str) -> str:
    return f"{step.count(';') + 1} changes together" if ";" in step else step


def waterfall(steps: pd.DataFrame, unit: str) -> Figure:
    """Bars from each level to the next, with the interval of the shift. The two ends show the level's."""
    figure, axes = panels(1, steps["task"].nunique(), 4.2, sharey=True, sharex=True)
    for ax, (task, rows) in zip(axes, steps.groupby("task"), strict=True):
        end = rows.iloc[-1]
        total = {
            "step": "end",
            "level": end["level"],
            "shift": end["level"],
            "low": end["level_low"],
            "high": end["level_high"],
        }
        rows = pd.DataFrame([*rows.to_dict("records"), total])
        start = rows["level"] - rows["shift"]
        colours = ["#999999", *np.where(rows["shift"][1:-1] > 0, "#6699CC", ACCENT), "#999999"]
        ax.barh(rows.index, rows["shift"], left=start, color=colours, linewidth=0)
        ax.hlines(rows.index, start + rows["low"], start + rows["high"], color="black", linewidth=1)
        ax.axvline(0, color="black", linewidth=0.8)
        ax.set_yticks(rows.index, [_brief(step) for step in rows["step"]])
        ax.set(title=task, xlabel=unit, ylim=(len(rows) - 0.4, -0.6))
    return figure


def flow_chart(
    ax: Axes, boxes: dict[str, tuple[float, float]], arrows: list[tuple[int, int]], title: str
) -> None:
    """Boxes at the given places, and arrows between them by position in that list."""
    style = {"boxstyle": "round,pad=0.35", "fc": "#E8F0F8", "ec": INK}
    drawn = [
        ax.text(*place, text, ha="center", va="center", size=8.5, bbox=style) for text, place in boxes.items()
    ]
    for start, end in arrows:
        ends = {"patchA": drawn[start].get_bbox_patch(), "patchB": drawn[end].get_bbox_patch()}
        arrow = {"arrowstyle": "->", "color": "black", **ends}
        ax.annotate("", drawn[end].get_position(), drawn[start].get_position(), arrowprops=arrow)
    ax.set(xlim=(-0.5, 4.5), ylim=(1.4, -0.4))
    ax.set_title(title, loc="left", weight="bold")
    ax.axis("off")
