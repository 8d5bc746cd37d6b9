"""A leaderboard's tables, worded once for the page and for LaTeX."""

import textwrap
from collections.abc import Iterable

import pandas as pd

from fslib.analysis.names import label

_AGAINST_ALL = "against all columns"
_NAMES = ("method", "against")
_IN_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
}
# In points, at \footnotesize: the text width of the class article, a digit, and the gap between two columns.
_TEXT_WIDTH = 345
_DIGIT = 4.3
_GAP = 5
_LONGEST_WORD = 9  # characters that stay on one line
_PIECE = 5  # characters in each part of a longer word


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
        _AGAINST_ALL if "rank" in frame else "verdict": frame["verdict"],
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
            "time (ms)": _number(",.1f", 1000 * frame["seconds"]),
        }
    )


def is_text(header: str) -> bool:
    return header in (*_NAMES, "verdict", _AGAINST_ALL)


def _escaped(text: str) -> str:
    """A long word, such as a plug-in's name, may break every few characters."""
    words = []
    for word in text.split(" "):
        pieces = textwrap.wrap(word, _PIECE) if len(word) > _LONGEST_WORD else [word]
        words.append(r"\allowbreak{}".join(piece.translate(str.maketrans(_IN_LATEX)) for piece in pieces))
    return " ".join(words)


def _widths(cells: pd.DataFrame) -> list[float]:
    """Numbers get what they need. Columns of text share the rest, and wrap."""
    needed = {}
    for header, column in cells.items():
        longest_word = min(max(map(len, header.split())), _LONGEST_WORD)
        needed[header] = _DIGIT * (max(column.str.len().max(), longest_word) + 0.6)
    texts = [header for header in cells if is_text(header)]
    room = _TEXT_WIDTH - _GAP * len(needed) - sum(needed[header] for header in cells if header not in texts)
    for left, header in zip(range(len(texts), 0, -1), sorted(texts, key=needed.__getitem__), strict=True):
        needed[header] = max(min(needed[header], room / left), _DIGIT * _LONGEST_WORD)
        room -= needed[header]
    return list(needed.values())


def as_latex(cells: pd.DataFrame) -> str:
    """A bare ``tabular`` with booktabs' rules, which fits an article. The paper sets its caption."""

    def line(texts: Iterable[str]) -> str:
        aligned = (
            (r"\raggedright " if is_text(header) else r"\raggedleft ") + _escaped(text)
            for header, text in zip(cells, texts, strict=True)
        )
        return " & ".join(aligned) + r" \tabularnewline"

    layout = "".join(f"p{{{width:.0f}pt}}" for width in _widths(cells))
    lines = [
        rf"{{\footnotesize\setlength{{\tabcolsep}}{{{_GAP / 2}pt}}%",
        rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}",
        r"\toprule",
        line(cells.columns),
        r"\midrule",
        *map(line, cells.to_numpy()),
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    return "\n".join(lines) + "\n"
