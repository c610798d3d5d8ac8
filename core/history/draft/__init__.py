"""Inference of the regular week, by a weighted vote of earlier days."""
