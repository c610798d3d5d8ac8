"""The import dialog and the Data tab."""
