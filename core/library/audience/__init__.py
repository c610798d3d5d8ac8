"""Models of a viewing log: preferences, segments and growth."""
