"""A leaderboard's tables, worded once for the page and for LaTeX."""

import pandas as pd
from pandas.io.formats.style import Styler

from fslib.analysis.names import label

_NAMES = ("method", "against")
_TEXT_IN_LATEX = str.maketrans({"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$"})


def _number(pattern: str, values: pd.Series) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else format(value, pattern).replace("-", "−"))


def worded(frame: pd.DataFrame) -> pd.DataFrame:
    """Text for every cell. A frame with a ``verdict`` holds tests, and any other holds gains."""
    frame = frame.reset_index()
    cells = {name: frame[name].map(label) for name in _NAMES if name in frame}
    if "verdict" not in frame:
        gains = frame.drop(columns=list(cells)).items()
        return pd.DataFrame(cells | {label(name): _number("+z.2f", values) for name, values in gains})
    if "rank" in frame:
        cells["mean rank"] = _number(".1f", frame["rank"])
    ends = _number("+z.2f", frame["low"]) + " to " + _number("+z.2f", frame["high"])
    cells |= {
        "mean": _number("+z.2f", frame["mean"]),
        "interval": ends.where(frame["low"].notna(), ""),
        "median": _number("+z.2f", frame["median"]),
        "W/T/L": frame[["wins", "ties", "losses"]].astype(str).agg("/".join, axis=1),
        "p": _number(".3f", frame["p"]).where(frame["p"] >= 0.001, "< 0.001"),
        "verdict": frame["verdict"],
    }
    return pd.DataFrame(cells)


def costs(standings: pd.DataFrame) -> pd.DataFrame:
    """Text for what each method keeps, how steadily, and in what time."""
    frame = standings.reset_index()
    return pd.DataFrame(
        {
            "method": frame["method"].map(label),
            "columns kept (%)": _number(".1f", frame["kept"]),
            "stability": _number("z.2f", frame["stability"]),
            "milliseconds": _number(",.1f", 1000 * frame["seconds"]),
        }
    )


def is_text(header: str) -> bool:
    return header in (*_NAMES, "verdict")


def as_latex(cells: pd.DataFrame) -> str:
    """A bare ``tabular`` with booktabs' rules, so that the paper sets its own caption and place."""
    styled = Styler(cells).hide().format(escape="latex").format_index(escape="latex", axis=1)
    layout = "".join("l" if is_text(header) else "r" for header in cells)
    return styled.to_latex(column_format=layout, hrules=True).translate(_TEXT_IN_LATEX)
