"""Grouping and explanation of the changes in a proposal."""
