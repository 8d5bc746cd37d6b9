"""Chapters -> executed notebooks -> a site. ``extension.py`` is where Jupyter Book comes in."""
