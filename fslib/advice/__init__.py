"""What to do with one table: a quick ranking, or advice measured by nested cross-validation."""

#: What advice tries by default: the benchmark's leader, its best counting method, and one that sees pairs.
METHODS = ("auto", "cmim", "relieff")
