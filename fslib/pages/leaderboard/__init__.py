"""Stored runs -> a leaderboard, as a page and as files for a paper."""
