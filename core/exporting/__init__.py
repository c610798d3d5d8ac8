"""Export of planned weeks to files."""
