"""Tables in: embedded sets, a mirror folder, OpenML and a user's file; meta-features and design cells."""

from fslib.data.load import expand, fetch, load_table
from fslib.data.table import Table

__all__ = ["Table", "expand", "fetch", "load_table"]
