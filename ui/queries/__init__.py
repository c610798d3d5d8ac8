"""Cached background computations, and the widget that shows their status."""
