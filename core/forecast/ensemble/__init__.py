"""The ensemble members and their stacking."""
