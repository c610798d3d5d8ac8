"""Detection of the layout of a sheet and the roles of its columns."""
