"""The files of a comparison: a page that can be sent alone, and each table and figure for a paper."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from fslib.analysis import figures
from fslib.analysis.critical_difference import critical_difference
from fslib.analysis.leaderboard import Board
from fslib.analysis.names import label
from fslib.pages import writer
from fslib.pages.leaderboard import tables, words
from fslib.spreadsheet import to_csv

PAGE = "leaderboard.html"


class _Picture(NamedTuple):
    stem: str  # of its PDF
    svg: bytes


@dataclass
class _Section:
    """One board. Its template asks for each table and figure, and their files collect here."""

    board: Board
    files: dict[str, bytes] = field(default_factory=dict)

    def _stem(self, name: str) -> str:
        task = self.board.scores.scored_task
        return f"{task}-own-size-{name}" if self.board.at_own_size else f"{task}-{name}"

    def table(self, name: str, data: pd.DataFrame, cells: pd.DataFrame) -> str:
        stem = self._stem(name)
        self.files[f"{stem}.csv"] = to_csv(data.reset_index()).encode()
        self.files[f"{stem}.tex"] = tables.as_latex(cells).encode()
        return stem

    def focus_name(self, method: str, number: int) -> str:
        return f"{number}-{'-'.join(re.findall('[a-z0-9]+', method.lower()))[:60]}"

    def by_dataset(self) -> str:
        scores = self.board.scores
        gains = scores.datasets[["name", "family"]].merge(scores.by_dataset(pooled=False), on="dataset")
        stem = self._stem("datasets")
        self.files[f"{stem}.csv"] = to_csv(gains.reset_index()).encode()
        return stem

    def ranks_figure(self) -> _Picture:
        figure = critical_difference(self.board.standings["rank"], self.board.pairs)
        return self._picture("critical-difference", figure)

    def gains_figure(self) -> _Picture:
        unit = f"points of {label(self.board.scores.metric)} gained over all columns"
        return self._picture("gains", figures.standings(self.board, unit))

    def _picture(self, name: str, figure: Figure) -> _Picture:
        stem = self._stem(name)
        self.files[f"{stem}.pdf"] = writer.drawn(figure, "pdf")
        return _Picture(stem, writer.drawn(figure, "svg"))


def render(boards: list[Board], yours: list[str], notes: list[str]) -> dict[str, bytes]:
    """Every file by its name. Each method in ``yours`` gets tests of its own against the rest."""
    sections = [_Section(board) for board in boards]
    page = writer.render(
        "leaderboard/page.html",
        sections=sections,
        yours=yours,
        yours_shown=[label(name) for name in yours],
        notes=notes,
        protocol=boards[0].scores.run.protocol.name,
        label=label,
        tables=tables,
        words=words,
    )
    files = {PAGE: page}
    for section in sections:
        files |= section.files
    return files
