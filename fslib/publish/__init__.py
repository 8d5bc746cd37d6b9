"""Chapters -> executed notebooks -> a site. Nothing here knows about feature selection."""
