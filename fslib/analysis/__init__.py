"""Stored runs -> tidy tables and figures. Nothing here fits a selector or writes a file."""
