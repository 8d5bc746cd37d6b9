"""What to do with one table: a quick ranking, or advice measured by nested cross-validation."""
