"""What to do with one table: a quick ranking, or advice measured by nested cross-validation."""

#: What every release's advice.json has.
JSON_FIELDS = ("method", "columns", "score", "interval", "baseline")
