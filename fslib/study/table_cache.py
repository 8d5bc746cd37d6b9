"""Tables that wait on disk until their work comes up, so that a study holds few in memory."""

import pickle
from typing import IO

from fslib.data import Table
from fslib.errors import WorkError


class TableCache:
    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._starts = dict[str, int]()

    def put(self, table: Table) -> None:
        try:
            self._starts[table.key] = self._scratch.seek(0, 2)
            pickle.dump(table, self._scratch, protocol=5)
            self._scratch.flush()
        except OSError as error:
            raise WorkError(
                f"Could not write a temporary file: {error.strerror}. Set TMPDIR to a folder with room."
            ) from error

    def get(self, key: str) -> Table:
        self._scratch.seek(self._starts[key])
        return pickle.load(self._scratch)
