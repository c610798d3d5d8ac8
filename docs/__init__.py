"""The manual, which ships with the program so that Help works offline."""
