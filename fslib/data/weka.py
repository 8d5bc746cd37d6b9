"""ARFF -> a Sheet. Weka allows more than liac-arff does, so each line is first put as that expects it."""

import re

import arff
import pyarrow as pa

from fslib.data.sheet import Sheet

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_LOSSY_KIND = re.compile(rf"(?i)^(@attribute +(?:{_QUOTED}|\S+) +)(?:(integer)|date)\b.*")


def _plain(line: str) -> str:
    line = re.sub(rf"({_QUOTED})|(?:^|(?<=[\s}}]))%.*|\t", lambda found: found[1] or " ", line).strip()
    if line.startswith("@"):
        return _LOSSY_KIND.sub(lambda found: found[1] + ("numeric" if found[2] else "string"), line)
    return line if line.startswith("{") else ",".join(re.findall(rf"{_QUOTED}|[^\s,]+|(?<=,)(?=,|$)", line))


def read(text: str) -> Sheet:
    stored = arff.loads("\n".join(map(_plain, text.splitlines())))
    cells = []
    for at, (_, kind) in enumerate(stored["attributes"]):
        column = pa.array([row[at] for row in stored["data"]])
        cells.append(column.cast(pa.string()).dictionary_encode() if isinstance(kind, list) else column)
    return Sheet([name for name, _ in stored["attributes"]], cells)
