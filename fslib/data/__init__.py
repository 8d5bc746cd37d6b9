"""Tables in: embedded sets, a mirror folder, OpenML and a user's file; meta-features and design cells."""

from fslib.data.load import Source, expand, load_table
from fslib.data.table import Table

__all__ = ["Source", "Table", "expand", "load_table"]
