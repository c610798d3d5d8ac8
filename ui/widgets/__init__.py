"""Reusable widgets that do not depend on application state."""
