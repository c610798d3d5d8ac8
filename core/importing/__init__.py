"""Reading input files and merging them into a project."""
