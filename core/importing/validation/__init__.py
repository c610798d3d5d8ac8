"""Checks of a reading against the cells of its file. Nothing here imports a detector."""
