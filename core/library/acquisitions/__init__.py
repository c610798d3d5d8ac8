"""Ranking and selection of titles to acquire."""
