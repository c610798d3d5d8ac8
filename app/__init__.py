"""Entry points: the command-line interface and the GUI."""
