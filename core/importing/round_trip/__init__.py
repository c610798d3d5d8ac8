"""Reading edits back from an exported workbook."""
