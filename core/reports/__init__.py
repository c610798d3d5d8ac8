"""Aggregates of ratings."""
