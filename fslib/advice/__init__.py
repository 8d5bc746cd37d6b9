"""What to do with one table: a quick ranking, or advice measured by nested cross-validation."""

#: What every release's advice.json has.
JSON_FIELDS = ("method", "columns", "score", "interval", "baseline")
#: What advice tries by default: a linear filter, two that count, and one that sees interactions.
METHODS = ("anova", "cfs", "jmi", "relieff")
