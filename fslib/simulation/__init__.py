"""Tables whose true discoveries are known, and how procedures that promise an error rate do on them."""

from pathlib import Path

from fslib.errors import InputError
from fslib.sources import RUNS

RATES = 0.01, 0.05, 0.1, 0.2  # the false discovery rates that are asked for
RECORDED = RUNS / "false-discoveries"
FILE = "outcomes.parquet"


def outcomes_in(folder: str | Path) -> Path:
    """The file that ``fslib simulate`` wrote there. No folder means the book's."""
    path = (Path(folder).expanduser() if folder else RECORDED) / FILE
    if not path.exists():
        raise InputError(f"There is no {path}. Give a folder that `fslib simulate` wrote.")
    return path
