"""Tables in: embedded sets, a mirror folder, OpenML and a user's file; meta-features and design cells."""

from fslib.data.load import expand, load_table
from fslib.data.table import Table

__all__ = ["Table", "expand", "load_table"]
