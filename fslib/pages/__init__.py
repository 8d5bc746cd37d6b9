"""Pages that can be sent alone: the report on one table, and the leaderboard of some runs."""
